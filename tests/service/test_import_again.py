import shutil

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.service import conflicts, merging, redacting
from tests.importing import outcomes, run, slugs, topic, write
from tests.support import append, create, hand_edit, save, tree

PLAN = (
    "---\nstatus: To Do\ntags: [q1]\nsize: 3\n---\n# Plan\n\n## Findings\n- Ten seats.\n- Yearly.\n"
)
NOTES = {"work/plan.md": PLAN, "task-1 - Fix login.md": "Broken.\n", "Ideas.md": "Some.\n"}


@pytest.fixture
def vault(ctx, tmp_path):
    root = write(tmp_path / "vault", NOTES)
    run(ctx, root)
    return root


def test_a_second_import_changes_nothing_whatever_became_of_the_topics(ctx, vault, home):
    save(ctx, "plan", fields={"name": "Renamed", "status": "blocked"})
    append(ctx, "- More.", ref="task-1-fix-login")
    write(vault, {"Ideas.md": "\ufeffSome.\r\n"})
    before = tree(home)
    assert set(outcomes(ctx, vault).values()) == {"already there"}
    assert outcomes(ctx, vault / "work/plan.md") == {"plan.md": "already there"}
    assert tree(home) == before


def test_a_changed_file_is_merged_with_what_was_saved(ctx, vault, home):
    save(ctx, "plan", fields={"name": "Renamed", "lead": "Ann"})
    append(ctx, "- Saved.", ref="plan")
    hand_edit(home / "plan/dossier.md", "- q1", "- q1\n    - mine")
    edited = PLAN.replace("To Do", "Done").replace("q1", "q2").replace("size: 3", "size: 5")
    write(vault, {"work/plan.md": edited + "- Grown.\n"})
    before = tree(home)
    assert outcomes(ctx, vault, dry_run=True)["plan.md"] == "updated"
    assert tree(home) == before
    assert outcomes(ctx, vault)["plan.md"] == "updated"
    plan = topic(ctx, "plan")
    assert plan.fields[:3] == ("Renamed", "resolved", "Ann")
    assert "- Saved." in plan.body and "- Grown." in plan.body
    assert (plan.header.values["tags"], plan.header.values["size"]) == (["mine", "work", "q2"], "5")
    write(vault, {"work/plan.md": PLAN})
    assert outcomes(ctx, vault)["plan.md"] == "updated"
    assert "- Grown." not in topic(ctx, "plan").body


def test_a_clash_is_one_conflict_that_can_be_settled(ctx, vault, home):
    hand_edit(home / "plan/dossier.md", "Ten seats", "Twelve seats")
    write(vault, {"work/plan.md": PLAN.replace("Ten", "Twenty") + "- Grown.\n"})
    assert outcomes(ctx, vault)["plan.md"] == "conflict"
    assert outcomes(ctx, vault)["plan.md"] == "already there"
    assert "Twelve" in topic(ctx, "plan").body
    [conflict] = conflicts.list_conflicts(ctx).data
    conflicts.resolve(ctx, "plan", conflict.id, conflicts.Resolution("proposed"))
    assert topic(ctx, "plan").body.endswith("- Twenty seats.\n- Yearly.\n- Grown.\n")


def test_a_change_follows_its_topic_into_a_merge(ctx, vault):
    create(ctx)
    merging.merge(ctx, "plan", "pricing", "both")
    write(vault, {"work/plan.md": PLAN + "- Grown.\n"})
    [row] = run(ctx, vault / "work").data
    assert (row.slug, row.outcome) == ("pricing", "updated")
    assert "- Grown." in topic(ctx, "pricing").body


@pytest.mark.parametrize(
    ("carry", "place"), [(shutil.move, "elsewhere"), (shutil.copytree, "desktop/vault")]
)
def test_a_vault_is_known_in_another_place(ctx, vault, tmp_path, carry, place):
    carry(vault, tmp_path / place)
    write(tmp_path / place, {"Ideas.md": "Quite other ones.\n"})
    assert outcomes(ctx, tmp_path / place) == {
        "Ideas.md": "updated",
        "plan.md": "already there",
        "task-1 - Fix login.md": "already there",
    }
    assert outcomes(ctx, vault if vault.exists() else tmp_path / place)["Ideas.md"] != "updated"
    assert topic(ctx, "ideas").body == "Quite other ones.\n"


def test_a_note_is_followed_when_it_is_renamed_or_filed_elsewhere(ctx, vault):
    write(vault, {"t-2 - Old.md": "---\nid: t-2\n---\nOld"})
    run(ctx, vault)
    known = slugs(ctx)
    (vault / "Ideas.md").rename(vault / "Thoughts.md")
    (vault / "work/plan.md").unlink()
    (vault / "t-2 - Old.md").unlink()
    write(
        vault, {"done/plan.md": PLAN.replace("To Do", "Done"), "t-2.md": "---\nid: t-2\n---\nNew"}
    )
    run(ctx, vault)
    assert slugs(ctx) == known
    assert topic(ctx, "ideas").fields.name == "Thoughts"
    assert topic(ctx, "plan").header.values["tags"] == ["q1", "done"]
    assert set(outcomes(ctx, vault).values()) == {"already there"}


@pytest.mark.parametrize("second", ["---\nphone: 1\n---\n", "---\nphone: 2\n---\n"])
@pytest.mark.parametrize("way", ["together", "in turn", "the first is gone"])
def test_namesakes_in_two_folders_are_two_topics(ctx, tmp_path, second, way):
    files = {"acme/Contact.md": "---\nphone: 1\n---\n", "globex/Contact.md": second}
    root = write(tmp_path / "clients", files)
    if way == "together":
        run(ctx, root)
    else:
        run(ctx, root / "acme")
        if way == "the first is gone":
            write(root, {"globex/Contact.md": second + "Text"})
            shutil.rmtree(root / "acme")
        run(ctx, root / "globex")
    assert len(slugs(ctx)) == 2
    assert set(outcomes(ctx, root).values()) == {"already there"}


def test_a_topic_that_an_earlier_release_imported_is_recognised(ctx, tmp_path):
    text = "---\nstatus: Done\n---\nFirst.\n"
    path = write(tmp_path / "v", {"2026-03-04.md": text}) / "2026-03-04.md"
    original = NewArtifact(path.name, text, "file_snapshot", provenance={"origin": str(path)})
    create(ctx, "2026 03 04", "First.\n", [original])
    assert outcomes(ctx, path) == {path.name: "already there"}
    path.write_text(text + "\nSecond.\n")
    assert outcomes(ctx, path) == {path.name: "updated"}
    assert topic(ctx, "2026-03-04").fields[:2] == ("2026-03-04", "resolved")


def test_what_was_redacted_does_not_come_back_with_the_same_file(ctx, vault):
    redacting.redact(ctx, [redacting.checked("Ten seats")])
    assert outcomes(ctx, vault)["plan.md"] == "already there"
    assert "Ten seats" not in topic(ctx, "plan").body


def test_a_file_can_make_its_topic_private_but_not_public(ctx, vault):
    for mark in ("true", "false"):
        write(vault, {"Ideas.md": f"---\nprivate: {mark}\n---\nSome.\n"})
        run(ctx, vault)
        assert topic(ctx, "ideas").private


def test_a_folder_that_became_a_link_holds_the_same_files(ctx, tmp_path):
    vault = write(tmp_path / "vault", {"a.md": "One.\n"})
    run(ctx, vault)
    vault.symlink_to(write(vault.rename(tmp_path / "disk"), {"a.md": "Two.\n"}))
    assert outcomes(ctx, vault) == {"a.md": "updated"}
