"""Private topics and notes in the app, and hiding them while the screen is shared."""

import pytest

from dossier_core.service.outcomes import ConflictOpened
from dossier_core.service.people import capturing, privacy
from tests.support import create, http_agent, save, state
from tests.tui.driver import running

SECRET = "Reorg of Atlas"
SLUG = "reorg-of-atlas"


@pytest.fixture
def ctx(ctx):
    create(ctx, "Pricing", lead="Maya Chen")
    create(ctx, SECRET, "## Situation\n\nZebras move to Finance.\n", lead="Quentin Vale")
    privacy.set_private(ctx, SLUG, True)
    return ctx


def assert_nothing_private(ui):
    for word in ("Reorg", "reorg", "Zebras", "Quentin", "salary"):
        assert word not in ui.text, ui.text


@pytest.mark.parametrize(
    "keys",
    [
        ["down"],
        ["enter"],
        ["enter", "j"],
        ["enter", "j", "enter"],
        ["enter", "j", "enter", "h"],
        ["enter", "j", "s"],
        ["enter", "ctrl+p", *"Reo"],
        ["enter", "m"],
        ["enter", "j", "ctrl+g"],
        ["enter", "j", "ctrl+o"],
        ["ctrl+f", *"finance"],
    ],
    ids=" ".join,
)
async def test_one_key_takes_it_off_any_screen_and_those_behind(ctx, home, keys):
    async with running(home, size=(160, 40)) as ui:
        await ui.press(*keys)
        await ui.until(lambda: "Reorg" in ui.text or "Quentin" in ui.text)
        await ui.press("ctrl+l")
        await ui.sees("private hidden")
        while len(ui.app.screen_stack) > 2:
            assert "Reorg" not in ui.text and "Zebras" not in ui.text, ui.text
            await ui.press("escape")
        assert_nothing_private(ui)
        assert "1 topic" in ui.text
        await ui.press("ctrl+l")
        await ui.sees("Quentin", "2 topics")


async def test_what_happens_to_a_hidden_topic_is_not_announced_found_or_offered(ctx, home):
    async with running(home) as ui:
        await ui.press("ctrl+l", "enter")
        save(ctx, SLUG, fields={"next_action": "Tell the Zebras"})
        save(ctx, "pricing", fields={"next_action": "Call finance"})
        await ui.sees("Call finance")
        ui.app.tell(f"Chain review in {SECRET} has ended.")
        await ui.sees("A message about a private topic is not shown.")
        for keys in (["ctrl+p"], ["m"], ["@"], ["!"], ["ctrl+f", *"finance"]):
            await ui.press(*keys)
            assert_nothing_private(ui)
            await ui.press("escape")


async def test_a_topic_that_becomes_private_while_hiding_is_left(ctx, home):
    async with running(home) as ui:
        await ui.press("ctrl+l", "enter", "enter")
        privacy.set_private(ctx, "pricing", True)
        await ui.sees("No topics here yet")
        assert "Pricing" not in ui.text


async def test_a_topic_is_made_private_marked_not_copied_and_undone(ctx, home):
    async with running(home) as ui:
        await ui.press("enter", "V")
        await ui.sees("⊘ Pricing", "Made private")
        await ui.press("y")
        await ui.sees("A private topic is not copied")
        assert not ui.app.clipboard
        await ui.press("u")
        await ui.sees("Undone")
    assert not state(ctx, "pricing").frontmatter.private


async def test_a_copied_state_has_no_raw_citation(ctx, home):
    create(ctx, "Cited", "## Situation\n\nUp a tenth [src:art_01ABC#L1-L2].\n")
    async with running(home, topic="cited") as ui:
        await ui.press("y")
        assert "Up a tenth" in ui.app.clipboard
        assert "src:" not in ui.app.clipboard


async def test_a_private_draft_waits_until_the_screen_is_no_longer_shared(ctx, home):
    async with running(home) as ui:
        await ui.press("ctrl+k", "ctrl+p")
        await ui.paste("Her salary", "ctrl+l", "ctrl+k")
        assert_nothing_private(ui)
        await ui.press("escape", "ctrl+l", "ctrl+k")
        await ui.sees("Her salary", "Private: only you")
        await ui.press("enter")
    assert [(item.text, item.private) for item in capturing.inbox(ctx).data] == [
        ("Her salary", True)
    ]


async def test_the_note_dialog_keeps_a_private_note_out_of_the_topic(ctx, home):
    async with running(home) as ui:
        await ui.press("enter", "d", "ctrl+p")
        await ui.paste("Her salary", "enter")
        await ui.sees("Private note kept with Pricing")
        assert "salary" not in state(ctx, "pricing").distilled_state
        assert [note.text for note in privacy.private_notes(ctx, topic="pricing")] == ["Her salary"]
        await ui.press("u")
    assert not privacy.private_notes(ctx, topic="pricing")


async def test_an_agents_call_is_reported_without_what_it_was_about(ctx, home):
    async with running(home, serve=True) as ui:
        await ui.until(lambda: ui.app.status.serving)
        await ui.press("ctrl+l")
        async with http_agent(home) as agent:
            await agent("search", query="Zebras")
        await ui.until(lambda: "agent: search" in ui.text)
        assert_nothing_private(ui)


async def test_a_hidden_topics_conflict_does_not_need_you(ctx, home):
    base = state(ctx, SLUG).revision
    save(ctx, SLUG, base, fields={"next_action": "One"})
    with pytest.raises(ConflictOpened):
        save(ctx, SLUG, base, fields={"next_action": "Another"})
    async with running(home) as ui:
        await ui.press("!")
        await ui.sees(SECRET, "1 needs you")
        await ui.press("ctrl+l")
        await ui.sees("Nothing needs you")
        assert "1 needs you" not in ui.text
        assert_nothing_private(ui)
