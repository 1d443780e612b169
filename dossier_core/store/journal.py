"""Tells every process which folders the others wrote to, so that none has to sweep the store to find out."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_ROTATE_AT = 1 << 20


class Journal:
    def __init__(self, path: Path, in_store: Callable[[], bool] = lambda: True) -> None:
        self._in_store = in_store  # a read must leave nothing in a folder that is no store
        self._path = path
        self._reader: BinaryIO | None = (
            None  # kept open, so that a new journal cannot reuse its inode
        )

    def record(self, folder: str) -> None:
        # The write itself is committed. If this fails, the watchers' sweep finds it.
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            with open(self._path, "ab") as file:
                file.write(os.fsencode(folder) + b"\0")
                if file.tell() > _ROTATE_AT:
                    self._path.unlink()

    def news(self) -> set[str] | None:
        """The folders written since the last call, or None if some may have been missed."""
        with suppress(OSError):
            if self._reader and os.fstat(self._reader.fileno()).st_ino == self._path.stat().st_ino:
                return {os.fsdecode(name) for name in self._reader.read().split(b"\0") if name}
        self.close()
        with suppress(OSError):
            if not self._path.parent.is_dir() and self._in_store():
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
            self._reader = open(self._path, "a+b", buffering=0)  # noqa: SIM115
        return None

    def close(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None
