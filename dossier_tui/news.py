"""Follows the store: keeps the app's board current, reloads the page in view, and says what happened."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change, Row

if TYPE_CHECKING:
    from dossier_tui.app import DossierApp

_MOST_REPORTED = (
    20  # of one batch of changes; more than that is a copy or a checkout, not someone's edit
)


class News:
    def __init__(self, app: "DossierApp") -> None:
        self._app = app
        self._waiting: list[Change] = []
        self._digesting = asyncio.Lock()
        self.stop: Callable[[], None] = lambda: None

    def start(self) -> None:
        self.stop = self._app.service.subscribe(self._changed)
        self._app.set_interval(60, self._follow_the_date)
        self._app.set_interval(1, self._follow_plans)

    @property
    def pending(self) -> bool:
        return bool(self._waiting) or self._digesting.locked()

    def look_again(self, folder: str) -> None:
        """After the person's own change, which the store may announce only later."""
        self._changed([Change(folder, None, None)])

    async def read_board(self) -> None:
        """For a caller that needs its own change on the board before it goes on."""
        async with self._digesting:
            await self._take_board()

    async def _take_board(self) -> None:
        app = self._app
        earlier = app.board
        app.board = await app.service.board()
        for folder, runs in app.board.gates.items():
            for run in set(runs).difference(earlier.gates.get(folder, ())):
                name = app.board.name_of(folder)
                app.tell(
                    f"Chain {run.chain} in {name} waits for your review. Press ! to see it.",
                    "warning",
                )

    def _follow_the_date(self) -> None:
        if self._app.board.today != self._app.service.context.store.today():
            self._changed([Change("", None, None)])

    def _follow_plans(self) -> None:
        """Plans lie outside the store, where the watcher does not look."""

        async def look() -> None:
            now = await self._app.service.plans_of(list(known := self._app.board.plans))
            if moved := [
                Change(folder, None, None) for folder in known if now.get(folder) != known[folder]
            ]:
                self._changed(moved)

        if self._app.board.plans:
            self._app.spawn(look(), replacing="plans")

    def _changed(self, changes: Sequence[Change]) -> None:
        digest_is_due = bool(self._waiting)
        self._waiting += changes
        if not digest_is_due and self._app.is_running:
            self._app.spawn(self._digest())

    async def _digest(self) -> None:
        app = self._app
        async with self._digesting:
            changes, self._waiting = self._waiting, []
            await self._take_board()
            if page := app.page:
                page.store_changed(changes)
            for change in changes if len(changes) <= _MOST_REPORTED else ():
                if change.after and change.after != change.before:
                    with suppress(DossierError):  # the folder has gone again, or is busy
                        await self._report(change, change.after)
            app.show_status()

    async def _report(self, change: Change, row: Row) -> None:
        service = self._app.service
        if change.new_conflicts:
            message = (
                f"New conflict on {row.fields.name}. Both versions are kept; press ! to settle it."
            )
            self._app.tell(message, "warning")
        if activity := await service.activity(row.folder):
            self._app.status.happened(*activity)
