"""How sync stands with each remote. It uses no network and waits for no round."""

import threading
from contextlib import closing
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model.errors import explained
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.sync import ledger, remotes, urls
from dossier_core.sync.remotes import Remote

if TYPE_CHECKING:
    from dossier_core.service.syncing.waiting import Backlog


class RemoteStatus(NamedTuple):
    name: str
    url: str  # without any password
    team: bool
    last_synced: datetime | None
    waiting: int  # topics with changes that have not gone; all that is personal counts as one
    problem: str  # why the last round stopped
    reached: bool  # whether the last round ran to its end
    cause: str = ""  # of the problem: a `SyncFailure`'s cause, or an error's code
    troubles: tuple[str, ...] = ()  # what the last round had to leave out
    sent: int = 0  # by the round that answered this, counted as `waiting` is
    received: int = 0


def status(ctx: Context) -> Result[list[RemoteStatus]]:
    with explained():
        return Result([status_of(ctx, remote) for remote in remotes.all(ctx.store.home)])


def status_of(ctx: Context, remote: Remote, *, waiting: int | None = None) -> RemoteStatus:
    outcome = ledger.last_outcome(ctx.store.home, remote.name)
    if waiting is None:
        waiting = _waiting(ctx, remote)
    return RemoteStatus(
        name=remote.name,
        url=urls.shown(remote.url),
        team=remote.is_team,
        last_synced=outcome.last_synced,
        waiting=waiting,
        problem=outcome.failure,
        reached=not outcome.failure,
        cause=outcome.cause,
        troubles=outcome.troubles,
    )


def _waiting(ctx: Context, remote: Remote) -> int:
    with closing(_backlog(ctx, remote)) as backlog:
        return backlog.waiting()


def _backlog(ctx: Context, remote: Remote) -> "Backlog":
    from dossier_core.service.syncing.waiting import Backlog  # only a connected store loads it

    return Backlog(ctx, remote)


class Follower:
    """`status` for a process that keeps asking, at a cost that follows what has changed."""

    def __init__(self) -> None:
        self._backlogs: dict[Remote, Backlog] = {}
        self._asking = threading.Lock()

    def statuses(self, ctx: Context) -> list[RemoteStatus]:
        with self._asking:
            connected = remotes.all(ctx.store.home)
            for gone in self._backlogs.keys() - connected:
                self._backlogs.pop(gone).close()
            for new in connected - self._backlogs.keys():
                self._backlogs[new] = _backlog(ctx, new)
            return [
                status_of(ctx, remote, waiting=self._backlogs[remote].waiting())
                for remote in connected
            ]
