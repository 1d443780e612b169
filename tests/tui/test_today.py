import pytest

from dossier_core.service.people.asks import add_ask, list_asks
from dossier_core.service.people.capturing import capture, inbox
from dossier_core.service.people.persons import add_person
from dossier_core.service.people.privacy import set_private
from tests.support import NOW, body_of, create, opened
from tests.tui.driver import running


@pytest.fixture
def ctx(home):
    context = opened(home, lambda: NOW)
    create(context._replace(actor="agent"), lead="Maya Chen", status="blocked")
    add_ask(context, "Send [b]the budget", giver=context.author, taker="Maya Chen", due="tue")
    capture(context, "Pricing needs a legal view")
    yield context
    context.store.catalog.close()


@pytest.mark.parametrize("size", [(80, 24), (200, 60)])
async def test_the_landing_screen_sums_up_the_day_until_it_has_been_seen(home, ctx, size):
    async with running(home, size) as ui:
        await ui.sees("You owe", "Send [b]the budget", "Held up", "By agents", "legal view")
        await ui.click("Send [b]the budget")
        await ui.sees("Dossier › Today", "Changed by agents")
        await ui.press("j", "enter")
        await ui.sees("Seats undercharge")
        await ui.press("escape")
        await ui.sees("Changed by agents")
        await ui.press("escape")
        await ui.until(lambda: "You owe" in ui.text and "By agents" not in ui.text)


async def test_many_people_leave_the_day_one_line(home, ctx):
    for number in range(20):
        add_person(ctx, f"Sample {chr(ord('A') + number) * 5}")
    async with running(home) as ui:
        await ui.sees("You owe 1 · Held up 1 · By agents 1 · Inbox 1")
        await ui.type("sample bbb", "ctrl+g")
        await ui.sees("› Sample BBBBB")


async def test_an_ask_is_ticked_and_an_inbox_item_filed_from_today(home, ctx):
    async with running(home) as ui:
        await ui.press("ctrl+y")
        await ui.sees("Dossier › Today", "You owe")
        await ui.press("space")
        await ui.until(lambda: "You owe" not in ui.text)
        assert not list_asks(ctx).data
        await ui.press("u")
        await ui.sees("You owe")
        await ui.press("end", "m", "enter")
        await ui.until(lambda: not inbox(ctx).data)
        assert "legal view" in body_of(ctx)


async def test_what_is_private_is_marked_hidden_by_a_key_and_never_copied(home, ctx):
    create(ctx, "Pay review", status="blocked")
    set_private(ctx, "pay-review", True)
    async with running(home) as ui:
        await ui.sees("private · Pay review")
        await ui.press("ctrl+y")
        await ui.sees("Dossier › Today", "private · Pay review")
        await ui.press("Y")
        await ui.sees("At risk")
        await ui.press("y")
        assert "**Pricing**: blocked" in ui.app.clipboard
        assert "Pay" not in ui.app.clipboard
        await ui.press("escape", "ctrl+l")
        assert "Overdue or blocked" in ui.text and "Pay" not in ui.text
        await ui.press("escape")
        assert "Held up" in ui.text and "Pay" not in ui.text


async def test_the_landing_screen_leaves_today_out_until_it_is_used(home):
    context = opened(home, lambda: NOW)
    create(context, lead="Maya Chen", status="blocked")
    context.store.catalog.close()
    async with running(home) as ui:
        await ui.settle()
        assert "Held up" not in ui.text and "person" not in ui.text
        await ui.press("ctrl+y")
        await ui.sees("Overdue or blocked")
        await ui.press("escape")
        await ui.sees("Held up")
