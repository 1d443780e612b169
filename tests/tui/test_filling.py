"""The app on a large store with no cache."""

import shutil
import threading

import pytest

from dossier_core.service import board
from dossier_core.store import catalog
from dossier_tui import filling
from tests.support import create
from tests.tui.driver import Driver, app_on

NAMES = ("Apples", "Barley", "Cherries", "Dates")


@pytest.fixture
def rest(ctx, monkeypatch):
    """Two topics are read at once, and the others when this is set."""
    for name in NAMES:
        create(ctx, name, f"All about {name}.")
    shutil.rmtree(ctx.store.cache, ignore_errors=True)
    monkeypatch.setattr(board, "_READ_AT_ONCE", 0)
    monkeypatch.setattr(board, "_READ_FIRST", 2)
    monkeypatch.setattr(catalog.Catalog, "candidates", lambda _: [name.lower() for name in NAMES])
    released = threading.Event()
    read_row = catalog.read_row

    def held_up(home, name):
        if name in ("cherries", "dates"):
            assert released.wait(30)
        return read_row(home, name)

    monkeypatch.setattr(catalog, "read_row", held_up)
    yield released
    released.set()


async def test_topics_can_be_read_but_not_changed_until_the_list_is_whole(home, rest):
    async with app_on(home).run_test(size=(120, 30)) as pilot:
        ui = Driver(pilot)
        await ui.sees("reading topics: 50%")
        await ui.app.run_action("choose", ui.app.screen)
        await ui.sees("Apples", "Barley", "Priority")
        assert "Cherries" not in ui.text
        await ui.app.run_action("edit('lead')", ui.app.screen)
        await ui.sees(filling.NOT_YET)
        assert ui.app.screen is ui.app.page
        await ui.app.run_action("choose", ui.app.screen)
        await ui.sees("All about")
        await ui.app.run_action("back", ui.app.screen)
        rest.set()
        await ui.sees(*NAMES)
        await ui.until(lambda: "reading topics" not in ui.text)
        await ui.press("l")
        assert ui.app.screen is not ui.app.page


async def test_keys_typed_ahead_wait_for_the_whole_list(home, rest, monkeypatch):
    monkeypatch.setattr("dossier_tui.typeahead._BUNCH", float("inf"))
    monkeypatch.setattr("dossier_tui.typeahead._PATIENCE", 0)
    async with app_on(home).run_test() as pilot:
        ui = Driver(pilot)
        await ui.sees("reading topics: 50%")
        landing = ui.app.page
        await ui.pilot.press("enter")
        await ui.pilot.pause()
        assert ui.app.page is landing
        rest.set()
        await ui.sees("Priority", *NAMES)


async def test_the_list_fills_even_if_the_first_screen_is_never_painted(home, rest, monkeypatch):
    app = app_on(home)
    monkeypatch.setattr(app, "call_after_refresh", lambda *_: True)
    rest.set()
    async with app.run_test() as pilot:
        ui = Driver(pilot)
        await ui.until(lambda: not app.filling)
        await ui.press("enter")
        await ui.sees(*NAMES)
