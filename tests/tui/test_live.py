"""The app follows the store, started as a person starts it."""

import asyncio

import pytest

from tests.benchmarks.terminal import Terminal
from tests.support import create
from tests.tui.driver import running


@pytest.fixture
def terminal(ctx, cli):
    create(ctx, "Alpha", next_action="Ring the bank", lead="Quinn")
    with Terminal(cli.env) as opened:
        opened.wait_for("Unassigned")
        opened.wait_for("Ring the bank", "\r")
        yield opened


def test_each_save_by_a_command_appears(terminal, cli):
    for action in ("Water the ferns", "Oil the hinges"):
        cli("next", "alpha", action)
        terminal.wait_for(action)


def test_each_hand_edit_appears(terminal, home):
    file = home / "alpha" / "dossier.md"
    for old, new in (("Ring the bank", "Water the ferns"), ("Water the ferns", "Oil the hinges")):
        file.write_text(file.read_text().replace(old, new))
        terminal.wait_for(new)


async def test_a_task_starts_only_once_its_caller_has_moved_on(ctx, home):
    order = []

    async def work():
        order.append("work")

    async with running(home) as ui:
        ui.app.spawn(work())
        task = asyncio.create_task(work())
        order.append("caller")
        await task
    assert order == ["caller", "work", "work"]
