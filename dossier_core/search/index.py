"""The tantivy index, brought up to date before each search. Saves never wait for it."""

import json
import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeAlias
from weakref import WeakKeyDictionary, proxy

import tantivy

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change
from dossier_core.search import analysis
from dossier_core.search.pages import DEEP, STATE, Page, pages_of
from dossier_core.store import cache, files
from dossier_core.store.locks import exclusive
from dossier_core.store.root import Store

Progress: TypeAlias = Callable[[int, int], object]  # folders done, of how many
_Signatures: TypeAlias = dict[str, files.Signature | None]
_HEAP = 40_000_000
_BATCH = 2000  # folders per commit, so that an interrupted first build keeps most of its work
# tantivy merges once there are eight segments, and takes the large ones along: seconds, for this many folders.
_SEGMENTS_MERGED, _SLOW_TO_MERGE = 8, 500
_PATIENCE = 900  # for another process's build


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("text", "title"):
        builder.add_text_field(name, tokenizer_name="dossier")
    for name in ("folder", "file", "depth"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("page", stored=True)
    return builder.build()


SCHEMA = _schema()


class SearchIndex:
    """Beside the index lies a manifest: the signature of each file that it covers, and of each of its own files."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.cache / "search-1"
        self._manifest_path = store.cache / "search-1.manifest"
        self._lock = threading.Lock()
        self._index: tantivy.Index | None = None
        self._covered: dict[str, _Signatures] = {}
        self._own: _Signatures = {}
        self._suspects: set[str] | None = (
            None  # folders that may have changed; None until the first sweep
        )
        self._merger: threading.Thread | None = None
        self.stopping = False
        store.catalog.subscribe(self._changed)

    def _changed(self, changes: Sequence[Change]) -> None:
        if self._suspects is not None:
            self._suspects.update(change.folder for change in changes)

    def recheck(self, folders: Iterable[str]) -> None:
        """Look for changes that no event reports, such as a file dropped in an unwatched `artifacts/`."""
        if self._suspects is not None:
            self._suspects.update(
                [name for name in folders if self._on_disk(name) != self._covered.get(name, {})]
            )

    def _on_disk(self, name: str) -> _Signatures:
        base = f"{self._store.home}/{name}/"
        with suppress(OSError):
            if state := files.signature(base + STATE):
                sources = (f"artifacts/{entry}" for entry in files.names_in(base + "artifacts"))
                return {STATE: state, **{file: files.signature(base + file) for file in sources}}
        return {}

    @contextmanager
    def searcher(self, progress: Progress | None = None) -> Iterator[tantivy.Searcher]:
        """A searcher that has seen every change so far."""
        with self._lock:
            catalog = self._store.catalog
            if self._suspects is None or not catalog.trusts_events:
                self._suspects = set()
                names = {*catalog.candidates(), *self._covered}
            else:
                catalog.catch_up()
                names = {self._suspects.pop() for _ in range(len(self._suspects))}
            try:
                merging = self._merger and self._merger.is_alive()  # and so its files are in motion
                if not (self._index if merging else self._intact()) or self._stale(names):
                    if self._merger:
                        self._merger.join()
                    self._store.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
                    with ExitStack() as turn:
                        turn.enter_context(exclusive(self._store.cache / "search.lock", _PATIENCE))
                        self._update(names, progress, turn)
            except BaseException:
                self._suspects = None
                raise
            assert self._index
            searcher = self._index.searcher()
        yield searcher

    def discard(self) -> None:
        """Have the next search build the index again."""
        if self._merger:
            self._merger.join()
        self._manifest_path.unlink(missing_ok=True)
        self._index = None

    def _intact(self) -> bool:
        """Whether the index's files are as they were left. Reading one that was cut short would kill the process."""
        return bool(self._index) and all(
            files.signature(f"{self._path}/{n}") == sig for n, sig in self._own.items()
        )

    def _stale(self, names: Iterable[str]) -> dict[str, _Signatures]:
        return {
            name: found
            for name in names
            if (found := self._on_disk(name)) != self._covered.get(name, {})
        }

    def _update(self, names: set[str], progress: Progress | None, turn: ExitStack) -> None:
        if not self._intact():
            before = self._covered
            self._open()
            names |= {
                name
                for name in {*before, *self._covered}
                if before.get(name) != self._covered.get(name)
            }
        stale = list(self._stale(names).items())
        for start in range(0, len(stale), _BATCH):
            assert self._index
            index, batch = self._index, stale[start : start + _BATCH]
            writer = index.writer(_HEAP, 1)
            try:
                for done, (name, found) in enumerate(batch, start):
                    if progress and done % 20 == 0:
                        progress(done, len(stale))
                    self._reindex(writer, name, found)
                writer.commit()
                index.reload()
            except BaseException:
                writer.wait_merging_threads()
                raise
            self._covered = {n: sigs for n, sigs in (self._covered | dict(batch)).items() if sigs}
            slow = (
                len(self._covered) >= _SLOW_TO_MERGE
                and index.searcher().num_segments >= _SEGMENTS_MERGED
            )
            if slow and start + _BATCH >= len(stale):
                self._merger = threading.Thread(
                    target=self._finish_later, args=(index, writer, turn.pop_all())
                )
                self._merger.start()
            else:
                self._finish(index, writer)

    def _finish(self, index: tantivy.Index, writer: tantivy.IndexWriter) -> None:
        writer.wait_merging_threads()  # also lets go of tantivy's own lock
        index.reload()
        self._seal()

    def _finish_later(
        self, index: tantivy.Index, writer: tantivy.IndexWriter, turn: ExitStack
    ) -> None:
        """The search that set a merge off does not wait for it. If it fails, the files no longer fit the manifest."""
        with turn, suppress(OSError, ValueError):
            self._finish(index, writer)

    def _open(self) -> None:
        self._index = None
        self._covered, self._own = cache.load(self._manifest_path) or ({}, {})
        if fresh := not self._own or any(
            files.signature(self._path / n) != sig for n, sig in self._own.items()
        ):
            shutil.rmtree(self._path, ignore_errors=True)
            self._path.mkdir(mode=0o700)
            self._covered = {}
        index = tantivy.Index(SCHEMA, str(self._path))
        index.register_tokenizer("dossier", analysis.analyzer())
        index.config_reader("manual")
        self._index = index
        if fresh:
            self._seal()

    def _seal(self) -> None:
        self._own = {
            name: files.signature(self._path / name) for name in files.names_in(self._path)
        }
        cache.save(self._manifest_path, (self._covered, self._own))

    def _reindex(self, writer: tantivy.IndexWriter, name: str, found: _Signatures) -> None:
        known, folder = self._covered.get(name, {}), self._store.folder(name)
        for file in {*known, *found}:
            if known.get(file) == found.get(file):
                continue
            key = os.fsencode(f"{name}/{file}").decode(errors="replace")
            if file in known:
                writer.delete_documents_by_term("file", key)
            with suppress(
                OSError, DossierError
            ):  # listings, recall and doctor name what cannot be read
                for page, text in pages_of(folder, file) if file in found else ():
                    if self.stopping:
                        raise Stopped
                    writer.add_document(_document(page, text, key))


class Stopped(Exception):
    """The process is closing in the middle of a build."""


def _document(page: Page, text: str, key: str) -> tantivy.Document:
    document = tantivy.Document()
    if page.offset >= DEEP:
        text = " ".join(set(text.split()))
        document.add_text("depth", "deep")
    document.add_text("text", analysis.prepared(f"{page.fields}\n{text}"))
    if page.fields:
        document.add_text("title", analysis.prepared(page.title))
    document.add_text("folder", page.folder.encode(errors="replace").decode())
    document.add_text("file", key)
    document.add_bytes("page", json.dumps(page).encode())
    return document


_indexes: WeakKeyDictionary[Store, SearchIndex] = WeakKeyDictionary()
_creating = threading.Lock()


def index_of(store: Store) -> SearchIndex:
    with _creating:
        if store not in _indexes:
            _indexes[store] = SearchIndex(proxy(store))
        return _indexes[store]
