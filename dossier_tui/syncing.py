"""Sync in the app: keeps rounds going, shows how they go, and passes on what needs the person."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.service.context import Context
from dossier_core.service.syncing import notices
from dossier_core.service.syncing.background import Background
from dossier_core.sync import remotes, schedule
from dossier_tui import sync_wording
from dossier_tui.keys import hint_key
from dossier_tui.window import Window

if TYPE_CHECKING:
    from dossier_core.service.syncing.status import Follower, RemoteStatus

_GLANCE_SECONDS = 0.5
_REREAD_SECONDS = 20  # for "2 min ago", and for what a command did
_MOST_TOLD = 3


class _Signs(NamedTuple):
    """Cheap to read, and different whenever the status may be."""

    connected: Sequence[remotes.Remote]
    schedule: schedule.Schedule
    writes: str
    period: int


def _signs(ctx: Context) -> _Signs | None:
    connected = remotes.all(ctx.store.home)
    if not connected:
        return None
    return _Signs(
        connected=connected,
        schedule=schedule.read(ctx.store),
        writes=schedule.mark_of_writes(ctx.store),
        period=int(time.monotonic() // _REREAD_SECONDS),
    )


class Syncing:
    def __init__(self, app: Window, on_change: Callable[[], None]) -> None:
        self._app = app
        self._on_change = on_change
        self._background = Background(app.service.context.store)
        self._task: asyncio.Task[None] | None = None
        self._seen: _Signs | None = None
        self._told: set[str] = set()  # of the problems that still hold
        self._hurrying = False
        self._follower: Follower | None = None
        self.remotes: Sequence[RemoteStatus] = ()

    def start(self, *, rounds: bool) -> None:
        """Without `rounds` it shows the status, and syncs only when asked."""
        if rounds:
            self._background.start()
        self._task = asyncio.create_task(self._app.guarded(self._follow()))

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
        if self._app.status.sample:
            await asyncio.to_thread(self._background.abandon)
        else:
            await asyncio.to_thread(self._background.stop)

    async def sync_now(self) -> None:
        app = self._app
        if not self.remotes:
            app.tell(sync_wording.NOT_CONNECTED)
            return
        app.report("Syncing…")
        if self._hurrying:
            return
        self._hurrying = True
        try:
            errand = await asyncio.to_thread(self._background.start_round)
            while errand.returncode is None:  # a thread that waited would hold up quitting
                await asyncio.sleep(0.05)
        finally:
            self._hurrying = False
        await self._reread()
        problems = [remote.problem for remote in self.remotes if remote.problem]
        for problem in problems:
            app.tell(problem, "warning")
        if problems or errand.returncode or app.status.sync.needs_person:
            app.report("Not everything was synced")
        else:
            app.report("Synced")

    async def _follow(self) -> None:
        while True:
            with suppress(DossierError):  # the page of sync names the cause
                signs = await self._app.service.run(_signs)
                if signs != self._seen:
                    self._seen = signs
                    await self._reread()
            await asyncio.sleep(_GLANCE_SECONDS)

    def _statuses(self, ctx: Context) -> Sequence["RemoteStatus"]:
        from dossier_core.service.syncing.status import Follower  # only a connected store loads it

        self._follower = self._follower or Follower()
        return self._follower.statuses(ctx)

    async def _reread(self) -> None:
        app = self._app
        self.remotes = await app.service.run(self._statuses)
        now = app.service.context.store.now()
        app.status.sync = sync_wording.summary(self.remotes, now)
        app.show_status()
        self._tell_new_problems()
        if not app.hide_private:  # they keep until the screen is the person's own again
            self._tell(await app.service.run(notices.take_untold))
        self._on_change()

    def _tell_new_problems(self) -> None:
        problems = {each.problem for each in self.remotes if not sync_wording.is_offline(each)}
        problems.discard("")
        self._tell(sorted(problems - self._told))
        self._told = problems

    def _tell(self, texts: Sequence[str]) -> None:
        for text in texts[:_MOST_TOLD]:
            self._app.tell(text, "warning")
        untold = len(texts) - _MOST_TOLD
        if untold > 0:
            key = hint_key("palette", "ctrl+p")
            self._app.tell(f"The sync status, under {key}, has {untold} more.", "warning")
