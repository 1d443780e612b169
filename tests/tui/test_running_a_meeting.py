"""The brief as the place where a meeting is run, and what is private on it and in a topic."""

from datetime import timedelta

import pytest

from dossier_core.service.meeting import mark_met
from dossier_core.service.people import asks, capturing, persons, privacy
from dossier_core.store import meetings
from tests.support import create, state
from tests.tui.driver import running

MAYA = "Maya Chen"


@pytest.fixture(autouse=True)
def topics(ctx):
    create(ctx, "Alpha", lead=MAYA)
    create(ctx, "Beta", lead=MAYA)
    create(ctx, "Legal", lead="Omar Haddad")


async def open_brief(ui):
    await ui.type("maya", "ctrl+o")
    await ui.sees("1:1 with Maya Chen")


def places(ui):
    return [(item.part, item.id) for item in ui.app.screen.brief.items]


async def test_asks_and_the_agenda_are_worked_through_and_nothing_moves_until_met(ctx, home):
    mark_met(ctx, MAYA)
    asks.add_ask(ctx, "Redlines", giver=MAYA, topic="legal", raised=False)
    capturing.capture(ctx, "Holiday cover", person=MAYA)
    async with running(home) as ui:
        await open_brief(ui)
        opened = places(ui)
        await ui.sees("To raise", "☐ Redlines", "space done  + raised  - drop")
        await ui.press("plus")
        await ui.type("+tue", "enter")
        await ui.sees("promised for Tue 12/29")
        await ui.press("enter")
        await ui.sees("Dossier › Legal")
        await ui.press("escape", "j")
        await ui.sees("space covered")
        await ui.press("space")
        await ui.sees("☑ Holiday cover")
        await ui.press("j", "j")
        await ui.type("dShip it", "tab", "enter")
        await ui.sees("Ship it")
        assert places(ui) == opened
        await ui.press("M")
        await ui.sees("Recap", "Decided", "Ship it", "Maya Chen: Redlines")
        await ui.press("y")
        assert "**Maya Chen:** Redlines" in ui.app.clipboard
        await ui.press("escape")
        await ui.sees("On its way")
        assert "Holiday cover" not in ui.text


async def test_a_click_ticks_an_ask_or_an_agenda_item_and_undo_clears_it(ctx, home):
    asks.add_ask(ctx, "Redlines", giver=MAYA)
    capturing.capture(ctx, "Holiday cover", person=MAYA)
    async with running(home) as ui:
        await open_brief(ui)
        await ui.click("☐ Holiday")
        await ui.click("☐ Redlines")
        await ui.sees("☑ Redlines", "☑ Holiday cover")
        await ui.press("u", "u")
        await ui.sees("☐ Redlines", "☐ Holiday cover")


async def test_a_topic_an_ask_and_an_agenda_item_are_made_without_leaving(ctx, home):
    async with running(home, size=(80, 50)) as ui:
        await open_brief(ui)
        await ui.type("cHiring", "enter")
        await ui.type("Ajob ad by tue", "enter")
        await ui.type("iOffsite", "enter")
        await ui.sees("☐ job ad", "☐ Offsite")
        assert ui.app.screen.item.slug == "hiring"
    assert state(ctx, "hiring").frontmatter.lead == MAYA
    assert [(row.topic, row.giver) for row in asks.list_asks(ctx).data] == [("hiring", MAYA)]
    assert persons.page_of(ctx, MAYA).agenda == ("Offsite",)


