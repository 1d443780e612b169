"""Brings the vector cache up to date. One process does at a time, and nobody waits for it."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Row
from dossier_core.model.references import FolderName
from dossier_core.search.index import Progress
from dossier_core.search.meaning import rounded, segments
from dossier_core.search.meaning.encoder import Encoder
from dossier_core.search.meaning.entries import Entries, entries_of
from dossier_core.search.meaning.installing import vectors_folder
from dossier_core.search.meaning.segments import Embedded
from dossier_core.search.meaning.vectors import SUFFIX, Vectors, stamp_of, vectors_of
from dossier_core.store import files
from dossier_core.store.catalog import Snapshot
from dossier_core.store.locks import exclusive
from dossier_core.store.root import Store

_CHARACTERS_PER_SEGMENT = 30_000  # a few seconds' work, which is all that an interruption loses
_MOST_ENTRIES = 100_000  # past it, further sources are known only by their titles
_MOST_SMALL_SEGMENTS = 12
_FULL_SEGMENT = 20_000  # entries; one with fewer than half as many current ones is small
_SMALLEST_ENTRY = 20  # characters


class _Batch:
    """Topics that are embedded together. An entry that a topic had before keeps its vector."""

    def __init__(self, store: Store, before: Vectors) -> None:
        self._store = store
        self._before = before
        self._topics: list[tuple[Row, Entries]] = []
        self._known: dict[bytes, rounded.Rounded] = {}
        self._missing: dict[bytes, str] = {}
        self.characters = 0  # that need the model

    def add(self, row: Row, *, with_sources: bool) -> None:
        earlier = self._before.topics.get(row.folder)
        if earlier:
            self._known.update(zip(earlier.places["key"].tolist(), earlier.vectors, strict=True))
        found = entries_of(self._store.folder(row.folder), row, with_sources=with_sources)
        if not found.entries:
            return
        self._topics.append((row, found))
        for entry in found.entries:
            if entry.key not in self._known and entry.key not in self._missing:
                self._missing[entry.key] = entry.text
                self.characters += len(entry.text)

    def embed(self, encoder: Encoder) -> dict[FolderName, Embedded]:
        vectors = rounded.of(encoder.embed(list(self._missing.values())))
        self._known.update(zip(self._missing, vectors, strict=True))
        return {row.folder: self._embedded(row, found) for row, found in self._topics}

    def _embedded(self, row: Row, found: Entries) -> Embedded:
        file_numbers: dict[str, int] = {}
        places = []
        for entry in found.entries:
            page = entry.page
            file = file_numbers.setdefault(page.file, len(file_numbers))
            places.append(
                (entry.key, file, page.offset, page.size, page.line, entry.start, entry.end)
            )
        return Embedded(
            stamp=stamp_of(row),
            complete=found.complete,
            files=list(file_numbers),
            places=np.array(places, segments.PLACE),
            vectors=np.stack([self._known[entry.key] for entry in found.entries]),
        )


class _Writer:
    """Has the turn to write."""

    def __init__(self, store: Store, encoder: Encoder, snapshot: Snapshot) -> None:
        self._store = store
        self._encoder = encoder
        self._snapshot = snapshot
        self._folder = vectors_folder(store)
        self._lock = files.signature(self._folder / "lock")

    def vectors(self) -> Vectors:
        return vectors_of(self._store, self._snapshot)

    def keep(self, batch: _Batch) -> None:
        self._write(batch.embed(self._encoder))
        self._join_small_segments()

    def _write(self, topics: Mapping[FolderName, Embedded]) -> None:
        if files.signature(self._folder / "lock") != self._lock:
            # `redact` has cleared the cache, and these may be the vectors of what it removed.
            raise DossierError("store_busy", "The cache was cleared meanwhile. Try again.")
        if not topics:
            return
        numbers = [int(name.partition("-")[0]) for name in self.vectors().segments]
        name = f"{max(numbers, default=0) + 1:09}-{uuid.uuid4().hex}{SUFFIX}"
        segments.write(self._folder / name, topics)

    def _join_small_segments(self) -> None:
        """This also drops the vectors of earlier versions, and of topics that have gone."""
        small = self._small_segments()
        if len(small) <= _MOST_SMALL_SEGMENTS:
            return
        joined: dict[FolderName, Embedded] = {}
        for topics in small.values():
            joined.update(topics)
            if _size(joined) >= _FULL_SEGMENT:
                self._write(joined)
                joined = {}
        self._write(joined)
        for name in small:
            (self._folder / name).unlink(missing_ok=True)

    def _small_segments(self) -> dict[str, dict[FolderName, Embedded]]:
        """Each with those of its topics that no later one overrides."""
        vectors = self.vectors()
        present = {row.folder for row in self._snapshot.rows}
        small = {}
        for name, segment in vectors.segments.items():
            current = {
                folder: topic
                for folder, topic in segment.topics.items()
                if topic is vectors.topics[folder] and folder in present
            }
            if _size(current) < _FULL_SEGMENT // 2:
                small[name] = current
        return small

    def embed(self, rows: Sequence[Row], progress: Progress | None, *, with_sources: bool) -> None:
        batch = _Batch(self._store, self.vectors())
        for done, row in enumerate(rows, 1):
            # A topic whose sources have vectors already does not lose them by a save.
            batch.add(row, with_sources=with_sources or _had_sources(self.vectors(), row))
            if batch.characters < _CHARACTERS_PER_SEGMENT and done < len(rows):
                continue
            self.keep(batch)
            if progress:
                progress(done, len(rows))
            if with_sources and not _has_room(self.vectors()):
                return
            batch = _Batch(self._store, self.vectors())


def _size(topics: Mapping[FolderName, Embedded]) -> int:
    return sum(len(topic.places) for topic in topics.values())


def _had_sources(vectors: Vectors, row: Row) -> bool:
    earlier = vectors.topics.get(row.folder)
    return earlier is not None and earlier.complete and len(earlier.files) > 1


def _has_room(vectors: Vectors) -> bool:
    return vectors.entry_count < _MOST_ENTRIES


@contextmanager
def _turn(store: Store, encoder: Encoder, snapshot: Snapshot, patience: float) -> Iterator[_Writer]:
    store.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    vectors_folder(store).mkdir(mode=0o700, exist_ok=True)
    with exclusive(vectors_folder(store) / "lock", patience):
        yield _Writer(store, encoder, snapshot)


def embed_all(
    store: Store, encoder: Encoder, *, patience: float, progress: Progress | None = None
) -> None:
    """Every state first, the latest ahead of the others, and then the text of sources."""
    with _turn(store, encoder, store.catalog.snapshot(), patience) as writer:
        writer.embed(_latest_first(writer.vectors().stale), progress, with_sources=False)
        if _has_room(writer.vectors()):
            writer.embed(_latest_first(writer.vectors().incomplete), progress, with_sources=True)


def _latest_first(rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (not row.fields.live, -row.touched))


def embed_if_little(store: Store, encoder: Encoder, snapshot: Snapshot, budget: int) -> Vectors:
    """Catches up if that takes no more than `budget` characters and nobody else is at it."""
    vectors = vectors_of(store, snapshot)
    if not 0 < len(vectors.stale) * _SMALLEST_ENTRY <= budget:
        return vectors
    # A cache that cannot be written leaves the search to the words.
    with suppress(OSError, DossierError), _turn(store, encoder, snapshot, patience=0) as writer:
        for with_sources in (True, False):
            batch = _batch_within(budget, store, writer.vectors(), with_sources=with_sources)
            if batch:
                writer.keep(batch)
                break
    return vectors_of(store, snapshot)


def _batch_within(
    budget: int, store: Store, vectors: Vectors, *, with_sources: bool
) -> _Batch | None:
    batch = _Batch(store, vectors)
    for row in vectors.stale:
        batch.add(row, with_sources=with_sources or _had_sources(vectors, row))
        if batch.characters > budget:
            return None
    return batch
