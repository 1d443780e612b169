"""An edit starts from the person's own last one, however far the screen lags behind."""

import pytest

from tests.support import create, save, state
from tests.tui.driver import running


def freeze(ui, monkeypatch):
    """From now on the lists never hear of a change."""
    board = ui.app.board

    async def stale():
        return board

    monkeypatch.setattr(ui.app.service, "board", stale)


@pytest.mark.parametrize(
    ("edits", "field", "value"),
    [
        ([("none", "enter"), ("ntwo", "enter")], "next_action", "two"),
        ([("none", "enter"), ("nold", "enter")], "next_action", "old"),
        ([("none", "enter"), ("ntwo", "enter"), ("unsix", "enter")], "next_action", "six"),
        ([("rOne", "enter"), ("rTwo", "enter")], "name", "Two"),
        ([("sblo", "enter"), ("swai", "enter")], "status", "waiting"),
        ([("lAnn", "enter"), ("lBob", "enter")], "lead", "Bob"),
        ([("p1", "enter"), ("p4", "enter")], "priority", 4),
        ([("oWho?", "ctrl+s"), ("oWhy?", "ctrl+s")], "open_questions", ("Who?", "Why?")),
    ],
)
async def test_a_field_edited_twice_has_the_second_value(
    ctx, home, monkeypatch, edits, field, value
):
    create(ctx, next_action="old")
    async with running(home) as ui:
        await ui.press("enter")
        freeze(ui, monkeypatch)
        for typed, saving_key in edits:
            await ui.type(typed, saving_key)
    assert getattr(state(ctx).frontmatter.fields, field) == value
    assert not state(ctx).conflicts


@pytest.mark.parametrize("first_edit", ["none", "rRenamed"])
async def test_someone_elses_unseen_change_is_still_a_conflict(ctx, home, monkeypatch, first_edit):
    create(ctx, next_action="old")
    async with running(home) as ui:
        await ui.press("enter")
        freeze(ui, monkeypatch)
        await ui.type(first_edit, "enter")
        save(ctx, fields={"next_action": "theirs"})
        await ui.type("ntwo", "enter")
    assert state(ctx).frontmatter.next_action == "theirs"
    assert len(state(ctx).conflicts) == 1


async def test_an_edit_from_the_palette_starts_from_the_last_too(ctx, home, monkeypatch):
    create(ctx, next_action="old")
    async with running(home) as ui:
        await ui.press("enter")
        freeze(ui, monkeypatch)
        await ui.type("none", "enter", "ctrl+p")
        await ui.type("set the next", "enter")
        await ui.type("two", "enter")
    assert state(ctx).frontmatter.next_action == "two"
