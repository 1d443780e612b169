"""One store's vectors, as this process has them in memory."""

import threading
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from dossier_core.model.listing import Row
from dossier_core.model.references import FolderName
from dossier_core.search.meaning import segments
from dossier_core.search.meaning.encoder import one_thread
from dossier_core.search.meaning.installing import vectors_folder
from dossier_core.search.meaning.segments import Embedded, Segment
from dossier_core.search.meaning.weights import Floats
from dossier_core.store import files
from dossier_core.store.catalog import Snapshot
from dossier_core.store.root import Store

SUFFIX = ".npz"


def stamp_of(row: Row) -> str:
    return f"{row.revision} {row.digest}"


class Nearness(NamedTuple):
    """How near each topic's nearest entry is to one text."""

    rows: list[Row]
    similarities: Floats

    def nearest(self, limit: int) -> list[tuple[Row, float]]:
        order = np.argsort(-self.similarities, kind="stable")[:limit]
        return [(self.rows[number], float(self.similarities[number])) for number in order]


class Vectors:
    """The cache at one moment, beside the catalog at one moment."""

    def __init__(self, loaded: dict[str, Segment], snapshot: Snapshot) -> None:
        self.segments = loaded  # by file name, the oldest first
        self.snapshot = snapshot
        self.topics: dict[FolderName, Embedded] = {}
        all_folders: list[FolderName] = []
        for segment in loaded.values():
            self.topics.update(segment.topics)
            all_folders += segment.topics
        latest = {folder: number for number, folder in enumerate(all_folders)}
        self.fresh: list[Row] = []
        self.stale: list[Row] = []
        for row in snapshot.rows:
            topic = self.topics.get(row.folder)
            if topic and topic.stamp == stamp_of(row):
                self.fresh.append(row)
            else:
                self.stale.append(row)
        self._fresh_numbers = np.array([latest[row.folder] for row in self.fresh], int)

    @cached_property
    def positions(self) -> dict[FolderName, int]:
        """In `fresh`, and so in a `Nearness`."""
        return {row.folder: number for number, row in enumerate(self.fresh)}

    @cached_property
    def incomplete(self) -> list[Row]:
        return [row for row in self.fresh if not self.topics[row.folder].complete]

    @cached_property
    def entry_count(self) -> int:
        return sum(len(self.topics[row.folder].places) for row in self.fresh)

    def nearness(self, vector: Floats) -> Nearness:
        by_segment = [np.empty(0, np.float32)]
        with one_thread():
            for segment in self.segments.values():
                if segment.topics:
                    by_segment.append(np.maximum.reduceat(segment.vectors @ vector, segment.starts))
        similarities = np.concatenate(by_segment)[self._fresh_numbers]
        return Nearness(rows=self.fresh, similarities=similarities)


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
        loaded = {name: known.get(name) or segments.read(folder / name) for name in names}
        _latest[store] = Vectors(loaded, snapshot)
        return _latest[store]
