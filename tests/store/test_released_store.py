import shutil

from dossier_core.service import chain_running, conflicts, doctor, history, sessions
from dossier_core.service.board import board
from dossier_core.service.briefing import brief
from dossier_core.store import meetings
from tests.support import DATA, NOW, opened, state, tree


def test_a_store_of_version_2_opens_whole_and_can_be_worked_on(home):
    shutil.copytree(DATA / "store-v2", home, symlinks=True)
    before, ctx = tree(home), opened(home, lambda: NOW)
    found = board(ctx)
    assert (len(found.rows), found.unreadable, len(found.changed), list(found.gates)) == (
        10,
        [],
        4,
        ["public-status-page"],
    )
    assert found.plans["webhook-retries"].progress == "3/7"
    assert not [finding for finding in doctor.examine(ctx) if finding.severity == "error"]
    assert "Cap any rise at 25%" in brief(ctx, "maya").data.markdown
    assert len(history.timeline(ctx, "usage-based-pricing").data) == 3
    assert (
        sessions.active(ctx._replace(session_id="sample-session")).data.slug
        == "usage-based-pricing"
    )
    after = tree(home)
    assert {path for path in after | before if after.get(path) != before.get(path)} == {
        "config.yaml",
        ".gitignore",
    }

    for conflict in conflicts.list_conflicts(ctx).data:
        conflicts.resolve(ctx, conflict.slug, conflict.id, conflicts.Resolution("both"))
    assert "14 duplicate messages" in state(ctx, "queue-migration-to-kafka").distilled_state
    assert "onboarding emails" in state(ctx, "staff-engineer-hiring").distilled_state
    assert chain_running.review(ctx, "public-status-page", "", "approve").data.node == "plan"


def test_a_store_of_version_3_opens_whole_and_can_be_worked_on(home):
    shutil.copytree(DATA / "store-v3", home, symlinks=True)
    before, ctx = tree(home), opened(home, lambda: NOW)
    found = board(ctx)
    assert (len(found.rows), found.unreadable, list(found.gates)) == (
        12,
        [],
        ["public-status-page"],
    )
    assert found.plans["webhook-retries"].progress == "3/7"
    assert not [finding for finding in doctor.examine(ctx) if finding.severity == "error"]
    assert "Cap any rise at 25%" in brief(ctx, "maya").data.markdown
    assert "maya lindqvist" in meetings.latest(ctx.store)
    assert (
        sessions.active(ctx._replace(session_id="sample-session")).data.slug
        == "usage-based-pricing"
    )

    log = ctx.store.folder("sample-log")
    assert ctx.store.folder("sample-duplicate").read().merged_into == log.read().id
    assert {entry.author for entry in log.audit.entries()} == {
        "Sam Okafor (sample)",
        "Lee Park (sample)",
    }
    events = history.timeline(ctx, "sample-log", 1000).data
    assert len({log.version(event.revision).revision for event in events}) == 133
    assert not (log.history / f"{events[-1].revision}.md").exists()
    assert "+- Reading 0." in history.diff(ctx, "sample-log", "", events[-1].revision).data.diff
    assert tree(home) == before

    for conflict in conflicts.list_conflicts(ctx).data:
        conflicts.resolve(ctx, conflict.slug, conflict.id, conflicts.Resolution("proposed"))
    settled = state(ctx, "sample-log").distilled_state
    for text in (
        "Counted by machine.",
        "- A late reading.",
        "- A reading filed apart.",
        "- Reading 130.",
    ):
        assert text in settled
    assert chain_running.review(ctx, "public-status-page", "", "approve").data.node == "plan"
