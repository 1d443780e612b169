"""A row for every dossier, kept current from file signatures and cached between runs."""

import os
import threading
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Fields
from dossier_core.model.listing import Change, Row, Unreadable
from dossier_core.store import cache, files
from dossier_core.store.journal import Journal
from dossier_core.store.names import RESERVED as RESERVED
from dossier_core.store.names import FolderNames, composed

# A sweep of this many folders takes about a millisecond, so a small store is swept on every read.
SMALL_STORE = 100
_CACHE = "catalog-2"

Listener = Callable[[Sequence[Change]], object]


_Signatures = tuple[files.Signature | None, ...]


class _Known(NamedTuple):
    signatures: _Signatures
    state: Row | Unreadable


class Snapshot:
    """The catalog at one moment."""

    def __init__(self, rows: list[Row], unreadable: list[Unreadable]) -> None:
        self.rows = rows  # in priority order
        self.unreadable = unreadable
        self.copies: dict[str, list[Row]] = {}  # by id, where several folders have the same one
        if len({row.id for row in rows}) < len(rows):
            for row in rows:
                self.copies.setdefault(row.id, []).append(row)
            self.copies = {
                dossier_id: same for dossier_id, same in self.copies.items() if len(same) > 1
            }


class Catalog:
    def __init__(self, home: Path, cache_folder: Callable[[], Path]) -> None:
        self._home = home
        self._prefix = f"{home}/"  # a sweep joins it to every name
        self._cache_folder = cache_folder
        self.names = FolderNames(home)
        self._journal = Journal(home / ".run" / "changes", self.names.any_dossier)
        self._lock = threading.RLock()
        self._known: dict[str, _Known] = {}
        self._order: dict[str, tuple[bool, int, str, float, str]] = {}
        self._snapshot: Snapshot | None = None
        self._folder_of: dict[str, str] = {}
        self._loaded = self._unsaved = False
        self._listeners: list[Listener] = []
        self.watched = False  # whether a watcher reports hand edits

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Call `listener`, from any thread, with each batch of changes. Answers a function that ends that."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def snapshot(self) -> Snapshot:
        with self._lock:
            self.refresh()
            if self._snapshot is None:
                self._order = dict(
                    sorted(self._order.items(), key=lambda item: item[1])
                )  # nearly sorted already
                rows = cast(list[Row], [self._known[name].state for name in self._order])
                broken = cast(
                    list[Unreadable],
                    [self._known[name].state for name in self._known.keys() - self._order.keys()],
                )
                self._snapshot = Snapshot(rows, sorted(broken))
            return self._snapshot

    def signed_snapshot(self) -> tuple[Snapshot, list[files.Signature | None]]:
        """With the signature of each `dossier.md` that it was read from."""
        with self._lock:
            return self.snapshot(), [known.signatures[0] for known in self._known.values()]

    def folders(self) -> list[str]:
        with self._lock:
            return list(self._known)

    def original(self, dossier_id: str) -> str | None:
        """The folder last seen with this id under its own slug, if it still is; found without a sweep."""
        with self._lock:
            self._load()
            if name := self._folder_of.get(dossier_id):
                self.check([name])
            return self._folder_of.get(dossier_id)

    def refresh(self) -> None:
        with self._lock:
            if not self.catch_up() and not self.trusts_events:
                self.sweep()

    @property
    def trusts_events(self) -> bool:
        """Whether reads rely on the journal and the watcher instead of looking at every file."""
        return self.watched and len(self._known) > SMALL_STORE

    def rows_of(self, folders: Collection[str]) -> dict[str, Row]:
        with self._lock:
            self._load()
            self.check(folders)
            states = (self._known[name].state for name in folders if name in self._known)
            return {state.folder: state for state in states if isinstance(state, Row)}

    def catch_up(self) -> bool:
        """Take in what other processes wrote. Answers whether that took a sweep."""
        with self._lock:
            news = self._journal.news()
            if news is None:
                self.sweep()
            else:
                self.check(news, announce=True)
            return news is None

    def written(self, folder: str) -> None:
        """Tell this process and the others that a folder was written to."""
        with suppress(OSError):
            os.utime(self._home / folder)
        self._journal.record(folder)
        if self.watched:
            self.catch_up()

    def candidates(self) -> list[str]:
        """Every folder that may hold a dossier."""
        return self.names.read()

    def sweep(self) -> None:
        with self._lock:
            self._load()
            self.check({*self.candidates(), *self._known})
            if not self.watched:
                self.save()

    def edited(self, folders: Iterable[str]) -> list[str]:
        """Those whose `dossier.md` is not as last read. It takes no lock, so no call waits for a long list."""
        found, home = [], f"{self._home}/"
        for name in folders:
            known = self._known.get(name)
            try:
                if files.signature(f"{home}{name}/dossier.md") != (
                    known.signatures[0] if known else None
                ):
                    found.append(name)
            except OSError:
                found.append(name)
        return found

    def check(self, folders: Iterable[str], *, announce: bool = False) -> None:
        """Reread the folders whose files changed. With `announce`, reread them all."""
        changes = []
        names = list(folders)
        with self._lock:
            respelt = self.names.respelt(names)
            for misspelt in respelt.keys() & self._known.keys():
                changes.append(self._reread(misspelt, None))
            for given in names:
                name = respelt.get(given, given)
                known = self._known.get(name)
                signatures = self._signatures(name, known)
                before = known.signatures if known else None
                if signatures != before or (announce and known):
                    changes.append(self._reread(name, signatures))
            for listener in tuple(self._listeners) if changes else ():
                listener(changes)

    def _signatures(self, name: str, known: _Known | None) -> _Signatures | None:
        """None where there is no dossier."""
        path = self._prefix + name
        try:
            file = files.signature(f"{path}/dossier.md")
            if not file and not self.names.holds_dossier(name):
                return None
            folder = files.signature(path)
            # Every write by Dossier touches the folder; only conflicts/ is also changed from within by hand.
            if known and known.signatures == (file, folder, None):
                return known.signatures
            return file, folder, files.signature(f"{path}/conflicts")
        except OSError:
            return ((0, 0, 0, 0),)  # reading it will name the cause

    def _reread(self, name: str, signatures: _Signatures | None) -> Change:
        old = self._known.pop(name, None)
        before = old.state if old and isinstance(old.state, Row) else None
        if before and self._folder_of.get(before.id) == name:
            del self._folder_of[before.id]
        state = self._read(name) if signatures else None
        if signatures and state:
            self._remember(name, _Known(signatures, state))
        if not isinstance(state, Row):
            self._order.pop(name, None)
        self._unsaved = True
        if state != (old and old.state):
            self._snapshot = None
        return Change(name, before, state if isinstance(state, Row) else None)

    def _remember(self, name: str, known: _Known) -> None:
        self._known[name] = known
        if isinstance(row := known.state, Row):
            self._order[name] = row.order()
            if composed(row.stored_slug) == composed(name):
                self._folder_of[row.id] = name

    def _read(self, name: str) -> Row | Unreadable:
        from dossier_core.store.folder import (
            Folder,  # brings in YAML, which a warm cache does not need
        )

        folder = Folder(self._home, name)
        try:
            version = folder.read()
            conflicts = folder.conflicts.ids()
            content = (
                version.fields._replace(lead=""),
                version.body.split(),
                files.names_in(folder.archive.path),
            )
            notes = (*version.notes, *folder.stray_copies())
            holds = tuple(part for part in ("plan", "runs") if (folder.path / part).is_dir())
        except (DossierError, OSError) as error:
            return Unreadable(name, folder.why_unreadable(error))
        touched = version.last_touched_at.timestamp()
        digest = zlib.crc32(ascii(content).encode())
        head = (name, version.id, version.stored_slug, version.fields)
        return Row(
            *head, touched, version.revision, digest, conflicts, notes, holds, version.merged_into
        )

    def _load(self) -> None:
        if not self._loaded:
            self._loaded = True
            for signatures, head, fields, tail in cache.load(self._cache_folder() / _CACHE) or ():
                row = Row._make((*head, Fields._make(fields), *tail))
                self._remember(row.folder, _Known(signatures, row))

    def save(self) -> None:
        with self._lock:
            if self._unsaved:
                self._unsaved = False
                known = (
                    self._known[name] for name in sorted(self._order, key=self._order.__getitem__)
                )
                plain = [
                    (sigs, row[:3], tuple(row.fields), row[4:])
                    for sigs, row in known
                    if isinstance(row, Row)
                ]
                cache.save(self._cache_folder() / _CACHE, plain)

    def close(self) -> None:
        with self._lock:
            self.save()
            self._journal.close()
