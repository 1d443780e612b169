"""Selecting several topics, changing them at once, and working down the list."""

import pytest
from textual.events import Key

from dossier_core.model.tags import TagChange
from tests.support import create, save, soon, state
from tests.tui.driver import running

NAMES = ("alpha", "bravo", "charlie", "delta")


@pytest.fixture(autouse=True)
def topics(ctx):
    for name in NAMES:
        create(ctx, name)


def values(ctx, field):
    return [getattr(state(ctx, name).frontmatter, field) for name in NAMES]


def selected(ui):
    return [name for name in NAMES if f"✔ {name}" in ui.text]


async def test_one_undo_takes_back_a_change_to_every_selected_topic(ctx, home):
    async with running(home) as ui:
        await ui.press("enter", "space", "down", "space")
        assert selected(ui) == ["alpha", "charlie"]
        await ui.sees("2 selected")
        await ui.type("sblo", "enter")
        await ui.sees("Saved status of 2 topics · u undoes it")
        assert values(ctx, "status") == ["blocked", "active", "blocked", "active"]
        assert not selected(ui)
        await ui.press("u")
        await ui.sees("Undone")
    assert values(ctx, "status") == ["active"] * 4


async def test_ranges_the_mouse_and_all_select_only_what_is_shown(home):
    async with running(home) as ui:
        await ui.press("enter", "shift+down", "shift+down", "shift+up")
        assert selected(ui) == ["alpha", "bravo"]
        await ui.press("escape")
        y = ui.text.split("\n").index(ui.line("bravo"))
        await ui.pilot.click(offset=(8, y), control=True)
        await ui.pilot.click(offset=(8, y + 2), shift=True)
        await ui.settle()
        assert selected(ui) == ["bravo", "charlie", "delta"]
        await ui.press("asterisk")
        await ui.sees("4 selected")
        await ui.type("/bravo ", "enter")
        await ui.sees("1 selected")


async def test_the_same_keys_work_down_the_list_even_when_typed_ahead(ctx, home):
    async with running(home) as ui:
        await ui.press("enter")
        await ui.pilot.press("p", "2", "enter", "p", "enter", "p", "1", "enter")
        await ui.until(lambda: values(ctx, "priority_label")[2] != "new")
    assert values(ctx, "priority_label") == ["2 Plan", "4 Delete", "1 Do", "new"]


async def test_a_due_date_for_several_leaves_their_priorities(ctx, home):
    save(ctx, "bravo", fields={"importance": "high"})
    async with running(home) as ui:
        await ui.press("enter", "asterisk", "p", "tab")
        await ui.type("2027-03-01", "enter")
        await ui.sees("of 4 topics")
    assert values(ctx, "due_date") == ["2027-03-01"] * 4
    assert values(ctx, "priority_label") == ["new", "2 Plan", "new", "new"]


async def test_tags_of_several_keep_what_only_some_have(ctx, home):
    save(ctx, "alpha", tags=TagChange(add=["own", "stale"]))
    async with running(home) as ui:
        await ui.press("enter", "asterisk", "number_sign")
        await ui.type("q1 -stale", "enter", "number_sign")
        await ui.type("x", "enter")
    alpha, *others = values(ctx, "tags")
    assert alpha[:2] == ("own", "q1")
    assert {tags[0] for tags in others} == {"q1"}
    assert sum("x" in tags for tags in (alpha, *others)) == 1


async def test_a_topic_that_someone_changed_meanwhile_is_named_and_not_overwritten(ctx, home):
    async with running(home) as ui:
        await ui.press("enter", "asterisk", "l")
        save(ctx, "bravo", fields={"lead": "Theirs"})
        await ui.type("Mine", "enter")
        await ui.sees("1 of 4 topics could not be saved", "bravo: Someone else changed lead")
    assert values(ctx, "lead") == ["Mine", "Theirs", "Mine", "Mine"]


async def test_the_keys_work_while_a_large_selection_is_saved_and_one_undo_takes_it_back(ctx, home):
    for number in range(50):
        create(ctx, f"topic {number}")
    async with running(home) as ui:
        await ui.press("enter", "asterisk")
        await ui.type("sblo")
        with ctx.store.locate(ui.app.screen_stack[-2].selection.rows[-1].folder).lock():
            ui.app.post_message(Key("enter", "\r"))
            await soon(lambda: "saving 50 of 54" in ui.text)
            ui.app.post_message(Key("space", " "))
            await soon(lambda: "1 selected" in ui.text)
        await ui.sees("Saved status of 54 topics")
        assert "saving" not in ui.text
        await ui.press("u")
        await ui.sees("Undone")
    assert {row.fields.status for row in ctx.store.catalog.snapshot().rows} == {"active"}


@pytest.mark.parametrize("selecting", [(), ("space", "space")])
async def test_undo_brings_the_cursor_back_to_what_it_undid(home, selecting):
    async with running(home) as ui:
        await ui.press("enter", *selecting, "p", "2", "enter")
        await ui.sees("Saved priority")
        assert ui.app.page.topic.folder not in NAMES[: len(selecting) or 1]
        await ui.press("u")
        await ui.sees("Undone")
        assert ui.app.page.topic.folder in NAMES[: len(selecting) or 1]
