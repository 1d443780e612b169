"""Checkboxes and asks in a topic: how they are drawn, added and changed."""

from dossier_core.service.people import asks, persons
from tests.support import body_of, create, save, state
from tests.tui.driver import running

MODEL = "- [ ] Churn model (from: Maya Chen; to: Sam Okafor; due: 2027-01-08)\n"


def topic_with(ctx, body):
    create(ctx)
    save(ctx, base=state(ctx).revision, body=body, fields={"lead": "Maya Chen"})


def listed(ctx):
    return asks.list_asks(ctx, closed=True).data


async def test_checkboxes_are_drawn_and_an_asks_details_are_put_in_words(ctx, home):
    topic_with(
        ctx,
        f"## Asks\n{MODEL}- [x] Sent\n- [-] Let go\n  - [ ] Inner\n1. [ ] Counted\n"
        "- [ ] @Maya review it 📅 2027-01-04\n- [ ] Odd (from: Maya; due: whenever)\n"
        "- \\[ \\] Escaped\n\n```\n- [ ] Code\n```\n",
    )
    async with running(home, size=(99, 30), topic="pricing") as ui:
        await ui.sees("☐ Churn model  Maya Chen → Sam Okafor · due Fri 01/08/27 · not raised yet")
        await ui.sees("☑ Sent", "☒ Let go", "  ☐ Inner", "1. ☐ Counted")
        await ui.sees("☐ @Maya review it  due Mon 01/04/27", "☐ Odd (from: Maya; due: whenever)")
        await ui.sees("• [ ] Escaped", "- [ ] Code")


async def test_a_checkbox_is_ticked_by_key_and_by_mouse_and_its_twin_is_left(ctx, home):
    topic_with(ctx, "## Steps\n- [ ] Call\n- [ ] Call\n")
    async with running(home, topic="pricing") as ui:
        await ui.press("tab", "tab", "space")
        assert "- [ ] Call\n- [x] Call" in body_of(ctx)
        await ui.press("space")
        assert "[x]" not in body_of(ctx)
        await ui.click("☐ Call")
        assert "- [x] Call\n- [ ] Call" in body_of(ctx)
        await ui.press("u")
        assert "[x]" not in body_of(ctx)


async def test_space_turns_the_page_unless_a_checkbox_in_view_has_the_cursor(ctx, home):
    topic_with(ctx, "- [ ] Call\n" + "".join(f"- Line {number}\n" for number in range(90)))
    async with running(home, topic="pricing") as ui:
        await ui.press("tab", "pagedown", "space")
        await ui.sees("Line 35")
    assert "- [ ] Call" in body_of(ctx)


async def test_an_ask_is_raised_promised_and_dropped_and_each_is_undone(ctx, home):
    topic_with(ctx, f"## Asks\n{MODEL}")
    before = body_of(ctx)
    async with running(home, topic="pricing") as ui:
        await ui.press("plus")
        await ui.sees("needs an ask under the cursor")
        await ui.press("tab")
        await ui.sees("space done  + raised  - drop")
        await ui.press("plus")
        assert listed(ctx)[0].state == "raised"
        await ui.type("+tue")
        await ui.sees("Promised for Tue 12/29/26")
        await ui.press("enter")
        await ui.sees("promised for Tue 12/29")
        await ui.press("minus")
        await ui.sees("☒ Churn model", "space reopen")
        await ui.press("u", "u", "u")
    assert body_of(ctx) == before


async def test_an_ask_is_read_back_before_it_is_saved(ctx, home):
    topic_with(ctx, "Text.\n")
    async with running(home, topic="pricing") as ui:
        await ui.type("Achurn model by tue")
        await ui.sees("Maya Chen owes you: churn model, by Tue 12/29/26", "Kept in Pricing")
        assert not listed(ctx)
        await ui.press("tab", "enter")
        await ui.sees("☐ churn model")
        (row,) = listed(ctx)
        assert (row.topic, row.due, row.state) == ("pricing", "2026-12-29", "unraised")
        await ui.press("u")
        assert not listed(ctx)


async def test_a_line_that_is_not_understood_stays_and_can_go_on_the_persons_page(ctx, home):
    create(ctx)
    persons.add_person(ctx, "Maya Chen")
    async with running(home, topic="pricing") as ui:
        await ui.type("A[b]budget", "enter")
        await ui.sees("Say who", "[b]budget")
        await ui.type(" to maya", "ctrl+t")
        await ui.sees("You owe Maya Chen: [b]budget", "Kept on their page")
        await ui.press("enter")
    (row,) = listed(ctx)
    assert (row.page, row.taker, row.state) == ("Maya Chen", "Maya Chen", "raised")
