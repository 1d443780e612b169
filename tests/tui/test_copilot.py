import json

from dossier_core.service import chain_memory, chain_reports, chain_running
from tests.chains.test_cards import block
from tests.chains.test_runs import WRITTEN, begin, drive
from tests.e2e.test_chains import stand_in
from tests.support import create, tree
from tests.tui.driver import running


def replying(ctx, **fields):
    reply = json.dumps({"result": block(**fields)})
    stand_in(ctx, f"print({reply!r})")


async def test_a_card_to_write_files_is_checked_again_after_a_restart(ctx, home, tmp_path):
    create(ctx)
    work = tmp_path / "work"
    begin(ctx, work)
    drive(ctx)
    page = work / "index.html"
    page.unlink()
    replying(ctx, action="write")
    async with running(home) as ui:
        await ui.press("enter", "C", "shift+tab")
        await ui.paste("write the files", "enter")
        await ui.sees("+<h1>New</h1>", "index.html: new", "ctrl+s to apply")
    async with running(home) as ui:
        await ui.press("enter", "C", "shift+tab", "ctrl+s")
        assert not page.exists()
        await ui.press("ctrl+s")
        await ui.sees("Wrote 2 files")
    assert tree(work) == WRITTEN


async def test_a_card_runs_nothing_while_edits_are_unsaved(ctx, home, tmp_path):
    create(ctx)
    begin(ctx, tmp_path / "work")
    drive(ctx, until="create")
    chain_running.stop(ctx, "pricing")
    replying(ctx, action="retry")
    async with running(home, (120, 40)) as ui:
        await ui.press("enter", "C", "X", "shift+tab")
        await ui.paste("retry", "enter")
        await ui.sees("which ended at Create", "ctrl+s to apply")
        await ui.press("ctrl+s")
        await ui.sees("has to be valid first")
    assert chain_reports.report(ctx, "pricing").data.run.stopped


async def test_a_preference_is_remembered_only_once_its_card_is_applied(ctx, home):
    create(ctx)
    replying(ctx, action="remember", preference="No [b]animation[/b]")
    async with running(home) as ui:
        await ui.press("enter", "C", "tab")
        await ui.paste("I never want animation", "enter")
        await ui.sees("Preference: No [b]animation[/b]", "ctrl+s to apply")
        assert not chain_memory.stated(ctx, "pricing").data.preferences
        await ui.press("ctrl+s")
        await ui.sees("Remembered.")
    assert chain_memory.stated(ctx, "pricing").data.preferences == ["No [b]animation[/b]"]
