"""Two clones of a store, really merged with git."""

import itertools
import shutil
from functools import partial

import pytest

from dossier_core.model.sections import SectionEdit
from dossier_core.service import conflicts, doctor, history, searching
from dossier_core.service.briefing import brief
from dossier_core.service.listing import list_dossiers
from tests.gits import cloned, commit_all, git
from tests.support import append, body_of, create, hand_edit, opened, save, state, tree
from tests.survival.faults import BUG, DONE, run_with_fault

STYLES = ("merge", "diff3", "zdiff3")
BODY = "# Pricing\n\n## Findings\n- Seats cost 10.\n- Stale.\n\n## Next Steps\n- Ask.\n"
QUOTED = "```\n<<<<<<< HEAD\nleft\n=======\nright\n>>>>>>> sample\n```\n"
FILE = "pricing/dossier.md"


def checks(ctx):
    found = {finding.check for finding in doctor.examine(ctx)}
    return found - {"uncited_decision", "uncited_finding"}


def pair(home, body=BODY, newline=b"\n"):
    mine = opened(home)
    create(mine, body=body, lead="Maya Chen", status="blocked")
    (home / FILE).write_bytes((home / FILE).read_bytes().replace(b"\n", newline))
    save(mine, fields={"next_action": "Decide"})
    return mine, opened(cloned(home))


def pull(mine, theirs, style="merge", how="--no-rebase"):
    commit_all(mine.store.home)
    commit_all(theirs.store.home)
    git(
        mine.store.home,
        "-c",
        f"merge.conflictStyle={style}",
        "pull",
        how,
        theirs.store.home,
        "main",
        code=1,
    )
    assert b"<<<<<<<" in (mine.store.home / FILE).read_bytes()


def rewrite(ctx, text, **fields):
    save(
        ctx,
        base=state(ctx).revision,
        sections=[SectionEdit("Findings", text, replace=True)],
        fields=fields,
    )


def disputes(ctx):
    [conflict] = conflicts.list_conflicts(ctx).data
    found = conflicts.compare(ctx, "pricing", conflict.id).data.detail.disputes
    return {dispute.title: {dispute.current.strip(), dispute.proposed.strip()} for dispute in found}


def settle(ctx, keep):
    for conflict in conflicts.list_conflicts(ctx).data:
        conflicts.resolve(ctx, "pricing", conflict.id, conflicts.Resolution(keep))
    assert conflicts.list_conflicts(ctx).data == []
    return body_of(ctx)


def assert_no_markers_shown(ctx):
    listed = list_dossiers(ctx)
    hits = searching.search(ctx, "seats").data
    assert listed.data
    assert "Seats" in hits[0].snippet
    assert searching.search(ctx, '"HEAD"').data == []
    shown = repr([listed, state(ctx), brief(ctx, "maya"), hits, history.timeline(ctx, "pricing")])
    assert not [
        marker for marker in ("<<<<<<<", "|||||||", "=======", ">>>>>>>") if marker in shown
    ]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_markers_become_a_conflict_about_only_what_both_changed(home, style, how, newline):
    mine, theirs = pair(home, newline=newline)
    rewrite(mine, "- Seats cost 12.\n- Stale.\n- Mine.", status="active")
    rewrite(theirs, "- Seats cost 15.\n- Theirs.", status="waiting")
    append(theirs, "- Call.", "Next Steps")
    pull(mine, theirs, style, how)
    before = tree(home)

    assert_no_markers_shown(mine)
    found = disputes(mine)
    assert found.keys() == {"status", "Findings"}
    assert found["status"] == {"active", "waiting"}
    assert tree(home) == before

    body = settle(mine, "both")
    for line in ("- Seats cost 12.", "- Seats cost 15.", "- Mine.", "- Theirs.", "- Call."):
        assert body.count(line) == 1
    stored = (home / FILE).read_bytes()
    assert b"<<<<<<<" not in stored
    assert stored.count(newline) == stored.count(b"\n")
    assert not checks(mine)


@pytest.mark.parametrize("style", STYLES)
def test_a_removal_and_an_addition_beside_it_both_hold(home, style):
    mine, theirs = pair(home)
    append(mine, "- Mine.")
    rewrite(theirs, "- Seats cost 10.")
    pull(mine, theirs, style)
    assert disputes(mine) == {}
    assert "- Seats cost 10.\n- Mine.\n" in settle(mine, "current")


@pytest.mark.parametrize("style", STYLES)
def test_timestamps_never_clash(home, style):
    mine, theirs = pair(home)
    append(mine, "- Mine.")
    append(theirs, "- Call.", "Next Steps")
    latest = state(theirs).frontmatter.last_touched_at
    pull(mine, theirs, style)
    assert conflicts.list_conflicts(mine).data == []
    assert state(mine).frontmatter.last_touched_at == latest
    assert_no_markers_shown(mine)
    append(mine, "- Later.")
    assert (
        (home / FILE).read_text().endswith("- Mine.\n- Later.\n\n## Next Steps\n- Ask.\n- Call.\n")
    )
    assert "<<<<<<<" not in (home / FILE).read_text()


def test_hand_edits_with_no_base_on_record_keep_both_additions_and_dispute_the_field(home):
    mine, theirs = pair(home)
    for ctx, line, status in ((mine, "- Mine.", "waiting"), (theirs, "- Theirs.", "active")):
        hand_edit(ctx.store.home / FILE, "- Stale.\n", f"- Stale.\n{line}\n")
        hand_edit(ctx.store.home / FILE, "status: blocked", f"status: {status}")
    pull(mine, theirs)
    assert disputes(mine) == {"status": {"waiting", "active"}}
    assert "- Stale.\n- Mine.\n- Theirs.\n" in settle(mine, "proposed")
    assert state(mine).frontmatter.status == "active"


