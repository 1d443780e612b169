"""Notices hand edits.

The system reports on a bounded set of folders. A sweep covers the rest, or all if that fails.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from dossier_core.model.references import FolderName
from dossier_core.store import files, glance, layout, personal
from dossier_core.store.catalog import Catalog, Snapshot

MAX_WATCHES = 6000  # under the 8,192 that older kernels allow a user
_TICK = 1.0
_SLICE = 100  # folders that each tick checks anyway, for changes in their subfolders
_CHECKED_WHOLE = 2000  # of more unwatched folders than this, each tick looks at dossier.md alone
_LOOKED_AT = 1000  # and at that of only so many, in turn, which takes a hundredth of a core
_REWATCH_AFTER = 200  # new folders, which are swept until the watches are set up again
# Watched if they are there at the start. Each tick checks all of `_personal/` anyway.
_PERSONAL_FOLDERS = (layout.PERSONAL, layout.PEOPLE, layout.INBOX, layout.PRIVATE_NOTES)
log = logging.getLogger(__name__)


class _Turns:
    """Folders a few at a time, listed again after the last."""

    def __init__(self, listing: Callable[[], list[FolderName]]) -> None:
        self._listing = listing
        self._waiting: Iterator[FolderName] = iter(())

    def take(self, most: int) -> list[FolderName]:
        turn = list(islice(self._waiting, most))
        if turn:
            return turn
        self._waiting = iter(self._listing())
        return list(islice(self._waiting, most))


class Watcher:
    def __init__(
        self,
        home: Path,
        catalog: Catalog,
        report: Callable[[str], object],
        recheck: Callable[[list[FolderName]], object],
    ) -> None:
        """`report` hears of trouble. `recheck` gets some folders each second, and all in turn."""
        self._recheck = recheck
        self._home = home
        self._catalog = catalog
        self._report = report
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="dossier-watcher", daemon=True)
        self._watched: set[FolderName] = set()
        self._unwatched: set[FolderName] = set()
        self._unwatched_as_of: object = None  # the state of the store when they were listed
        self._all_in_turn = _Turns(catalog.folders)
        self._unwatched_in_turn = _Turns(lambda: list(self._unwatched))
        self._glanced: Snapshot | None = None
        self._present = True
        self._personal = personal.signatures(home)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()
        self._catalog.watched = False

    def _run(self) -> None:
        native = True
        while not self._stop.is_set():
            try:
                if native and self._home.is_dir():
                    self._watch()
                else:
                    self._watched = set()
                    self._unwatched_as_of = None
                    self._tick()
                    self._stop.wait(_TICK)
            except FileNotFoundError:
                self._stop.wait(0.1)  # a folder went away while the watches were being set up
            except Exception as error:
                log.warning("watching failed", exc_info=True)
                if native:
                    self._report(
                        f"File watching failed ({error}). Checking the store every second instead."
                    )
                native = False
                self._stop.wait(_TICK)

    def _watch(self) -> None:
        """Follow events until the watches have to be set up again."""
        from watchfiles import watch

        folders = [row.folder for row in self._catalog.snapshot().rows]
        # FSEvents is reported to close descriptor 0, the terminal, when given more than a few
        # dozen paths.
        recursive = sys.platform == "darwin"
        paths = self._cover_as_tree(folders) if recursive else self._cover_one_by_one(folders)
        has_room = recursive or len(folders) < MAX_WATCHES
        home_inode = self._home.stat().st_ino
        self._unwatched_as_of = None
        last_tick = 0.0
        for events in watch(
            *paths,
            watch_filter=None,
            recursive=recursive,
            step=25,
            debounce=200,
            rust_timeout=250,
            yield_on_timeout=True,
            stop_event=self._stop,
        ):
            if not last_tick:
                self._catalog.sweep()  # what changed before the watches were in place
            if events:
                self._take(path for _, path in events)
            if time.monotonic() - last_tick >= _TICK:
                last_tick = time.monotonic()
                self._tick()
                added = len(self._catalog.folders()) - len(folders)
                if has_room and added > _REWATCH_AFTER:
                    return
                if not self._present or self._home.stat().st_ino != home_inode:
                    return

    def _cover_as_tree(self, folders: list[FolderName]) -> list[str]:
        """The paths to watch. No event comes through a symlink, so the sweep has linked folders."""
        self._watched = {name for name in folders if not os.path.islink(f"{self._home}/{name}")}
        return [str(self._home)]

    def _cover_one_by_one(self, folders: list[FolderName]) -> list[str]:
        """The paths to watch: the first topics' folders, then their sources while there is room."""
        self._watched = set(folders[:MAX_WATCHES])
        room = max(0, MAX_WATCHES - len(folders))
        sources = [f"{name}/artifacts" for name in folders[:room]]
        names = ("", ".run", *_PERSONAL_FOLDERS, *self._watched, *sources)
        paths = [f"{self._home}/{name}" for name in names]
        return [path for path in paths if os.path.isdir(path)]

    def _take(self, paths: Iterable[str]) -> None:
        """Have the catalog look at the folders in which these paths changed."""
        edited: set[FolderName] = set()
        sources_changed: set[FolderName] = set()
        for path in paths:
            name, inside = self._split(path)
            if not name or name.startswith("."):
                continue
            if not inside:
                self._watched.discard(name)  # replaced or moved: its watch no longer says anything
            if inside and inside[0] == "artifacts":
                sources_changed.add(name)
            else:
                edited.add(name)
        if layout.PERSONAL in edited:
            self._check_personal()
        self._catalog.catch_up()
        self._catalog.check(edited)
        self._catalog.check(sources_changed, announce=True)

    def _check_personal(self) -> None:
        signatures = personal.signatures(self._home)
        if signatures != self._personal:
            self._personal = signatures
            self._catalog.announce([personal.CHANGE])

    def _split(self, path: str) -> tuple[FolderName, tuple[str, ...]]:
        """Into the folder, which is empty for the store itself, and the parts below that."""
        # By depth, since the system may spell the store's own path otherwise than it was typed.
        parts = Path(path).parts[len(self._home.parts) :]
        depth = 1
        if parts and parts[0] == "archive":
            depth = 2
        return FolderName("/".join(parts[:depth])), parts[depth:]

    def _tick(self) -> None:
        self._report_presence()
        self._list_unwatched()
        self._check_personal()
        turn = self._all_in_turn.take(_SLICE)
        self._catalog.catch_up()
        suspects: Iterable[FolderName] = self._unwatched
        if len(self._unwatched) > _CHECKED_WHOLE:
            suspects = self._catalog.edited(self._unwatched_in_turn.take(_LOOKED_AT))
        self._catalog.check([*suspects, *turn])
        self._recheck(turn)
        self._catalog.watched = True
        snapshot = self._catalog.snapshot()
        if snapshot is not self._glanced:
            self._glanced = snapshot
            glance.remember(self._home, self._catalog)  # so that the next session starts at once

    def _report_presence(self) -> None:
        present = self._home.is_dir()
        if present == self._present:
            return
        self._present = present
        if present:
            self._report("The store is back.")
        else:
            self._report(f"The store at {self._home} is gone. Waiting for it.")

    def _list_unwatched(self) -> None:
        """Only if folders have come or gone, or lost their watch."""
        state = (
            files.signature(self._home),
            files.signature(self._home / "archive"),
            len(self._watched),
        )
        if state == self._unwatched_as_of:
            return
        self._unwatched_as_of = state
        earlier = self._unwatched
        listed = set(self._catalog.candidates())
        known = set(self._catalog.folders())
        self._unwatched = (listed | known) - self._watched
        # These need not wait for their turn.
        self._catalog.check((listed ^ known) | (self._unwatched - earlier))
