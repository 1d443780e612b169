import pytest

from tests.support import create, save, state
from tests.tui.driver import running


@pytest.fixture
def twins(ctx):
    create(ctx, "Vendor contract", next_action="Sign", importance="high", urgency="high")
    create(ctx, "Hiring", importance="high")
    create(ctx, "Contract renewal with the vendor", next_action="Read", importance="low")


def stored(home):
    return {path: path.read_bytes() for path in home.glob("[!.]*/**/*") if path.is_file()}


async def test_the_picker_puts_the_likeliest_duplicate_first(twins, home):
    async with running(home) as ui:
        await ui.press("enter", "m")
        assert "the names share" in ui.line("▌Contract renewal")


@pytest.mark.parametrize("leaving", ["escape", "X", "ctrl+q"])
async def test_leaving_a_merge_leaves_the_store_as_it_was(twins, home, leaving):
    before = stored(home)
    async with running(home) as ui:
        await ui.press("enter", "m", "enter", "enter")
        await ui.sees("to decide")
        await ui.press("space", leaving)
        if leaving != "ctrl+q":
            await ui.sees("Cancelled merging Vendor contract into Contract renewal")
    assert stored(home) == before


async def test_a_merge_follows_a_change_to_the_topic_that_is_to_go(twins, ctx, home):
    async with running(home) as ui:
        await ui.press("enter", "m", "enter", "enter")
        await ui.sees("to decide")
        save(ctx, "vendor-contract", fields={"next_action": "Countersign"})
        await ui.sees("changed meanwhile")
        await ui.press("right", *["space"] * len(ui.app.screen.settlement.disputes), "enter")
        await ui.sees("Merged the other topic in")
    assert state(ctx, "contract-renewal-with-the-vendor").frontmatter.next_action == "Countersign"
    assert state(ctx, "vendor-contract").frontmatter.status == "archived"