def test_a_stash_that_does_not_apply(home):
    mine, _ = pair(home)
    hand_edit(home / FILE, "- Stale.\n", "- Stale.\n- Stashed.\n")
    git(home, "stash")
    append(mine, "- Saved.")
    commit_all(home)
    git(home, "stash", "pop", code=1)
    assert_no_markers_shown(mine)
    assert "- Saved.\n- Stashed.\n" in settle(mine, "current")


@pytest.mark.parametrize("style", STYLES)
def test_a_topic_that_both_clones_created(home, style):
    mine = opened(home)
    theirs = opened(cloned(home))
    create(mine, body="# Pricing\n\n## Findings\n- Seats, mine.\n", lead="Maya Chen")
    their_id = create(
        theirs, body="# Pricing\n\n## Findings\n- Seats, theirs.\n", lead="Maya Chen"
    ).id
    pull(mine, theirs, style)
    assert "- Seats, mine.\n- Seats, theirs.\n" in settle(mine, "both")
    [copy] = (home / "pricing").glob("dossier.*.md")
    assert their_id in copy.read_text()
    assert copy.name in list_dossiers(mine).warnings[0]


@pytest.mark.parametrize("quoted", [QUOTED, "Summary\n=======\n"])
def test_text_that_only_looks_like_markers_is_left_alone(home, quoted):
    mine, theirs = pair(home)
    hand_edit(home / FILE, "- Ask.\n", f"- Ask.\n\n{quoted}")
    assert quoted in body_of(mine)
    assert conflicts.list_conflicts(mine).data == []
    append(mine, "- Mine.")
    append(theirs, "- Theirs.")
    pull(mine, theirs)
    body = settle(mine, "current")
    assert quoted in body
    assert "- Mine.\n- Theirs.\n" in body


def test_markers_that_a_save_stored_read_back_as_they_were_sent(ctx):
    create(ctx)
    bare = QUOTED.replace("```\n", "").replace("left", "- left")
    save(ctx, base=state(ctx).revision, body=BODY + "\n" + bare)
    assert body_of(ctx) == BODY + "\n" + bare


@pytest.mark.parametrize("style", STYLES)
def test_an_underlined_heading_inside_a_hunk_is_not_its_divider(home, style):
    mine, theirs = pair(home)
    for ctx, title in ((mine, "Summary"), (theirs, "Annexes")):
        hand_edit(
            ctx.store.home / FILE,
            "- Ask.\n",
            f"- Ask.\n- See {title}.\n\n{title}\n=======\n- In {title}.\n",
        )
    pull(mine, theirs, style)
    body = settle(mine, "both")
    assert "Summary\n=======\n- In Summary.\n" in body
    assert "Annexes\n=======\n- In Annexes.\n" in body


@pytest.mark.parametrize("saved", [True, False])
def test_a_real_conflict_inside_a_code_block(home, saved):
    mine, theirs = pair(home, BODY + "\n```\nlimit = 1\n```\n")
    for ctx, value in ((mine, "2"), (theirs, "3")):
        hand_edit(ctx.store.home / FILE, "limit = 1", f"limit = {value}")
        if saved:
            save(ctx, fields={"next_action": "Tune"})
    pull(mine, theirs)
    assert_no_markers_shown(mine)
    body = settle(mine, "both")
    assert "limit = 2" in body
    assert "limit = 3" in body


def test_markers_that_were_committed_and_merged_again(home):
    mine, theirs = pair(home)
    third = opened(cloned(home, "third"))
    for ctx, line in ((mine, "- Mine."), (theirs, "- Theirs."), (third, "- Third.")):
        append(ctx, line)
    pull(mine, theirs)
    pull(mine, third)
    assert_no_markers_shown(mine)
    body = settle(mine, "both")
    assert [body.count(line) for line in ("- Mine.", "- Theirs.", "- Third.")] == [1, 1, 1]


def fix_store(home):
    doctor.examine(opened(home), fix=True)


def test_doctor_keeps_both_sides_wherever_its_fix_dies(home):
    mine, theirs = pair(home)
    append(mine, "- Mine.")
    append(theirs, "- Theirs.")
    pull(mine, theirs)
    assert checks(mine) == {"git_markers", "open_conflict"}
    struck = home.with_name("struck")
    for nth in itertools.count(1):
        shutil.rmtree(struck, ignore_errors=True)
        shutil.copytree(home, struck, ignore=shutil.ignore_patterns(".git"))
        outcome = run_with_fault(partial(fix_store, struck), "death", nth)
        assert outcome != BUG
        stored = (struck / FILE).read_text()
        assert "- Mine.\n- Theirs.\n" in settle(opened(struck), "current")
        if outcome == DONE:
            assert "<<<<<<<" not in stored
            return


def test_a_side_that_cannot_be_read_is_named_and_no_restore_is_advised(home):
    mine, theirs = pair(home)
    save(mine, fields={"status": "active"})
    hand_edit(theirs.store.home / FILE, "status: blocked", "status: [oops")
    pull(mine, theirs)
    [finding] = doctor.examine(mine)
    assert "git left a conflict" in finding.message
    assert "both sides" in finding.advice
