"""What lists do with the width and the height that they are given."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.text import Text

from dossier_tui.screens.topic_columns import first_names
from dossier_tui.widgets.columns import Column, shape_of
from dossier_tui.widgets.spreading import spread
from tests.support import append, create
from tests.tui.driver import running

NAME = "Single sign-on for enterprise"
LEAD = "Jonas Achterberg"
ACTION = "Get a waiver from security, or swap the library before the pilot begins in March"
CHOSEN = {"importance": "high", "urgency": "high"}


def fill(ctx, topics):
    for number in range(topics):
        create(
            ctx,
            f"{NAME} {number:02}",
            lead=LEAD,
            next_action=f"Ring supplier {number:02}",
            due_date="2027-01-05",
            **CHOSEN,
        )


def table_lines(ui):
    region = ui.app.screen.table.region
    lines = ui.text.split("\n")[region.y : region.bottom]
    return [line[: region.right] for line in lines]


def counts(ui):
    text = "\n".join(table_lines(ui))
    found = {side: int(number) for number, side in re.findall(r"(\d+) (above|below)", text)}
    return found.get("above", 0), text.count(NAME), found.get("below", 0)


async def test_a_short_list_cuts_nothing_at_any_width(ctx, home):
    create(ctx, NAME, lead=LEAD, next_action=ACTION, due_date="2027-01-05", **CHOSEN)
    async with running(home) as ui:
        await ui.press("enter")
        for width in (200, 150, 120, 80):
            await ui.pilot.resize_terminal(width, 24)
            await ui.settle()
            lines = table_lines(ui)
            assert NAME in lines[1] and "…" not in "".join(lines)
            assert (LEAD in lines[1]) == (width > 80) and "Jonas" in lines[1]
            assert ACTION in " ".join(" ".join(lines).replace("▌", "").split())
        assert ui.text.count("Get a waiver") == 1


async def test_one_leads_view_names_the_lead_once(ctx, home):
    fill(ctx, 2)
    async with running(home, size=(120, 24)) as ui:
        await ui.type("jonas", "enter")
        assert ui.text.count("Jonas") == 1 and ui.text.count(NAME) == 2


async def test_a_click_on_a_next_action_under_its_topic_picks_that_topic(ctx, home):
    fill(ctx, 3)
    async with running(home) as ui:
        await ui.press("enter")
        for number in ("01", "02"):
            if "▌" not in ui.line(f"supplier {number}"):
                await ui.click(f"supplier {number}")
            assert ui.app.screen.topic.fields.name == f"{NAME} {number}"


async def test_a_long_list_counts_the_topics_out_of_view_and_keeps_its_next_actions(ctx, home):
    fill(ctx, 30)
    create(ctx, f"{NAME} done", status="resolved")
    async with running(home, size=(150, 30)) as ui:
        await ui.press("enter")
        above, shown, below = counts(ui)
        assert above == 0 and below > 0 and shown + below == 31
        assert all(text in ui.line("▌") for text in (NAME, LEAD, "Ring supplier"))
        await ui.sees("Situation")  # the preview, now below

        await ui.press("pagedown", "j", "j", "j")
        assert all(counts(ui)) and sum(counts(ui)) == 31 and NAME in ui.line("▌")

        await ui.press("end")
        above, shown, below = counts(ui)
        assert below == 0 and above + shown == 31 and "done" in ui.line("▌")


async def test_the_pane_that_has_the_keys_is_told_by_shape(ctx, home):
    create(ctx)
    append(ctx, "- More.")
    async with running(home) as ui:
        await ui.press("enter", "h")
        assert "▌" in ui.text and "┏" not in ui.text
        await ui.press("tab")
        assert "▌" not in ui.text and "┏" in ui.text
        assert table_lines(ui)[1].startswith("›")


@pytest.mark.parametrize(
    "leads, expected",
    [
        (["Maya Lind", "Zoë"], {"Maya Lind": "Maya", "Zoë": "Zoë"}),
        (["Maya Lind", "maya Lopez", "Ravi Menon"], {"Ravi Menon": "Ravi"}),
    ],
)
def test_a_first_name_stands_for_a_lead_only_if_no_other_has_it(leads, expected):
    assert first_names(leads) == expected


WORDS = st.lists(st.text("ab界é[", min_size=1, max_size=30), max_size=8).map(" ".join)


@given(st.lists(st.tuples(WORDS, WORDS), max_size=6), st.integers(8, 70), st.integers(0, 20))
def test_spreading_keeps_every_row_and_letter_within_the_height(pairs, room, spare):
    columns = (
        Column("", width=12, stretch=1, wraps=True, indent=2),
        Column("", width=20, stretch=1, drop=1, wraps=True),
    )
    rows = [[Text(f"  {name}"), Text(action)] for name, action in pairs]
    lines = spread(rows, shape_of(columns, room), height=len(rows) + spare)
    assert len(lines) <= len(rows) + spare
    for index, (name, action) in enumerate(pairs):
        own = [line for line in lines if line.row == index]
        cells = [cell for line in own for cell in line.cells]
        letters = sorted(re.sub("[ →]", "", "".join(cell.text for cell in cells)))
        everything = sorted((name + action).replace(" ", ""))
        assert own and letters in (everything, sorted(name.replace(" ", "")))
        if own[0].whole:
            assert letters == everything
            assert all(cell_len(cell.text) <= cell.room for cell in cells)


async def test_finished_topics_leave_the_room_to_live_ones(ctx, home):
    fill(ctx, 3)
    for number in range(20):
        create(ctx, f"{NAME} z{number:02}", status="archived")
    async with running(home) as ui:
        await ui.press("enter")
        assert ui.text.count("Ring supplier") == 3 and sum(counts(ui)) == 23
        await ui.press("end")
        assert counts(ui)[0] > 3 and sum(counts(ui)) == 23
        await ui.click("z10")
        assert ui.app.screen.topic.fields.name == f"{NAME} z10"
        await ui.press("home")
        assert counts(ui)[0] == 0 and "Ring supplier 00" in ui.text


async def test_a_long_brief_counts_the_items_out_of_view(ctx, home):
    fill(ctx, 12)
    async with running(home) as ui:
        await ui.type("jonas", "ctrl+o")
        await ui.sees(" below")
        below = int(re.search(r"↓ (\d+) below", ui.text)[1])
        assert " above" not in ui.text and ui.text.count(NAME) + below == 12
        await ui.press("end")
        await ui.until(lambda: " above" in ui.text and " below" not in ui.text)
