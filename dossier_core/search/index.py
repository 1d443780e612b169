"""The tantivy index, brought up to date before each search. Saves never wait for it."""

import json
import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeAlias
from weakref import WeakKeyDictionary, proxy

import tantivy

from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change
from dossier_core.model.references import FolderName
from dossier_core.search import analysis, languages
from dossier_core.search.pages import DEEP, STATE, Page, pages_of
from dossier_core.search.segment_merge import SEGMENTS_MERGED, SegmentMerge
from dossier_core.store import cache, files
from dossier_core.store.locks import exclusive
from dossier_core.store.root import Store

Progress: TypeAlias = Callable[[int, int], object]  # folders done, of how many
_Signatures: TypeAlias = dict[str, files.Signature | None]  # by file
_VERSION = 2  # goes up when the same files would give other terms or pages
_WRITER_HEAP = 40_000_000
_BATCH = 2000  # folders per commit, so that an interrupted first build keeps most of its work
PROGRESS_STEP = 20  # folders between two reports
_SLOW_TO_MERGE = 500  # from this many folders, a merge of the segments takes seconds
_PATIENCE = 900  # seconds, for another process's build


class Stopped(Exception):
    """The process is closing in the middle of a build."""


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
    """One store's index, and the manifest beside it.

    The manifest has the signature of each file that the index covers, and of each of its own files,
    and the language that it was built for.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.cache / f"search-{_VERSION}"
        self._manifest_path = store.cache / f"search-{_VERSION}.manifest"
        self._lock = threading.Lock()
        self._index: tantivy.Index | None = None
        self._covered: dict[FolderName, _Signatures] = {}
        self._own_files: _Signatures = {}
        # Folders that may have changed. None until the first sweep of them all.
        self._suspects: set[FolderName] | None = None
        self._merger: SegmentMerge | None = None
        self.stopping = False
        self.language = languages.ENGLISH
        store.catalog.subscribe(self._changed)

    @contextmanager
    def searcher(self, progress: Progress | None = None) -> Iterator[tantivy.Searcher]:
        """A searcher that has seen every change so far."""
        with self._lock:
            self._follow_language()
            suspects = self._take_suspects()
            try:
                if not self._is_usable() or self._stale(suspects):
                    self._update(suspects, progress)
            except BaseException:
                self._suspects = None
                raise
            assert self._index
            searcher = self._index.searcher()
        yield searcher

    def recheck(self, folders: Iterable[FolderName]) -> None:
        """Look for changes that no event reports, such as a file in an unwatched `artifacts/`."""
        if self._suspects is not None:
            self._suspects.update(self._stale(folders))

    def discard(self) -> None:
        """Have the next search build the index again."""
        self._wait_for_merge()
        self._manifest_path.unlink(missing_ok=True)
        self._index = None

    # Finding out what has changed

    def _follow_language(self) -> None:
        language = languages.named(self._store.config.language) or languages.ENGLISH
        if language != self.language:
            self._wait_for_merge()
            self.language = language
            self._index = None
            self._suspects = None

    def _changed(self, changes: Sequence[Change]) -> None:
        if self._suspects is not None:
            self._suspects.update(change.folder for change in changes)

    def _take_suspects(self) -> set[FolderName]:
        catalog = self._store.catalog
        if self._suspects is None or not catalog.trusts_events:
            self._suspects = set()
            return {*catalog.candidates(), *self._covered}
        catalog.catch_up()
        # One at a time, since another thread may be adding to them.
        return {self._suspects.pop() for _ in range(len(self._suspects))}

    def _stale(self, names: Iterable[FolderName]) -> dict[FolderName, _Signatures]:
        """The folders that are not as they were indexed, each with its files as they are now."""
        stale = {}
        for name in names:
            on_disk = self._on_disk(name)
            if on_disk != self._covered.get(name, {}):
                stale[name] = on_disk
        return stale

    def _on_disk(self, name: FolderName) -> _Signatures:
        base = f"{self._store.home}/{name}/"
        try:
            state = files.signature(base + STATE)
            if not state:
                return {}
            signatures: _Signatures = {STATE: state}
            for entry in files.names_in(base + "artifacts"):
                file = f"artifacts/{entry}"
                signatures[file] = files.signature(base + file)
        except OSError:
            return {}
        return signatures

    # The index's own files

    def _is_usable(self) -> bool:
        if self._merger and self._merger.is_alive():
            return self._index is not None  # its files are in motion, and cannot be checked
        return self._is_open_and_intact()

    def _is_open_and_intact(self) -> bool:
        return self._index is not None and self._files_fit_manifest()

    def _files_fit_manifest(self) -> bool:
        """Reading a file of the index that was cut short would kill the process."""
        return all(
            files.signature(f"{self._path}/{name}") == signature
            for name, signature in self._own_files.items()
        )

    def _reopen(self) -> set[FolderName]:
        """Open the index on disk, or an empty one. Answers the folders that it has differently."""
        before = self._covered
        self._index = None
        self._covered, self._own_files, language = cache.load(self._manifest_path) or ({}, {}, "")
        start_over = language != self.language or not self._files_fit_manifest()
        if start_over:
            self._remove_every_version()
            self._path.mkdir(mode=0o700)
            self._covered = {}
        index = tantivy.Index(SCHEMA, str(self._path))
        index.register_tokenizer("dossier", analysis.index_analyzer(self.language))
        index.config_reader("manual")
        self._index = index
        if start_over:
            self._save_manifest()
        names = before.keys() | self._covered.keys()
        return {name for name in names if before.get(name) != self._covered.get(name)}

    def _remove_every_version(self) -> None:
        for version in range(1, _VERSION + 1):
            shutil.rmtree(self._store.cache / f"search-{version}", ignore_errors=True)
            (self._store.cache / f"search-{version}.manifest").unlink(missing_ok=True)

    def _save_manifest(self) -> None:
        names = files.names_in(self._path)
        self._own_files = {name: files.signature(self._path / name) for name in names}
        cache.save(self._manifest_path, (self._covered, self._own_files, self.language))

    # Writing

    def _update(self, suspects: set[FolderName], progress: Progress | None) -> None:
        if self._updated_during_merge(suspects):
            return
        self._wait_for_merge()
        with ExitStack() as file_lock:
            file_lock.enter_context(holding_index(self._store))
            if not self._is_open_and_intact():
                suspects = suspects | self._reopen()
            self._index_in_batches(self._stale(suspects), progress, file_lock)

    def _updated_during_merge(self, suspects: set[FolderName]) -> bool:
        """False if there is no merge, or so much to do that it is as well to wait for its end."""
        if not (self._merger and self._index):
            return False
        with self._merger.writer() as writer:
            if writer is None:
                return False
            stale = self._stale(suspects)
            if len(stale) > PROGRESS_STEP:
                return False
            for name, on_disk in stale.items():
                self._reindex(writer, name, on_disk=on_disk)
            writer.commit()
            self._index.reload()
            self._mark_covered(stale)
        return True

    def _index_in_batches(
        self, stale: dict[FolderName, _Signatures], progress: Progress | None, file_lock: ExitStack
    ) -> None:
        names = list(stale)
        for start in range(0, len(names), _BATCH):
            batch = {name: stale[name] for name in names[start : start + _BATCH]}
            index = self._index
            assert index
            writer = index.writer(heap_size=_WRITER_HEAP, num_threads=1)
            try:
                for done, name in enumerate(batch, start):
                    if progress and done % PROGRESS_STEP == 0:
                        progress(done, len(names))
                    self._reindex(writer, name, on_disk=batch[name])
                writer.commit()
                index.reload()
            except BaseException:
                writer.wait_merging_threads()
                raise
            self._mark_covered(batch)
            is_last = start + _BATCH >= len(names)
            if is_last and self._merge_will_be_slow(index):
                self._finish_in_background(index, writer, file_lock.pop_all())
            else:
                self._finish(index, writer)

    def _reindex(self, writer: tantivy.IndexWriter, name: FolderName, on_disk: _Signatures) -> None:
        indexed = self._covered.get(name, {})
        folder = self._store.folder(name)
        for file in {*indexed, *on_disk}:
            if indexed.get(file) == on_disk.get(file):
                continue
            file_key = os.fsencode(f"{name}/{file}").decode(errors="replace")
            if file in indexed:
                writer.delete_documents_by_term("file", file_key)
            if file not in on_disk:
                continue
            # Listings, recall and doctor name what cannot be read.
            with suppress(OSError, DossierError):
                for page, text in pages_of(folder, file):
                    if self.stopping:
                        raise Stopped
                    writer.add_document(_document(page, text, file_key, self.language))

    def _mark_covered(self, batch: dict[FolderName, _Signatures]) -> None:
        # A new dictionary, since `recheck` reads the old one without the lock.
        covered = self._covered | batch
        self._covered = {name: signatures for name, signatures in covered.items() if signatures}

    def _merge_will_be_slow(self, index: tantivy.Index) -> bool:
        is_large = len(self._covered) >= _SLOW_TO_MERGE
        return is_large and index.searcher().num_segments >= SEGMENTS_MERGED

    def _finish(self, index: tantivy.Index, writer: tantivy.IndexWriter) -> None:
        writer.wait_merging_threads()  # also lets go of tantivy's own lock
        index.reload()
        self._save_manifest()

    def _finish_in_background(
        self, index: tantivy.Index, writer: tantivy.IndexWriter, file_lock: ExitStack
    ) -> None:
        """The search that set a merge off does not wait for it."""

        def finish() -> None:
            # After a failure the files no longer fit the manifest, so the index is built again.
            with file_lock, suppress(OSError, ValueError):
                self._finish(index, writer)

        self._merger = SegmentMerge(index, writer, self._path, finish)

    def _wait_for_merge(self) -> None:
        if self._merger:
            self._merger.join()


@contextmanager
def holding_index(store: Store) -> Iterator[Path]:
    """Keep everyone else from writing to the index. Yields the lock's own file."""
    store.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = store.cache / "search.lock"
    with exclusive(lock, _PATIENCE):
        yield lock


def folder_key(name: FolderName) -> str:
    """A folder's name as the index holds it, which must be valid UTF-8."""
    return name.encode(errors="replace").decode()


def _document(page: Page, text: str, file_key: str, language: str) -> tantivy.Document:
    document = tantivy.Document()
    if page.offset >= DEEP:
        distinct_words = set(text.split())
        text = " ".join(distinct_words)
        document.add_text("depth", "deep")
    document.add_text("text", analysis.indexed(f"{page.fields}\n{text}", language))
    if page.fields:
        document.add_text("title", analysis.indexed(page.title, language))
    document.add_text("folder", folder_key(page.folder))
    document.add_text("file", file_key)
    document.add_bytes("page", json.dumps(page).encode())
    return document


def page_at(searcher: tantivy.Searcher, address: tantivy.DocAddress) -> Page:
    """The page that `_document` stored, as the list of its values."""
    [stored] = searcher.doc(address)["page"]
    return Page._make(json.loads(stored))


_indexes: WeakKeyDictionary[Store, SearchIndex] = WeakKeyDictionary()
_creating = threading.Lock()


def index_of(store: Store) -> SearchIndex:
    with _creating:
        if store not in _indexes:
            _indexes[store] = SearchIndex(proxy(store))
        return _indexes[store]
