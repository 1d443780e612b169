"""The little that the session-start hook and `show` need of every topic, without the catalog.

It is kept with a stamp of each `dossier.md`, so it is as current as a sweep. A write leaves an
amendment, which stands in for its topic's part. Any other change makes the tally void.

A hook has no time to import `typing` or `pathlib`, so the records here are plain.
"""

from __future__ import annotations

import os
from contextlib import suppress

from dossier_core.store import cache
from dossier_core.store.home import candidates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dossier_core.model.listing import Row

NAMES = 6
_FIRST = 40  # more than are named, since amendments may move some down the list
_MOST_AMENDMENTS = 200
_NO_FILE = 0
_TALLY = ".run/glance"
_AMENDMENTS = ".run/glance-amendments"
_FORMAT = 2


class Tally:
    def __init__(self) -> None:
        self.stamps: dict[str, int] = {}  # of every candidate folder
        self.live: set[str] = set()
        self.closed: set[str] = set()
        self.unreadable: set[str] = set()
        # The head of the list of live topics: each one's `stored_order`, folder and name.
        self.first: list[tuple[tuple[object, ...], str, str]] = []
        self.has_links = False  # whether any topic has a wikilink

    @property
    def top_names(self) -> list[str]:
        return [name for _order, _folder, name in self.first[:NAMES]]

    def count_in(self, rows: Iterable[Row]) -> None:
        """All of the store's, by stored priority."""
        for row in rows:
            if row.fields.live:
                self.live.add(row.folder)
                if len(self.first) < _FIRST:
                    self.first.append((row.stored_order(), row.folder, row.fields.name))
            else:
                self.closed.add(row.folder)
            if row.links:
                self.has_links = True

    def amend(self, folder: str, amendment: _Amendment) -> None:
        for group in (self.live, self.closed, self.unreadable):
            group.discard(folder)
        self.first = [entry for entry in self.first if entry[1] != folder]
        self.has_links |= amendment.has_links
        if not amendment.live:
            self.closed.add(folder)
            return
        entry = (amendment.order, folder, amendment.name)
        has_every_other = len(self.first) == len(self.live)
        # Past the end of `first`, its place among the rest is unknown.
        if has_every_other or (self.first and entry < self.first[-1]):
            self.first = sorted([*self.first, entry])
        self.live.add(folder)


class _Amendment:
    """A topic as a write left it."""

    def __init__(
        self, *, stamp: int, live: bool, order: tuple[object, ...], name: str, has_links: bool
    ) -> None:
        self.stamp = stamp
        self.live = live
        self.order = order
        self.name = name
        self.has_links = has_links


def stamp_of(signature: tuple[int, int, int, int] | None) -> int:
    if not signature:
        return _NO_FILE
    return hash(signature)  # of numbers, it is the same in every process


def _kept(home: str) -> Tally | None:
    kept = cache.load(f"{home}/{_TALLY}")
    if not kept or kept[0] != _FORMAT:
        return None
    tally = Tally()
    vars(tally).update(kept[1])
    return tally


def _amendments(home: str) -> dict[str, _Amendment]:
    kept = cache.load(f"{home}/{_AMENDMENTS}") or {}
    return {folder: _Amendment(**values) for folder, values in kept.items()}


def as_last_seen(home: str) -> Tally | None:
    """With Dossier's own writes since, but without looking for hand edits."""
    tally = _kept(home)
    if tally:
        for folder, amendment in _amendments(home).items():
            tally.amend(folder, amendment)
    return tally


def current(home: str) -> Tally | None:
    """None if only the catalog can tell."""
    tally = _kept(home)
    if not tally:
        return None
    try:
        stamps = _stamps_now(home)
    except OSError:
        return None  # the catalog will name the cause
    if stamps == tally.stamps:
        return tally
    return _amended(tally, stamps, home)


def _stamps_now(home: str) -> dict[str, int]:
    stamps = {}
    descriptor = os.open(home, os.O_RDONLY)
    try:
        for folder in candidates(home):
            # `files.signature` and `stamp_of` in place: this loop is a third of the hook's time.
            try:
                info = os.stat(folder + "/dossier.md", dir_fd=descriptor)
            except (FileNotFoundError, NotADirectoryError):
                stamps[folder] = _NO_FILE
                continue
            stamps[folder] = hash((info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns))
    finally:
        os.close(descriptor)
    return stamps


def _amended(tally: Tally, stamps: dict[str, int], home: str) -> Tally | None:
    if not tally.stamps.keys() <= stamps.keys():
        return None
    amendments = _amendments(home)
    for folder, stamp in stamps.items() - tally.stamps.items():
        amendment = amendments.get(folder)
        if not amendment or amendment.stamp != stamp:
            return None
        tally.amend(folder, amendment)
    if len(tally.first) < min(NAMES, len(tally.live)):
        return None
    return tally


def keep(home: str, tally: Tally) -> None:
    if not os.path.isdir(f"{home}/.run"):
        return  # a read must leave nothing in a folder that is no store
    _remove(f"{home}/{_AMENDMENTS}")
    cache.save(f"{home}/{_TALLY}", (_FORMAT, vars(tally)))


def is_kept(home: str) -> bool:
    return os.path.exists(f"{home}/{_TALLY}")


def note_written(home: str, row: Row, stamp: int) -> None:
    """It takes no lock: an amendment that is lost to another writer only makes the tally void."""
    amendments = cache.load(f"{home}/{_AMENDMENTS}") or {}
    if len(amendments) >= _MOST_AMENDMENTS:
        discard(home)
        return
    amendment = _Amendment(
        stamp=stamp,
        live=row.fields.live,
        order=row.stored_order(),
        name=row.fields.name,
        has_links=bool(row.links),
    )
    amendments[row.folder] = vars(amendment)
    cache.save(f"{home}/{_AMENDMENTS}", amendments)


def note_links(home: str) -> None:
    """A sweep has found some, which may be the store's first and typed by hand."""
    tally = as_last_seen(home)
    if tally and not tally.has_links:
        discard(home)


def discard(home: str) -> None:
    _remove(f"{home}/{_TALLY}")
    _remove(f"{home}/{_AMENDMENTS}")


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
