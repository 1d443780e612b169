"""Follows the store: keeps the board current, reloads the page in view, and says what happened."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change, Row
from dossier_core.model.references import FolderName
from dossier_core.service.board import Board
from dossier_tui.keys import hint_key
from dossier_tui.window import Window

# Of one batch of changes. More than that is a copy or a checkout, not someone's edit.
_MOST_REPORTED = 20
_DATE_SECONDS = 60
_PLAN_SECONDS = 1


class Audience(Window, Protocol):
    @property
    def is_running(self) -> bool: ...

    def set_interval(self, interval: float, callback: Callable[[], None]) -> object: ...

    def take_board(self, whole: Board) -> None: ...

    def store_changed(self, changes: Sequence[Change]) -> None: ...


def _touched(folder: str) -> Change:
    """A reason to look again, which the store has not announced."""
    return Change(folder=FolderName(folder), before=None, after=None)


class News:
    def __init__(self, app: Audience) -> None:
        self._app = app
        self._waiting: list[Change] = []
        self._digesting = asyncio.Lock()
        self.stop: Callable[[], None] = lambda: None

    def start(self) -> None:
        self.stop = self._app.service.subscribe(self._changed)
        self._app.set_interval(_DATE_SECONDS, self._follow_the_date)
        self._app.set_interval(_PLAN_SECONDS, self._follow_plans)

    @property
    def pending(self) -> bool:
        return bool(self._waiting) or self._digesting.locked()

    def look_again(self, folder: str) -> None:
        """After the person's own change, which the store may announce only later."""
        self._changed([_touched(folder)])

    async def read_board(self) -> None:
        """For a caller that needs its own change on the board before it goes on."""
        async with self._digesting:
            await self._take_board()

    async def _take_board(self) -> None:
        app = self._app
        whole = await app.service.board()
        earlier = app.board
        app.take_board(whole)
        for folder, runs in app.board.gates.items():
            newly_waiting = set(runs).difference(earlier.gates.get(folder, ()))
            for run in newly_waiting:
                name = app.board.name_of(folder)
                advice = f"Press {hint_key('needs_you', '!')} to see it."
                message = f"Chain {run.chain} in {name} waits for your review. {advice}"
                app.tell(message, "warning")

    def _follow_the_date(self) -> None:
        if self._app.board.today != self._app.service.context.store.today():
            self._changed([_touched("")])

    def _follow_plans(self) -> None:
        """Plans lie outside the store, where the watcher does not look."""
        if self._app.board.plans:
            self._app.spawn(self._reread_plans(), replacing="plans")

    async def _reread_plans(self) -> None:
        known = self._app.board.plans
        current = await self._app.service.plans_of(list(known))
        moved = [_touched(folder) for folder in known if current.get(folder) != known[folder]]
        if moved:
            self._changed(moved)

    def _changed(self, changes: Sequence[Change]) -> None:
        digest_is_due = bool(self._waiting)
        self._waiting += changes
        if not digest_is_due and self._app.is_running:
            self._app.spawn(self._digest())

    async def _digest(self) -> None:
        async with self._digesting:
            changes = self._waiting
            self._waiting = []
            await self._take_board()
            self._app.store_changed(changes)
            if len(changes) <= _MOST_REPORTED:
                await self._report_each(changes)
            self._app.show_status()

    async def _report_each(self, changes: Sequence[Change]) -> None:
        for change in changes:
            if self._app.hidden.holds(change.folder):
                continue
            if change.after and change.after != change.before:
                with suppress(DossierError):  # the folder has gone again, or is busy
                    await self._report(change, change.after)

    async def _report(self, change: Change, row: Row) -> None:
        if change.new_conflicts:
            advice = f"Both versions are kept; press {hint_key('needs_you', '!')} to settle it."
            self._app.tell(f"New conflict on {row.fields.name}. {advice}", "warning")
        activity = await self._app.service.activity(row.folder)
        if activity:
            moment, what = activity
            self._app.status.happened(moment, what)
