"""One store's vectors, as this process has them in memory."""

import threading
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from dossier_core.model.listing import Row
from dossier_core.model.references import FolderName
from dossier_core.search.meaning import rounded, segments
from dossier_core.search.meaning.installing import vectors_folder
from dossier_core.search.meaning.segments import Embedded, Segment
from dossier_core.search.meaning.weights import Floats
from dossier_core.store import files
from dossier_core.store.catalog import Snapshot
from dossier_core.store.root import Store

SUFFIX = ".npz"
_SHORTLIST = 6_000  # entries that are compared in full; about 3 ms
_MOST_MAPPED = 64  # files; each holds a descriptor, and a Mac gives a process 256


def stamp_of(row: Row) -> str:
    return f"{row.revision} {row.digest}"


class Vectors:
    """The cache at one moment, beside the catalog at one moment."""

    def __init__(self, loaded: dict[str, Segment], snapshot: Snapshot) -> None:
        self.segments = loaded  # by file name, the oldest first
        self.snapshot = snapshot
        self.topics: dict[FolderName, Embedded] = {}
        for segment in loaded.values():
            self.topics.update(segment.topics)
        self.fresh: list[Row] = []
        self.stale: list[Row] = []
        for row in snapshot.rows:
            topic = self.topics.get(row.folder)
            if topic and topic.stamp == stamp_of(row):
                self.fresh.append(row)
            else:
                self.stale.append(row)

    @cached_property
    def fresh_rows(self) -> dict[FolderName, Row]:
        return {row.folder: row for row in self.fresh}

    @cached_property
    def incomplete(self) -> list[Row]:
        return [row for row in self.fresh if not self.topics[row.folder].complete]

    @cached_property
    def entry_count(self) -> int:
        return sum(len(self.topics[row.folder].places) for row in self.fresh)

    def similarities(self, folder: FolderName, to: Floats) -> Floats:
        """Of each of a topic's entries."""
        return rounded.similarities(self.topics[folder].vectors, to)

    def nearest(self, to: Floats, limit: int) -> list[tuple[Row, float]]:
        """Fresh topics, each with the similarity of its nearest entry, the nearest first."""
        if not self.fresh:
            return []
        similarities = []
        owners = []
        for name, is_listed in self._shortlist(to).items():
            chosen = np.flatnonzero(is_listed)
            vectors = self.segments[name].vectors.take(chosen, axis=0)
            similarities.append(rounded.similarities(vectors, to))
            owners.append(self._owners[name][chosen])
        best = np.full(len(self.fresh), -np.inf, np.float32)
        np.maximum.at(best, np.concatenate(owners), np.concatenate(similarities))
        order = np.argsort(-best, kind="stable")[:limit]
        listed = order[np.isfinite(best[order])]
        return [(self.fresh[number], float(best[number])) for number in listed]

    def _shortlist(self, to: Floats) -> dict[str, NDArray[np.bool_]]:
        """For each segment, which of its entries are current and may be among the nearest."""
        current = {name: owners >= 0 for name, owners in self._owners.items()}
        if self.entry_count <= _SHORTLIST:
            return current
        signs = rounded.signs(to[None])
        differing = {
            name: rounded.differing_signs(segment.signs, signs)
            for name, segment in self.segments.items()
        }
        of_current = np.concatenate([differing[name][current[name]] for name in current])
        most = np.searchsorted(np.bincount(of_current).cumsum(), _SHORTLIST)
        return {name: current[name] & (differing[name] <= int(most)) for name in current}

    @cached_property
    def _owners(self) -> dict[str, NDArray[np.int32]]:
        """For each segment, its entries' topics as positions in `fresh`, or -1 if outdated."""
        positions = {row.folder: number for number, row in enumerate(self.fresh)}
        owners = {}
        for name, segment in self.segments.items():
            numbers = np.full(len(segment.topics), -1, np.int32)
            for number, (folder, topic) in enumerate(segment.topics.items()):
                if topic is self.topics[folder]:
                    numbers[number] = positions.get(folder, -1)
            owners[name] = numbers.repeat(segment.sizes)
        return owners


_latest: WeakKeyDictionary[Store, Vectors] = WeakKeyDictionary()
_reading = threading.Lock()


def vectors_of(store: Store, snapshot: Snapshot) -> Vectors:
    """Reads only the files that are new since the last time."""
    folder = vectors_folder(store)
    with _reading:
        names = [name for name in files.names_in(folder) if name.endswith(SUFFIX)]
        before = _latest.get(store)
        known = before.segments if before else {}
        if before and before.snapshot is snapshot and list(known) == names:
            return before
        loaded = {
            name: known.get(name) or segments.read(folder / name, may_map=number < _MOST_MAPPED)
            for number, name in enumerate(names)
        }
        _latest[store] = Vectors(loaded, snapshot)
        return _latest[store]
