"""A row for every dossier, kept current from file signatures and cached between runs."""

import os
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, cast

from dossier_core.model.listing import Change, Row, Unreadable, by_stored_priority
from dossier_core.model.references import FolderName
from dossier_core.store import files, tally
from dossier_core.store.journal import Journal
from dossier_core.store.names import RESERVED as RESERVED
from dossier_core.store.names import FolderNames, composed
from dossier_core.store.rows import Signatures, load_rows, read_row, save_rows

# A sweep of this many folders takes about a millisecond, so a small store is swept on every read.
SMALL_STORE = 100
_INACCESSIBLE: Signatures = ((0, 0, 0, 0), None, None)

Listener = Callable[[Sequence[Change]], object]


class _Known(NamedTuple):
    signatures: Signatures
    state: Row | Unreadable

    @property
    def file_signature(self) -> files.Signature | None:
        file, _folder, _conflicts = self.signatures
        return file


class Snapshot:
    """The catalog at one moment."""

    def __init__(self, rows: list[Row], unreadable: list[Unreadable]) -> None:
        self.rows = rows  # in priority order
        self.unreadable = unreadable
        self.copies = _copies_by_id(rows)

    @cached_property
    def in_stored_order(self) -> Sequence[Row]:
        return by_stored_priority(self.rows)

    @cached_property
    def with_notes(self) -> list[Row]:
        return [row for row in self.rows if row.notes]


def _copies_by_id(rows: list[Row]) -> dict[str, list[Row]]:
    """The rows of each id that several folders have."""
    ids = {row.id for row in rows}
    if len(ids) == len(rows):
        return {}
    by_id: dict[str, list[Row]] = {}
    for row in rows:
        by_id.setdefault(row.id, []).append(row)
    return {dossier_id: copies for dossier_id, copies in by_id.items() if len(copies) > 1}


def _if_readable(state: Row | Unreadable | None) -> Row | None:
    if isinstance(state, Row):
        return state
    return None


