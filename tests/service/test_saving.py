import hashlib
import json
import multiprocessing
import stat

import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError
from dossier_core.model.sections import SectionEdit
from dossier_core.service import conflicts, saving
from dossier_core.service.conflicts import Resolution
from tests.support import (
    BODY,
    POSTGRES,
    POSTGRES_CONFLICT,
    append,
    body_of,
    conflict_from,
    create,
    hand_edit,
    opened,
    refused,
    save,
    state,
    tree,
)


@pytest.fixture
def base(ctx):
    return create(ctx).revision


def audit(home):
    [log] = (home / "pricing/audit").iterdir()
    return [json.loads(line) for line in log.read_text().splitlines()]


def test_a_save_keeps_the_replaced_version_and_audits_old_and_new(ctx, home, base):
    file = home / "pricing/dossier.md"
    old = file.read_bytes()
    revision = save(ctx, fields={"status": "Blocked"}).data.revision
    assert revision == "rev_" + hashlib.sha256(file.read_bytes()).hexdigest()[:32]
    assert (home / f"pricing/history/{base}.md").read_bytes() == old
    expected = {
        "event": "status_changed",
        "actor": "cli",
        "before_revision": base,
        "message": 'status "active"→"blocked"',
    }
    assert audit(home)[-1].items() >= expected.items()
    assert stat.S_IMODE(home.stat().st_mode) == 0o700


def test_fields_merge_with_changes_to_other_fields_and_the_body(ctx, base):
    save(ctx, base=base, body="New.", fields={"lead": "Wen"})
    assert "merged" in save(ctx, base=base, fields={"status": "waiting", "lead": "Wen"}).warnings[0]
    assert (state(ctx).frontmatter.fields[1:3], body_of(ctx)) == (("waiting", "Wen"), "New.")


def test_a_clash_leaves_the_file_alone_and_keeps_the_whole_proposal(ctx, base):
    current = save(ctx, fields={"status": "waiting"}).data.revision
    source = NewArtifact("Notes", "a\n", ref="n")
    fields = {"status": "blocked", "lead": "Wen"}
    conflict = conflict_from(
        ctx, base=base, fields=fields, body=BODY + "[src:@n#L1]", artifacts=[source]
    )
    assert state(ctx).revision == current
    assert not conflicts.resolve(ctx, "pricing", conflict, Resolution("proposed")).warnings
    after = state(ctx)
    assert after.frontmatter.fields[1:3] == ("blocked", "Wen") and not after.conflicts
    assert after.distilled_state == f"{BODY}[src:{after.artifacts[0].id}#L1]"
    assert (after.path / f"conflicts/resolved/{conflict}.md").exists()


def test_bodies_merge_across_sections_even_after_a_hand_edit(ctx, home, base):
    hand_edit(home / "pricing/dossier.md", "Drafted", "Done")
    assert "merged" in save(ctx, base=base, body=BODY.replace("One", "Two")).warnings[0]
    assert body_of(ctx) == BODY.replace("One", "Two").replace("Drafted", "Done")
    assert [entry["event"] for entry in audit(home)] == ["create", "external_edit", "save"]


@pytest.mark.parametrize("unknown", ["rev_0", "../dossier"])
def test_an_unknown_base_is_a_conflict_made_once(ctx, base, unknown):
    assert conflict_from(ctx, base=unknown, body="Mine.") == conflict_from(
        ctx, base=unknown, body="Mine."
    )


def test_replacing_text_needs_a_base_unless_the_session_has_read_it(ctx, base):
    agent = ctx._replace(session_id="s1")
    for request in ({"body": "Mine."}, {"sections": [SectionEdit("Findings", "x", True)]}):
        with refused("base_revision_required"):
            save(agent, **request)
    state(agent)
    append(ctx, "- Theirs.")
    save(agent, body=BODY.replace("Drafted", "Second"))
    save(agent, body=BODY.replace("Drafted", "Third"))  # still without having seen the other's line
    assert body_of(ctx) == BODY.replace("Drafted", "Third").replace(
        "- One.\n", "- One.\n- Theirs.\n"
    )


def test_a_section_replace_clashes_only_with_a_change_to_that_section(ctx, base):
    append(ctx, "- Theirs.")
    save(ctx, base=base, sections=[SectionEdit("Current State", "Done.", True)])
    conflict_from(ctx, base=base, sections=[SectionEdit("Findings", "- Mine.", True)])
    save(ctx, base="rev_unknown", sections=[SectionEdit("Findings", "- Appended.")])
    assert body_of(ctx).endswith("- One.\n- Theirs.\n- Appended.\n\n## Current State\nDone.\n")


