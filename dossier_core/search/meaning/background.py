"""Keeps the vectors current while the app or a server runs.

The work is done by a child process of low priority. A thread would compete with every key for the
interpreter's lock, and could not be slowed without slowing those that wait for it.
"""

import logging
import subprocess
import sys
import threading
from contextlib import suppress

from dossier_core.model.errors import DossierError
from dossier_core.search.meaning import installing
from dossier_core.store.locks import exclusive
from dossier_core.store.root import Store

_log = logging.getLogger(__name__)

_SETTLE = 1.0  # seconds in which further changes are gathered
_LOOK_AGAIN = 10.0  # seconds: for a model that is new, a cache that is gone, a process that ended


class Embedder:
    """Of all the processes that use a store, one at a time does this."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._changed = threading.Event()
        self._stopping = threading.Event()
        self._starting = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._thread = threading.Thread(target=self._run, name="dossier-meaning", daemon=True)
        self._unsubscribe = store.catalog.subscribe(lambda _changes: self._changed.set())
        self._thread.start()

    def stop(self) -> None:
        self._unsubscribe()
        with self._starting:
            self._stopping.set()
            if self._child:
                self._child.terminate()
        self._changed.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopping.is_set():
            if installing.is_ready():
                with suppress(OSError, DossierError):  # another process has the turn
                    self._store.cache.mkdir(mode=0o700, parents=True, exist_ok=True)
                    with exclusive(self._store.cache / "meaning.lock", patience=0):
                        self._follow_changes()
            self._stopping.wait(_LOOK_AGAIN)

    def _follow_changes(self) -> None:
        vectors = installing.vectors_folder(self._store)
        while not self._stopping.wait(_SETTLE):
            self._changed.clear()
            self._embed()
            was_written = vectors.exists()
            while not self._stopping.is_set() and not self._changed.wait(_LOOK_AGAIN):
                if was_written and not vectors.exists():
                    break

    def _embed(self) -> None:
        store = self._store
        with self._starting:
            if self._stopping.is_set():
                return
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.errand", store.home, store.cache],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
            self._child = child
        _, complaint = child.communicate()
        if child.returncode and not self._stopping.is_set():
            _log.warning("Embedding failed: %s", complaint.decode(errors="replace"))
