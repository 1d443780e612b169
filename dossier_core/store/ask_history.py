"""Stored asks, with the days that a hand edit left unwritten worked out from the files."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path

from dossier_core.model.ask import CLOSED, RAISED, Ask
from dossier_core.model.asks import asks_in
from dossier_core.model.dates import local_day
from dossier_core.model.errors import DossierError
from dossier_core.model.ids import derived_id
from dossier_core.store import cache
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.history import Timeline

_MOST_VERSIONS = 50  # an ask that has stood longer than this gets the day of the oldest
_NO_LIMIT = datetime.max.replace(tzinfo=UTC)


def dated_asks(folder: Folder, current: Document) -> tuple[Ask, ...]:
    asks = asks_in(current.body, home=current.id, near=local_day(current.last_touched_at))
    undated = {ask.id: ask.state for ask in asks if _lacks_its_day(ask)}
    if not undated:
        return asks
    since = dict.fromkeys(undated, local_day(current.modified).isoformat())
    with suppress(DossierError, OSError):  # without a history, the file's own day is the best known
        for day, version in islice(_newest_first(folder, current), _MOST_VERSIONS):
            then = {ask.id: ask.state for ask in asks_in(version.body, home=current.id)}
            undated = {key: state for key, state in undated.items() if then.get(key) == state}
            if not undated:
                break
            since.update(dict.fromkeys(undated, day))
    return tuple(_with_day(ask, since.get(ask.id, "")) for ask in asks)


@lru_cache(maxsize=4096)
def page_asks(path: Path, name: str, body: str, cache_folder: Path) -> tuple[Ask, ...]:
    """A page has no history, so the cache keeps its file's day from when each was first seen so."""
    saved = local_day(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    asks = asks_in(body, home=name, near=saved)
    memo = cache_folder / derived_id("ask-days", name)
    known = cache.load(memo) or {}
    undated = [(ask.id, ask.state) for ask in asks if _lacks_its_day(ask)]
    since = {key: known.get(key, saved.isoformat()) for key in undated}
    if since != known:
        cache.save(memo, since)
    return tuple(_with_day(ask, since.get((ask.id, ask.state), "")) for ask in asks)


def _lacks_its_day(ask: Ask) -> bool:
    if ask.state in CLOSED:
        return not ask.closed
    return ask.state == RAISED and not ask.raised


def _with_day(ask: Ask, day: str) -> Ask:
    if not day:
        return ask
    if ask.state in CLOSED:
        return ask._replace(closed=day)
    return ask._replace(raised=day)


def _newest_first(folder: Folder, current: Document) -> Iterator[tuple[str, Document]]:
    timeline = Timeline(folder, current, now=_NO_LIMIT)
    for entry in reversed(timeline.revisions()):
        version = timeline.version(entry.after_revision)
        if version:
            yield local_day(entry.ts).isoformat(), version
