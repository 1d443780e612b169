import os

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.sections import SectionEdit
from dossier_core.service import doctor
from dossier_core.service.promoting import Material, link, promote
from dossier_core.service.sources import read_source
from tests.support import POSTGRES, append, body_of, create, hand_edit, refused, save, state, tree


def test_one_save_adds_a_source_and_cites_it(ctx):
    create(ctx)
    source = NewArtifact("Notes", "---\na\nb\n", provenance={"origin": "call"}, ref="n")
    result = save(
        ctx, sections=[SectionEdit("Findings", "- B. [src:@n#L2-L3]")], artifacts=[source]
    )
    citation = f"[src:{result.data.artifact_ids[0]}#L2-L3]"
    assert citation in body_of(ctx) and not result.warnings
    assert read_source(ctx, "pricing", citation).data[:4] == ("a\nb\n", 2, 3, 3)
    [warning] = append(
        ctx, f"{citation.replace('L3', 'L4')} [src:art_gone] [src:@x] `[src:art_example]`"
    ).warnings
    assert (
        all(text in warning for text in ("has 3 lines", "art_gone", "@x"))
        and "example" not in warning
    )


def test_linking_leaves_the_revision_and_records_the_origin(ctx, tmp_path):
    revision = create(ctx).revision
    file = tmp_path / "notes.md"
    file.write_bytes("\ufeffé\r\n🙂".encode())
    saved = link(ctx, "pricing", Material(file)).data
    excerpt = read_source(ctx, "pricing", saved.artifact_ids[0]).data
    assert (saved.revision, excerpt.content, excerpt.provenance) == (
        revision,
        "é\n🙂",
        {"origin": str(file)},
    )


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"\x89PNG\0", "binary_artifact_unsupported"),
        (b"a" * 3_000_000 + b"\xff", "binary_artifact_unsupported"),
        (None, "not_found"),
        (2**30 + 1, "artifact_too_large"),
    ],
    ids=range(4),
)
def test_a_bad_file_is_refused_with_nothing_written(ctx, home, tmp_path, content, code):
    create(ctx)
    before, file = tree(home), tmp_path / "input"
    if content:
        file.write_bytes(content if isinstance(content, bytes) else b"")
    if isinstance(content, int):
        os.truncate(file, content)
    for attempt in (
        lambda: link(ctx, "pricing", Material(file)),
        lambda: promote(ctx, "Hiring", "", Material(file)),
    ):
        with refused(code):
            attempt()
    assert tree(home) == before


def test_a_long_read_is_cut_and_says_how_to_go_on(ctx):
    [source] = create(
        ctx, artifacts=[NewArtifact("Log", "".join(f"{n}\n" for n in range(1, 400_001)))]
    ).artifact_ids
    first = read_source(ctx, "pricing", source)
    assert f'"{first.data.last_line + 1}-400000"' in first.next_actions[0]
    assert read_source(ctx, "pricing", source, "399999-400000").data.content == "399999\n400000\n"
    with refused("invalid_input", "400,000 lines"):
        read_source(ctx, "pricing", source, "400001")
    with refused("not_found"):
        read_source(ctx, "pricing", "../dossier.md")


def test_promote_flags_a_likely_duplicate_until_forced(go, home):
    before = tree(home)
    with refused("ambiguous_target") as caught:
        promote(go, "Upgrade to Postgres 16")
    [candidate] = caught.value.data
    assert candidate.slug == POSTGRES and "postgres" in candidate.reason and tree(home) == before
    assert promote(go, "Upgrade to Postgres 16", force=True).data.slug == "upgrade-to-postgres-16"
    assert promote(go, "Team offsite in Lisbon").data.slug == "team-offsite-in-lisbon"


def test_link_without_a_target_ranks_and_never_picks(go, home):
    before = tree(home)
    with refused("ambiguous_target") as caught:
        link(
            go,
            "",
            Material(
                text="The staging replica rehearsal of the cutover went well; "
                "pg_partman is upgraded."
            ),
        )
    assert (
        caught.value.data[0].slug == POSTGRES
        and len(caught.value.data) <= 3
        and tree(home) == before
    )


def test_doctor_finds_each_kind_of_trouble_and_fixes_the_safe_ones(go, home, cli):
    assert {finding.check for finding in doctor.examine(go)} == {"open_conflict"}
    cli("doctor")
    folder = home / POSTGRES
    append(go, "- One.\n- Two.\n- Three. [src:art_gone]", "Decisions", POSTGRES)
    hand_edit(folder / "dossier.md", "urgency: low", "urgency: medium")
    (folder / "artifacts/loose.txt").write_text("x")
    (folder / "dossier (conflicted copy).md").write_text("x")
    (folder / ".tmp-1").write_text("x")
    os.utime(folder / ".tmp-1", (0, 0))
    with (folder / "audit.log").open("a") as log:
        log.write('{"torn')
    (home / "twin").mkdir()
    (home / "twin/dossier.md").write_bytes((home / "intern-programme-2027/dossier.md").read_bytes())
    (home / "flaky-ci-tests/dossier.md").write_text("oops")
    found = cli.data("doctor", "--fix", code=1)
    assert sorted((f["severity"], f["check"]) for f in found if f["check"] != "open_conflict") == [
        *(("error", check) for check in ("dead_citation", "duplicate_id", "unreadable")),
        *(("fixed", check) for check in ("healable", "temporary_files")),
        *(
            ("warning", check)
            for check in (
                "by_hand",
                "claude_code",
                "damaged_audit",
                "no_origin",
                "uncited_decision",
            )
        ),
    ]
    assert all(f["advice"] for f in found if f["severity"] != "fixed")
    assert (
        not (folder / ".tmp-1").exists()
        and "urgency: high" in (state(go, POSTGRES).path / "dossier.md").read_text()
    )


def test_doctor_names_the_version_that_mends_an_emptied_file(ctx, home):
    create(ctx)
    revision = append(ctx, "- Last.").data.revision
    (home / "pricing/dossier.md").write_text("")
    assert f"dossier restore pricing {revision[:12]}" in doctor.examine(ctx)[0].advice
