"""What a run refuses: an answer to a review that has moved on, and files for the store."""

import pytest

from dossier_core.chains.edits import Operation
from dossier_core.service import chain_reports, chain_running
from dossier_tui.screens.review import ReviewScreen
from tests.chains.test_runs import begin, drive
from tests.support import create, refused, tree
from tests.tui.driver import running

FIRST = "--- FILE: page.md ---\nFirst draft\n"
SECOND = "--- FILE: page.md ---\nSecond draft\n"


@pytest.fixture
def work(ctx, tmp_path):
    """The workspace of a run that waits for a review of its first draft."""
    create(ctx)
    folder = tmp_path / "work"
    folder.mkdir()
    gate = Operation("insert", type="review", before="materialize")
    back = Operation("connect", after="review", before="create")
    begin(ctx, folder, "build", gate, back)
    assert drive(ctx, create=FIRST).state == "review"
    return folder


def events(ctx):
    return len(chain_reports.report(ctx, "pricing").data.log)


def redraft(ctx):
    """Someone else rejects it, and the run comes back to the same gate with other files."""
    chain_running.review(ctx, "pricing", "", "reject", note="Again")
    assert drive(ctx, create=SECOND).state == "review"


def test_an_approval_of_an_earlier_draft_is_refused(ctx, work):
    seen = events(ctx)
    redraft(ctx)
    with refused("concurrent_edit"):
        chain_running.review(ctx, "pricing", "", "approve", seen_events=seen)
    assert tree(work) == {}
    chain_running.review(ctx, "pricing", "", "approve", seen_events=events(ctx))
    assert tree(work) == {"page.md": b"Second draft\n"}


async def test_the_app_approves_only_the_draft_that_it_shows(ctx, home, work, monkeypatch):
    async def news_has_not_arrived(_screen):
        pass

    async with running(home) as ui:
        await ui.press("enter", "x")
        await ui.sees("+First draft")
        monkeypatch.setattr(ReviewScreen, "load", news_has_not_arrived)
        redraft(ctx)
        await ui.press("ctrl+s")
        assert tree(work) == {}
        await ui.sees("No such review is waiting")
    assert chain_reports.report(ctx, "pricing").data.run.state == "review"


@pytest.mark.parametrize(
    ("workspace", "name"),
    [
        (".", "store/pricing/dossier.md"),
        (".", "STORE/pricing/new.md"),
        (".", "shortcut/new.md"),
        ("store", "context/new.md"),
        ("shortcut", "new.md"),
    ],
)
def test_a_chain_never_writes_into_the_store(ctx, home, tmp_path, workspace, name):
    create(ctx)
    (tmp_path / "shortcut").symlink_to(home / "pricing")
    before = (home / "pricing" / "dossier.md").read_bytes()
    begin(ctx, tmp_path / workspace)
    step = drive(ctx, create=f"--- FILE: beside.md ---\nFine\n--- FILE: {name} ---\nOverwritten\n")
    assert step.state == "failed"
    assert "inside the store" in step.reason
    assert (home / "pricing" / "dossier.md").read_bytes() == before
    assert not [*tmp_path.rglob("new.md"), *tmp_path.rglob("beside.md")]
