"""Locks between threads and processes. The system releases one when its holder dies."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dossier_core.model.errors import DossierError

PATIENCE = 10.0
_held: set[tuple[int, Path]] = set()


@contextmanager
def locked(path: Path, patience: float | None = None) -> Iterator[None]:
    """Hold the lock at `path`. A thread that already holds it may take it again."""
    key = (threading.get_ident(), path)
    if key in _held:
        yield
        return
    with exclusive(path, PATIENCE if patience is None else patience):
        _held.add(key)
        try:
            yield
        finally:
            _held.discard(key)


@contextmanager
def exclusive(path: Path, patience: float) -> Iterator[None]:
    """Hold the lock on a file, which is created, or on a folder, against everyone, this thread included."""
    import portalocker  # slow to import, and reads take no lock

    deadline = time.monotonic() + patience
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o600)
    try:
        while True:
            try:
                portalocker.lock(
                    descriptor, portalocker.LockFlags.EXCLUSIVE | portalocker.LockFlags.NON_BLOCKING
                )
                break
            except portalocker.AlreadyLocked:
                if time.monotonic() >= deadline:
                    message = f"Another process has held {path} for {patience:g} s. Try again, or end that process."
                    raise DossierError("store_busy", message) from None
                time.sleep(0.002)
        yield
    finally:
        os.close(descriptor)
