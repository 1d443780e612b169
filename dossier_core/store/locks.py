"""Locks between threads and processes. The system releases one when its holder dies."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dossier_core.model.errors import DossierError

PATIENCE = 10.0
_RETRY_AFTER = 0.002  # seconds
_held: set[tuple[int, Path]] = set()  # a thread's id and a lock's path


@contextmanager
def locked(path: Path, patience: float | None = None) -> Iterator[None]:
    """Hold the lock at `path`. A thread that already holds it may take it again."""
    key = (threading.get_ident(), path)
    if key in _held:
        yield
        return
    if patience is None:
        patience = PATIENCE
    with exclusive(path, patience):
        _held.add(key)
        try:
            yield
        finally:
            _held.discard(key)


@contextmanager
def exclusive(path: Path, patience: float) -> Iterator[None]:
    """Lock a folder, or a file that is created, against everyone, this thread included."""
    flags = os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT
    descriptor = os.open(path, flags, 0o600)
    try:
        if not _acquired(descriptor, patience):
            raise DossierError(
                "store_busy",
                f"Another process has held {path} for {patience:g} s. "
                "Try again, or end that process.",
            )
        yield
    finally:
        os.close(descriptor)


def _acquired(descriptor: int, patience: float) -> bool:
    deadline = time.monotonic() + patience
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except (BlockingIOError, PermissionError):  # some network file systems say the latter
            if time.monotonic() >= deadline:
                return False
            time.sleep(_RETRY_AFTER)
