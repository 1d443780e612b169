"""A round with each remote: fetch, take in, send, and go round again if someone pushed first.

Every step may be repeated and the ledger advances last, so dying anywhere loses nothing.
"""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain

from dossier_core.model.errors import DossierError, explained
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.syncing import redactions, sending, taking
from dossier_core.service.syncing.status import RemoteStatus, status_of
from dossier_core.service.syncing.visit import Visit
from dossier_core.sync import ledger, marker, paths, remotes, urls
from dossier_core.sync.clone import Clone
from dossier_core.sync.failures import SyncFailure
from dossier_core.sync.ledger import UNSENT, Ledger, Outcome, Topic
from dossier_core.sync.parcel import Outgoing
from dossier_core.sync.remotes import Remote

_PATIENCE = 300.0  # seconds to wait for another process's round
_ATTEMPTS = 8
_BACK_OFF = 0.1  # seconds at most, for each race that was lost


def sync(ctx: Context, *, wait: bool = True) -> Result[list[RemoteStatus]]:
    """A remote that cannot be reached is reported in its status, and the others go on.

    Without `wait`, it raises `store_busy` while another process is syncing.
    """
    with explained():
        if not remotes.all(ctx.store.home):
            return Result([])
        with one_at_a_time(ctx, wait=wait):
            return sync_with(ctx, remotes.all(ctx.store.home))


def found_no_news(ctx: Context) -> bool:
    """A round for a caller who knows of no change here: it fetches, and looks at no topic.

    If it answers False, a whole round is needed, which also reports any failure.
    """
    try:
        with explained(), one_at_a_time(ctx):
            return all(_has_no_news(ctx, remote) for remote in remotes.all(ctx.store.home))
    except DossierError:
        return False


def _has_no_news(ctx: Context, remote: Remote) -> bool:
    home = ctx.store.home
    outcome = ledger.last_outcome(home, remote.name)
    known = ledger.load(home, remote.name)
    if outcome.failure or known.pushing or known.behind or not known.commit:
        return False
    with Clone(remote.clone_path(home), remote.url) as clone:
        if clone.fetch() != known.commit:
            return False
    ledger.save_outcome(home, remote.name, outcome._replace(last_synced=ctx.store.now()))
    return True


@contextmanager
def one_at_a_time(ctx: Context, *, wait: bool = True) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(remotes.lock(ctx.store.home, _PATIENCE if wait else 0))
        except DossierError:
            message = "Another process is syncing this store. Try again when it has finished."
            raise DossierError("store_busy", message) from None
        yield


def sync_with(ctx: Context, chosen: Sequence[Remote]) -> Result[list[RemoteStatus]]:
    """The caller is within `one_at_a_time`."""
    _ = ctx.store.config  # refuses a store that a newer Dossier has upgraded
    notices: list[Notice] = []
    statuses = [_round(ctx, remote, notices) for remote in chosen]
    # What came by a later remote goes on to the earlier ones.
    for position, first in enumerate(statuses):
        if first.reached and any(later.received for later in statuses[position + 1 :]):
            again = _round(ctx, chosen[position], notices)
            statuses[position] = again._replace(
                sent=first.sent + again.sent, received=first.received + again.received
            )
    for status in statuses:
        notices += [Notice("not_synced", trouble) for trouble in status.troubles]
    return Result(statuses, list(dict.fromkeys(notices)))


def _round(ctx: Context, remote: Remote, notices: list[Notice]) -> RemoteStatus:
    home = ctx.store.home
    clone = Clone(remote.clone_path(home), remote.url)
    visit = Visit(ctx=ctx, remote=remote, clone=clone, ledger=ledger.load(home, remote.name))
    waiting = None
    try:
        with explained(), clone:
            _exchange_until_pushed(visit)
    except DossierError as error:
        cause = error.cause if isinstance(error, SyncFailure) else error.code
        outcome = ledger.last_outcome(home, remote.name)._replace(
            failure=error.message, cause=cause
        )
    else:
        troubles = chain(visit.troubles.values(), *visit.ledger.held_back.values())
        outcome = Outcome(last_synced=ctx.store.now(), troubles=tuple(troubles))
        if not visit.troubles:
            waiting = 0
    ledger.save_outcome(home, remote.name, outcome)
    notices += visit.notices
    status = status_of(ctx, remote, waiting=waiting)
    return status._replace(sent=len(visit.sent), received=len(visit.received))


def _exchange_until_pushed(visit: Visit) -> None:
    for lost in range(_ATTEMPTS):
        time.sleep(random.uniform(0, _BACK_OFF * lost))
        if _exchange(visit):
            return
    url = urls.shown(visit.remote.url)
    raise DossierError("store_busy", f"Others kept writing to {url}. Your changes go next time.")


def _exchange(visit: Visit) -> bool:
    visit.troubles.clear()
    visit.tip = visit.clone.fetch() or ""
    also = _claim(visit)
    _find_our_place(visit, is_empty=bool(also))
    if not redactions.settle(visit):
        return False
    holdings = taking.take_in(visit)
    return sending.send(visit, holdings, also)


def _claim(visit: Visit) -> Outgoing:
    """The marker, if the remote is empty. Raises if it is not what we connected to."""
    found = None
    if visit.tip:
        found = marker.read(visit.clone, visit.tip)
    if found is None:
        return {paths.MARKER: marker.content_for(visit.remote)}
    marker.require_kind(found, visit.remote)
    return {}


def _find_our_place(visit: Visit, *, is_empty: bool) -> None:
    known = visit.ledger
    if known.pushing and _is_in_history(visit, known.pushing):
        known.commit = known.pushing
    known.pushing = ""
    bases = {known.commit, *known.behind.values()} - {""}
    if all(not is_empty and _is_in_history(visit, base) for base in bases):
        return
    # Nothing that it lacks now is taken to have been removed.
    topics = {key: Topic(topic.folder, UNSENT) for key, topic in known.topics.items()}
    visit.ledger = Ledger(topics=topics)
    what = "emptied" if is_empty else "rewritten"
    message = (
        f"{urls.shown(visit.remote.url)} was {what}. Nothing here is lost: "
        "this store joins it again, and sends what it lacks."
    )
    visit.notices.append(Notice("sync_rejoined", message))


def _is_in_history(visit: Visit, commit: str) -> bool:
    return bool(visit.tip) and visit.clone.descends(visit.tip, commit)