@pytest.mark.parametrize(
    "body", ["", "no newline", "a\r\nb\r\n", "---\nid: x\n---\n", "\n\n  x\t\n\n", "\ufeff🙂"]
)
def test_any_body_comes_back_as_it_was_sent(ctx, base, body):
    save(ctx, base=base, body=body)
    assert body_of(ctx) == body


@pytest.mark.parametrize(
    ("fields", "saying"),
    [
        ({"status": "done"}, "active, waiting, blocked, resolved, archived"),
        ({"importance": "medium"}, "high, low"),
        ({"due_date": "03/04"}, "ambiguous"),
        ({"name": " "}, "empty"),
        ({"slug": "x"}, "not a field"),
    ],
)
def test_invalid_input_is_refused_whole(ctx, home, base, fields, saying):
    before = tree(home)
    with refused("invalid_input", saying):
        save(ctx, base=base, body="New.", fields=fields, artifacts=[NewArtifact("Notes", "a")])
    assert tree(home) == before


def test_a_write_never_takes_a_near_miss(ctx, base):
    with refused("not_found", "Did you mean pricing?"):
        save(ctx, "pricin", fields={"lead": "Wen"})


def test_a_state_over_its_target_is_kept_whole_with_a_warning(ctx, home, base):
    hand_edit(home / "config.yaml", "100000", "50")
    assert "over its target of 50" in save(ctx, base=base, body="word " * 200).warnings[0]
    assert body_of(ctx) == "word " * 200


def test_undo_reverses_one_edit_and_keeps_later_ones(ctx, base):
    mine = save(ctx, fields={"lead": "Wen", "due_date": "+1d"}).data
    save(ctx, fields={"status": "blocked"})
    saving.undo(ctx, mine)
    fields = state(ctx).frontmatter
    assert (fields.lead, fields.due_date, fields.status) == ("", "", "blocked")


@pytest.mark.parametrize(
    ("keep", "text"),
    [
        ("current", "in sync"),
        ("discard", "in sync"),
        ("proposed", "fell behind"),
        ("both", "January.\n\nStaging replica fell"),
    ],
)
def test_the_go_conflict_is_settled_against_the_dossier_as_it_is_now(go, keep, text):
    append(go, "- Later.", ref=POSTGRES)
    conflicts.resolve(go, POSTGRES, POSTGRES_CONFLICT, Resolution(keep))
    body = body_of(go, POSTGRES)
    assert text in body and "- Later." in body and "Diff against" not in body
    assert body.count("Staging replica") == 1 + (keep == "both")
    with refused("not_found"):
        conflicts.resolve(go, POSTGRES, POSTGRES_CONFLICT, Resolution(keep))


def test_a_settled_text_is_not_applied_to_a_dossier_that_has_moved_on(go):
    seen = conflicts.show_conflict(go, POSTGRES, POSTGRES_CONFLICT).data.revision
    append(go, "- Later.", ref=POSTGRES)
    with refused("concurrent_edit", "changed while"):
        conflicts.resolve(go, POSTGRES, POSTGRES_CONFLICT, Resolution(body="Mine.", revision=seen))
    assert state(go, POSTGRES).conflicts


def race(home, number, start, outcomes):
    ctx = opened(home)
    start.wait()
    for turn in range(12):
        line = f"- writer {number} turn {turn}."
        try:
            if turn % 3:
                seen = state(ctx)
                save(
                    ctx,
                    base=seen.revision,
                    body=seen.distilled_state.replace("## Findings\n", f"## Findings\n{line}\n"),
                )
            else:
                append(ctx, line)
            outcomes.put((line, None))
        except DossierError as error:
            outcomes.put((line, error.details.get("conflict_id", error.message)))


def test_eight_racing_processes_lose_nothing(ctx, home, base):
    spawn = multiprocessing.get_context("spawn")
    start, outcomes = spawn.Barrier(8), spawn.Queue()
    writers = [
        spawn.Process(target=race, args=(home, number, start, outcomes)) for number in range(8)
    ]
    for writer in writers:
        writer.start()
    results = [outcomes.get(timeout=90) for _ in range(8 * 12)]
    for writer in writers:
        writer.join()
    body = body_of(ctx)
    for line, conflict in results:
        assert body.count(line) == (0 if conflict else 1)
        assert (
            not conflict
            or line in conflicts.show_conflict(ctx, "pricing", conflict).data.proposed_body
        )
    assert any(conflict for _, conflict in results)


def test_emptying_a_body_is_said(ctx, base):
    assert "now empty" in save(ctx, base=base, body="").warnings[0]
