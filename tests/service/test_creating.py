import pytest

from dossier_core.service import creating
from dossier_core.service.creating import import_files
from tests.support import create, refused, state


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ("Café kiosk (Zürich)", "cafe-kiosk-zurich"),
        ("画像 ガイド", "画像-ガイド"),
        ("Новый план", "новый-план"),
        ("../-x", "x"),
    ],
)
def test_slugs_are_readable_in_any_script(ctx, name, slug):
    assert create(ctx, name).slug == slug


@pytest.mark.parametrize(
    ("name", "stem"), [("Pricing", "pricing"), ("Context", "context"), ("🙂", "dossier")]
)
def test_a_taken_or_reserved_slug_takes_the_end_of_the_id(ctx, name, stem):
    create(ctx)
    saved = create(ctx, name)
    assert saved.slug == f"{stem}-{saved.id[-6:]}"


def test_import_takes_the_title_and_fields_and_can_be_repeated(ctx, tmp_path):
    notes = tmp_path / "notes"
    notes.mkdir()
    (notes / "a.MD").write_bytes(
        "\ufeff---\r\nStatus: Blocked\r\n---\r\n# Café plan\r\nText".encode()
    )
    (notes / "no_title.md").write_text("Just text.\n")
    assert [item.slug for item in import_files(ctx, [notes]).data] == ["cafe-plan", "no-title"]
    cafe = state(ctx, "cafe-plan")
    assert (cafe.frontmatter.status, cafe.distilled_state) == ("blocked", "# Café plan\nText")
    assert {item.outcome for item in import_files(ctx, [notes]).data} == {"already there"}


def test_a_bad_file_is_named_and_the_rest_are_imported(ctx, tmp_path):
    (tmp_path / "bad.md").write_bytes("# Café".encode("utf-16"))
    (tmp_path / "good.md").write_text("# Good")
    with refused("invalid_input", "bad.md is not UTF-8 text. Save it as UTF-8"):
        import_files(ctx, [tmp_path / "bad.md", tmp_path / "good.md"])
    assert state(ctx, "good").frontmatter.name == "Good"


def test_a_name_that_is_taken_at_the_last_moment_leaves_no_trace_in_the_new_dossier(ctx):
    saved = creating.create(ctx, creating.NewDossier("Pricing"), lambda: create(ctx)).data
    folder = ctx.store.locate(saved.id)
    assert folder.read().stored_slug == saved.slug == f"pricing-{saved.id[-6:]}"
    assert [entry.after_revision for entry in folder.audit.entries()] == [saved.revision]
    assert [path.stem for path in folder.history.iterdir()] == [saved.revision]
