"""Tells every process which folders the others wrote to, so that none has to sweep to find out."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from dossier_core.model.references import FolderName

_ROTATE_AT = 1 << 20
_SEPARATOR = b"\0"


class Journal:
    def __init__(self, path: Path, in_store: Callable[[], bool] = lambda: True) -> None:
        self._in_store = in_store  # a read must leave nothing in a folder that is no store
        self._path = path
        # Kept open, so that a new journal cannot reuse its inode.
        self._reader: BinaryIO | None = None

    def record(self, folder: FolderName) -> None:
        # The write itself is committed. If this fails, the watchers' sweep finds it.
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            with open(self._path, "ab") as file:
                file.write(os.fsencode(folder) + _SEPARATOR)
                if file.tell() > _ROTATE_AT:
                    self._path.unlink()

    def news(self) -> set[FolderName] | None:
        """The folders written since the last call, or None if some may have been missed."""
        with suppress(OSError):
            if self._reader and self._is_current(self._reader):
                names = self._reader.read().split(_SEPARATOR)
                return {FolderName(os.fsdecode(name)) for name in names if name}
        self._reopen()
        return None

    def _is_current(self, reader: BinaryIO) -> bool:
        return os.fstat(reader.fileno()).st_ino == self._path.stat().st_ino

    def _reopen(self) -> None:
        """At the journal's end."""
        self.close()
        with suppress(OSError):
            if not self._path.parent.is_dir() and self._in_store():
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
            self._reader = open(self._path, "a+b", buffering=0)  # noqa: SIM115

    def close(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None
