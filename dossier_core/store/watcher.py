"""Notices hand edits. The system reports on a bounded set of folders; a sweep covers the rest, or all if that fails."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from dossier_core.store import files, glance
from dossier_core.store.catalog import Catalog

MAX_WATCHES = 6000  # under the 8,192 that older kernels allow a user
_TICK = 1.0
_SLICE = 100  # folders that each tick checks anyway, for changes in their subfolders
_CHECKED_WHOLE = 2000  # of more unwatched folders than this, each tick looks at dossier.md alone
_REWATCH_AFTER = 200  # new folders, which are swept until the watches are set up again
log = logging.getLogger(__name__)


class Watcher:
    def __init__(
        self,
        home: Path,
        catalog: Catalog,
        report: Callable[[str], object],
        recheck: Callable[[list[str]], object],
    ) -> None:
        """`report` hears of trouble. `recheck` is given some folders each second, and all of them in turn."""
        self._recheck = recheck
        self._home = home
        self._catalog = catalog
        self._report = report
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="dossier-watcher", daemon=True)
        self._watched: set[str] = set()
        self._unwatched: set[str] = set()
        self._round: Iterator[str] = iter(())
        self._listing: object = None
        self._glanced: object = None
        self._present = True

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
                    self._watched, self._listing = set(), None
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

        rows = self._catalog.snapshot().rows
        # FSEvents is reported to close descriptor 0, the terminal, when given more than a few dozen paths.
        recursive = sys.platform == "darwin"
        folders = [row.folder for row in rows]
        paths = self._cover_as_tree(folders) if recursive else self._cover_one_by_one(folders)
        has_room = recursive or len(rows) < MAX_WATCHES
        identity = self._home.stat().st_ino
        self._listing = None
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
                outgrown = has_room and len(self._catalog.folders()) > len(rows) + _REWATCH_AFTER
                if outgrown or not self._present or self._home.stat().st_ino != identity:
                    return

    def _cover_as_tree(self, folders: list[str]) -> list[str]:
        """The paths to watch. Events do not come through a symlink, so linked folders are left to the sweep."""
        self._watched = {name for name in folders if not os.path.islink(f"{self._home}/{name}")}
        return [str(self._home)]

    def _cover_one_by_one(self, folders: list[str]) -> list[str]:
        """The paths to watch: the first topics' folders, then their sources while there is room."""
        self._watched = set(folders[:MAX_WATCHES])
        room = max(0, MAX_WATCHES - len(folders))
        sources = [f"{name}/artifacts" for name in folders[:room]]
        paths = [f"{self._home}/{name}" for name in ("", ".run", *self._watched, *sources)]
        return [path for path in paths if os.path.isdir(path)]

    def _take(self, paths: Iterable[str]) -> None:
        edited: set[str] = set()
        sourced: set[str] = set()
        for path in paths:
            # By depth, since the system may spell the store's own path otherwise than it was typed.
            parts = list(Path(path).parts[len(self._home.parts) :])
            if not parts:
                continue
            depth = 2 if parts[0] == "archive" else 1
            name, inside = "/".join(parts[:depth]), parts[depth:]
            if name.startswith("."):
                continue
            if not inside:
                self._watched.discard(name)  # replaced or moved: its watch no longer says anything
            (sourced if inside[:1] == ["artifacts"] else edited).add(name)
        self._catalog.catch_up()
        self._catalog.check(edited)
        self._catalog.check(sourced, announce=True)

    def _tick(self) -> None:
        if (present := self._home.is_dir()) != self._present:
            self._present = present
            self._report(
                "The store is back."
                if present
                else f"The store at {self._home} is gone. Waiting for it."
            )
        listing = (
            files.signature(self._home),
            files.signature(self._home / "archive"),
            len(self._watched),
        )
        if listing != self._listing:
            self._listing = listing
            self._unwatched = {
                *self._catalog.candidates(),
                *self._catalog.folders(),
            } - self._watched
        if not (turn := list(islice(self._round, _SLICE))):
            self._round = iter(self._catalog.folders())
            turn = list(islice(self._round, _SLICE))
        self._catalog.catch_up()
        many = len(self._unwatched) > _CHECKED_WHOLE
        self._catalog.check(
            [*(self._catalog.edited(self._unwatched) if many else self._unwatched), *turn]
        )
        self._recheck(turn)
        self._catalog.watched = True
        if (snapshot := self._catalog.snapshot()) is not self._glanced:
            self._glanced = snapshot
            glance.remember(self._home, self._catalog)  # so that the next session starts at once
