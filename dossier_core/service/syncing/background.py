"""Starts a round shortly after a save and at an interval, for the app and the stdio server.

Each round is a process of its own (`errand.py`). So it takes no time from keys or calls, its git
has no terminal to ask at, and quitting neither waits for it nor cuts it short.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from dossier_core.model.errors import DossierError
from dossier_core.store import locks
from dossier_core.store.root import Store
from dossier_core.sync import remotes, schedule

log = logging.getLogger(__name__)
_TICK = 1.0  # seconds
_LONGEST_SETTLING = 10  # ticks for which a stream of saves can put a round off
# While nothing is known to have changed, a round looks at every topic only as often as keeps to
# this many a second. Those in between only ask the remotes for news.
_TOPICS_A_SECOND = 50
IF_NEWS = "--if-news"


def errand_lock(store: Store) -> Path:
    return store.run() / "sync-errand.lock"


class Background:
    """Any number of processes may run one on a store: the first to see a round due starts it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="dossier-sync", daemon=True)
        self._errands: set[subprocess.Popen[bytes]] = set()
        self._writes = ""  # as of the last tick
        self._settling = 0
        self._last_whole: float | None = None  # when it began, if no change has been seen since

    def start(self) -> None:
        self._thread.start()

    @property
    def busy(self) -> bool:
        """Whether a round that this process started is under way."""
        return bool(self._errands)

    def stop(self) -> None:
        """What was saved since the last round goes in one more, which outlives this process."""
        if not self._stop_ticking():
            return
        with suppress(DossierError, OSError):  # the next process to open the store sends it
            if self._is_wanted() and self._has_new_writes():
                self.start_round()

    def abandon(self) -> None:
        """For a store that is about to be thrown away."""
        self._stop_ticking()
        for errand in self._errands.copy():
            with suppress(ProcessLookupError):
                os.killpg(errand.pid, signal.SIGKILL)
            errand.wait()

    def start_round(self, *, if_news: bool = False) -> subprocess.Popen[bytes]:
        """Whether or not one is due. It waits for its turn behind one that is under way."""
        store = self._store
        claimed = schedule.read(store)._replace(
            began=time.time(), writes=schedule.mark_of_writes(store)
        )
        if if_news:  # it sends nothing, so a write made just now must still count as new
            claimed = claimed._replace(writes=schedule.read(store).writes)
        schedule.write(store, claimed)
        # With -P, no file in the folder that the person works in is taken for a module.
        command = [sys.executable, "-P", "-m", f"{__package__}.errand"]
        command += [str(store.home), str(store.cache)]
        if if_news:
            command.append(IF_NEWS)
        else:
            self._last_whole = time.monotonic()
        errand = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=store.home,
            start_new_session=True,
        )
        self._errands.add(errand)
        threading.Thread(target=self._reap, args=[errand], daemon=True).start()
        return errand

    def _reap(self, errand: subprocess.Popen[bytes]) -> None:
        errand.wait()
        self._errands.discard(errand)

    def _stop_ticking(self) -> bool:
        """Answers whether it was ticking."""
        self._stopping.set()
        if not self._thread.is_alive():
            return False
        self._thread.join()
        return True

    def _run(self) -> None:
        unsubscribe = self._store.catalog.subscribe(self._changed)
        while not self._stopping.wait(_TICK):
            try:
                self._tick()
            except DossierError:
                continue  # a round is under way, or the settings cannot be read for now
            except OSError as error:
                log.warning("could not start a round: %s", error)
        unsubscribe()

    def _changed(self, _changes: object) -> None:
        self._last_whole = None

    def _tick(self) -> None:
        if self.busy or not self._is_wanted() or not self._has_settled():
            return
        if not self._is_due():
            return
        with locks.exclusive(errand_lock(self._store), patience=0):
            if self._is_due():  # unless another process has just started it
                self.start_round(if_news=self._has_nothing_to_send())

    def _has_nothing_to_send(self) -> bool:
        last_whole = self._last_whole
        catalog = self._store.catalog
        if last_whole is None or not catalog.trusts_events or self._has_new_writes():
            return False
        last = schedule.read(self._store)
        if last.failures or last.ended < last.began:
            return False
        return time.monotonic() - last_whole < len(catalog.folders()) / _TOPICS_A_SECOND

    def _is_wanted(self) -> bool:
        return bool(remotes.all(self._store.home)) and self._store.config.sync_seconds > 0

    def _has_new_writes(self) -> bool:
        return schedule.mark_of_writes(self._store) != schedule.read(self._store).writes

    def _has_settled(self) -> bool:
        """Saves that follow one another closely go in one round."""
        earlier = self._writes
        self._writes = schedule.mark_of_writes(self._store)
        if self._writes != earlier and self._settling < _LONGEST_SETTLING:
            self._settling += 1
            return False
        self._settling = 0
        return True

    def _is_due(self) -> bool:
        return schedule.read(self._store).is_due(
            now=time.time(),
            writes=schedule.mark_of_writes(self._store),
            interval=self._store.config.sync_seconds,
        )