class Catalog:
    """Every read begins with `refresh`.

    That takes in the journal (`catch_up`) and then, unless `trusts_events`, looks at every folder
    (`sweep`). Both end in `check`, which rereads folders and tells the listeners.
    """

    def __init__(self, home: Path, cache_folder: Callable[[], Path]) -> None:
        self._home = home
        self._prefix = f"{home}/"  # a sweep joins it to every name
        self._cache_folder = cache_folder
        self.names = FolderNames(home)
        self._journal = Journal(home / ".run" / "changes", in_store=self.names.any_dossier)
        self._lock = threading.RLock()
        self._known: dict[FolderName, _Known] = {}
        # `Row.order` of each readable one. They stay nearly sorted, which makes sorting quick.
        self._order: dict[FolderName, tuple[bool, int, str, float, str]] = {}
        self._snapshot: Snapshot | None = None
        self._folder_by_id: dict[str, FolderName] = {}
        self._loaded = False
        self._unsaved = False
        self._listeners: list[Listener] = []
        self.watched = False  # whether a watcher reports hand edits

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Call `listener`, from any thread, with each batch of changes.

        It runs under the lock, so must not block. Answers a function that ends that.
        """
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def snapshot(self) -> Snapshot:
        with self._lock:
            self.refresh()
            if self._snapshot is None:
                self._snapshot = self._take_snapshot()
            return self._snapshot

    def _take_snapshot(self) -> Snapshot:
        self._order = dict(sorted(self._order.items(), key=lambda item: item[1]))
        rows = [self._known[name].state for name in self._order]
        unreadable_folders = self._known.keys() - self._order.keys()
        unreadable = [self._known[name].state for name in sorted(unreadable_folders)]
        return Snapshot(cast("list[Row]", rows), cast("list[Unreadable]", unreadable))

    def never_read(self) -> list[FolderName]:
        """The folders that the cache has no row for."""
        with self._lock:
            self._load()
            return [name for name in self.candidates() if name not in self._known]

    def so_far(self) -> tuple[Snapshot, int]:
        """What has been read, and how many folders have not. Only for showing.

        It takes no lock, so it answers in the middle of a sweep.
        """
        known = self._known.copy()
        states = [each.state for each in known.values()]
        rows = sorted((state for state in states if isinstance(state, Row)), key=Row.order)
        unreadable = sorted(state for state in states if isinstance(state, Unreadable))
        unread = sum(name not in known for name in self.candidates())
        return Snapshot(rows, unreadable), unread

    def signed_snapshot(self) -> tuple[Snapshot, list[files.Signature | None]]:
        snapshot, signatures = self.signed_folders()
        return snapshot, list(signatures.values())

    def signed_folders(self) -> tuple[Snapshot, dict[FolderName, files.Signature | None]]:
        """With the signature of each `dossier.md` that it was read from."""
        with self._lock:
            snapshot = self.snapshot()
            return snapshot, {name: known.file_signature for name, known in self._known.items()}

    def folders(self) -> list[FolderName]:
        with self._lock:
            return list(self._known)

    def original(self, dossier_id: str) -> FolderName | None:
        """The folder last seen with this id under its own slug, if it still is. Takes no sweep."""
        with self._lock:
            self._load()
            last_seen = self._folder_by_id.get(dossier_id)
            if last_seen:
                self.check([last_seen])
            return self._folder_by_id.get(dossier_id)

    def refresh(self) -> None:
        with self._lock:
            swept = self.catch_up()
            if not swept and not self.trusts_events:
                self.sweep()

    @property
    def trusts_events(self) -> bool:
        """Whether reads rely on the journal and the watcher instead of looking at every file."""
        return self.watched and len(self._known) > SMALL_STORE

    def rows_of(self, folders: Collection[FolderName]) -> dict[FolderName, Row]:
        """Of those that can be read."""
        with self._lock:
            self._load()
            self.check(folders)
            rows = {}
            for name in folders:
                known = self._known.get(name)
                if known and isinstance(known.state, Row):
                    rows[name] = known.state
            return rows

    def catch_up(self) -> bool:
        """Take in what other processes wrote. Answers whether that took a sweep."""
        with self._lock:
            written = self._journal.news()
            if written is None:
                self.sweep()
                return True
            self.check(written, announce=True)
            return False

    def written(self, folder: FolderName) -> None:
        """Tell this process and the others that a folder was written to."""
        self.all_written([folder])

    def _amend_tally(self, folder: FolderName) -> None:
        """So that a session which starts now need not load the catalog."""
        if not tally.is_kept(str(self._home)):
            return
        signatures = self._signatures(folder, known=None)
        if not signatures:
            return
        known = self._known.get(folder)
        if not known or known.signatures != signatures:
            known = _Known(signatures, read_row(self._home, folder))
        if isinstance(known.state, Row):
            tally.note_written(str(self._home), known.state, tally.stamp_of(known.file_signature))

    def all_written(self, folders: Iterable[FolderName]) -> None:
        names = list(folders)
        for folder in names:
            with suppress(OSError):
                os.utime(self._home / folder)
            self._journal.record(folder)
        if self.watched:
            self.catch_up()
        for folder in names:
            self._amend_tally(folder)

    def candidates(self) -> list[FolderName]:
        """Every folder that may hold a dossier."""
        return self.names.read()

    def sweep(self) -> None:
        with self._lock:
            self._load()
            self.check({*self.candidates(), *self._known})
            if not self.watched:
                self.save()

    def edited(self, folders: Iterable[FolderName]) -> list[FolderName]:
        """Those whose `dossier.md` is not as last read.

        It takes no lock, so no call waits for a long list.
        """
        found = []
        for name in folders:
            known = self._known.get(name)
            last_read = known.file_signature if known else None
            try:
                if files.signature(f"{self._prefix}{name}/dossier.md") != last_read:
                    found.append(name)
            except OSError:
                found.append(name)
        return found

    def check(self, folders: Iterable[FolderName], *, announce: bool = False) -> None:
        """Reread the folders whose files changed, and tell the listeners of those.

        With `announce`, all count as changed: the write may be to a file that has no signature.
        """
        changes = []
        names = list(folders)
        with self._lock:
            respelt = self.names.respelt(names)
            for misspelt in self._known.keys() & respelt.keys():
                changes.append(self._reread(misspelt, signatures=None))
            for given in names:
                name = respelt.get(given, given)
                known = self._known.get(name)
                signatures = self._signatures(name, known)
                if known:
                    needs_reading = announce or signatures != known.signatures
                else:
                    needs_reading = signatures is not None
                if needs_reading:
                    changes.append(self._reread(name, signatures))
            if changes:
                self.announce(changes)

    def announce(self, changes: list[Change]) -> None:
        with self._lock:
            for listener in self._listeners.copy():
                listener(changes)

    def _signatures(self, name: FolderName, known: _Known | None) -> Signatures | None:
        """None where there is no dossier."""
        path = self._prefix + name
        try:
            file = files.signature(f"{path}/dossier.md")
            if not file and not self.names.holds_dossier(name):
                return None
            folder = files.signature(path)
            # Every write by Dossier touches the folder, and so does making conflicts/. Only one
            # that was there already can have been changed from within by hand.
            if known and known.signatures == (file, folder, None):
                return known.signatures
            return file, folder, files.signature(f"{path}/conflicts")
        except OSError:
            return _INACCESSIBLE  # reading it will name the cause

    def _reread(self, name: FolderName, signatures: Signatures | None) -> Change:
        """Without `signatures`, the dossier is gone."""
        before = self._forget(name)
        after = None
        if signatures:
            after = read_row(self._home, name)
            self._remember(name, _Known(signatures, after))
        if not isinstance(after, Row):
            self._order.pop(name, None)
        self._unsaved = True
        if after != before:
            self._snapshot = None
        return Change(folder=name, before=_if_readable(before), after=_if_readable(after))

    def _forget(self, name: FolderName) -> Row | Unreadable | None:
        """Answers what was known. It keeps its place in `_order`."""
        known = self._known.pop(name, None)
        if not known:
            return None
        state = known.state
        if isinstance(state, Row) and self._folder_by_id.get(state.id) == name:
            del self._folder_by_id[state.id]
        return state

    def _remember(self, name: FolderName, known: _Known) -> None:
        self._known[name] = known
        state = known.state
        if isinstance(state, Row):
            self._order[name] = state.order()
            if composed(state.stored_slug) == composed(name):
                self._folder_by_id[state.id] = name

    def _load(self) -> None:
        if self._loaded:
            return
        self._loaded = True
        for row, signatures in load_rows(self._cache_folder()):
            self._remember(row.folder, _Known(signatures, row))

    def save(self) -> None:
        with self._lock:
            if not self._unsaved:
                return
            self._unsaved = False
            rows = []
            signatures = []
            for name in sorted(self._order, key=self._order.__getitem__):
                known = self._known[name]
                if isinstance(known.state, Row):
                    rows.append(known.state)
                    signatures.append(known.signatures)
            save_rows(self._cache_folder(), rows, signatures)
            if any(row.links for row in rows):
                tally.note_links(str(self._home))

    def close(self) -> None:
        with self._lock:
            self.save()
            self._journal.close()
