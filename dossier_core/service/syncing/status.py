"""How sync stands with each remote. It uses no network and waits for no round."""

from datetime import datetime
from typing import NamedTuple

from dossier_core.model.errors import explained
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.sync import ledger, remotes, urls
from dossier_core.sync.remotes import Remote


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
    # A store with no remote never needs these.
    from dossier_core.service.syncing import holdings, personal

    known = ledger.load(ctx.store.home, remote.name)
    waiting = len(holdings.changed(ctx, holdings.survey(ctx, remote, known), known))
    if not remote.is_team and personal.signature(ctx.store.home) != known.personal:
        waiting += 1
    return waiting