async def test_undo_on_the_recap_returns_to_the_meeting(ctx, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    asks.add_ask(ctx, "Redlines", giver=MAYA)
    async with running(home) as ui:
        await open_brief(ui)
        await ui.press("M", "u")
        await ui.sees("Brief", "no meeting is on record")
        assert not meetings.latest(ctx.store)
        await ui.press("M", "w", "enter")
    assert "Redlines" in (tmp_path / "maya-chen-recap-2026-12-25.md").read_text()


async def test_undo_takes_back_my_meeting_and_not_one_recorded_since(ctx, home):
    async with running(home) as ui:
        await open_brief(ui)
        await ui.press("M")
        await ui.sees("Marked Maya Chen as met")
        later = mark_met(ctx, MAYA).data
        await ui.press("u")
        await ui.sees("Undone")
    assert [held.id for held in meetings.all_with(ctx.store, MAYA)] == [later.meeting_id]


async def test_undo_of_a_meeting_that_a_command_took_back_spares_the_one_before(ctx, home):
    earlier = mark_met(ctx, MAYA).data
    async with running(home) as ui:
        await open_brief(ui)
        await ui.press("M")
        await ui.sees("Marked Maya Chen as met")
        mark_met(ctx, MAYA, undo=True)
        await ui.press("u")
        await ui.sees("That cannot be undone")
    assert [held.id for held in meetings.all_with(ctx.store, MAYA)] == [earlier.meeting_id]


async def test_what_is_private_is_marked_hidden_and_never_sent(ctx, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    privacy.set_private(ctx, "alpha", True)
    asks.add_ask(ctx, "Salary bands", giver=MAYA, topic="alpha")
    capturing.capture(ctx, "Wants a raise", person=MAYA, private=True)
    capturing.capture(ctx, "Shipped [src:art_0123abcd#L1]", topic="beta")
    secrets = ("Alpha", "Salary bands", "Wants a raise")
    async with running(home, size=(100, 50)) as ui:
        await open_brief(ui)
        await ui.sees("Alpha (private)", *secrets)
        opened = places(ui)
        await ui.press("y", "w", "enter")
        written = (tmp_path / "maya-chen-2026-12-25.md").read_text()
        assert written == ui.app.clipboard and "Shipped" in written
        assert not any(text in written for text in (*secrets, "[src:"))
        await ui.press("ctrl+l")
        assert "Beta" in ui.text and not any(text in ui.text for text in (*secrets, "left out"))
        await ui.press("ctrl+l")
        assert places(ui) == opened


async def test_a_topic_shows_its_private_notes_unless_they_are_hidden(ctx, home):
    async with running(home, size=(80, 50), topic="beta") as ui:
        capturing.capture(ctx, "Wants a raise", topic="beta", private=True)
        await ui.sees("1 private note", "Wants a raise")
        await ui.press("y")
        assert ui.app.clipboard and "raise" not in ui.app.clipboard
        await ui.press("ctrl+l")
        assert "Wants a raise" not in ui.text and "private note" not in ui.text
        await ui.press("ctrl+l")
        privacy.set_private(ctx, "beta", True)
        await ui.until(lambda: "⊘ private" in ui.line("Dossier › Beta"))


@pytest.mark.parametrize("key", ["ctrl+g", "enter"])
async def test_their_page_is_one_key_away(ctx, home, key):
    capturing.capture(ctx, "Holiday cover", person=MAYA)
    async with running(home) as ui:
        await open_brief(ui)
        await ui.press(key)
        assert type(ui.app.screen).__name__ == "PersonScreen"
        await ui.sees(MAYA)


async def test_the_next_brief_is_shown_from_its_top_once_the_meeting_is_marked(ctx, home):
    for number in range(20):
        asks.add_ask(ctx, f"Draft {number}", giver=MAYA)
    async with running(home) as ui:
        await open_brief(ui)
        await ui.type("j" * 21)
        assert "1:1 with Maya Chen" not in ui.text
        await ui.press("M")
        await ui.sees("Recap")
        await ui.press("escape")
        await ui.sees("1:1 with Maya Chen", "Since you last met", "space done")


@pytest.mark.parametrize("key", ["ctrl+o", "ctrl+g"], ids=["brief", "page"])
async def test_dates_that_have_passed_are_said_to_have(ctx, home, key):
    ask = asks.add_ask(ctx, "Redlines", giver=MAYA, due="tomorrow").data
    asks.set_state(ctx, ask.id, "promised", promised="+2d")
    a_week_later = ctx.store.now() + timedelta(weeks=1)
    async with running(home, clock=lambda: a_week_later) as ui:
        await ui.type("maya", key)
        await ui.sees("Redlines · was due", "was promised")


async def test_a_dropped_ask_is_not_ticked_among_past_meetings(ctx, home):
    ask = asks.add_ask(ctx, "Redlines", giver=MAYA).data
    asks.set_state(ctx, ask.id, "dropped")
    mark_met(ctx, MAYA)
    async with running(home) as ui:
        await ui.type("maya", "ctrl+g")
        await ui.sees("• Dropped: Redlines")


async def test_a_name_that_nobody_has_leads_to_adding_them(home):
    async with running(home) as ui:
        await ui.type("zoe")
        await ui.sees("@ adds a person")
        await ui.press("@")
        await ui.paste("Zoe Park", "enter")
        await ui.sees("Added Zoe Park")
