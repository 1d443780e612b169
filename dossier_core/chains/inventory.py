"""The files that a workspace held when a run began, by which a deleted one is told from a new one.

Like the workspace, it belongs to this machine. A run that began elsewhere has none.
"""

import json
import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from dossier_core.store import files
from dossier_core.store.layout import RUN

MOST_FILES = 200_000
_UNLISTED = frozenset({".git", ".hg", ".svn"})  # large, and never written to


class Inventory:
    def __init__(self, store: Path, run_id: str) -> None:
        self._path = store / RUN / "workspaces" / f"{run_id}.json"

    def take(self, workspace: Path) -> None:
        self._write(list(islice(_files_in(workspace), MOST_FILES)))

    def names(self) -> list[str]:
        """Relative to the workspace."""
        with suppress(FileNotFoundError, ValueError):
            return list(json.loads(self._path.read_bytes()))
        return []

    def release(self, name: str) -> None:
        """From now on, this file may go missing."""
        names = self.names()
        if name in names:
            names.remove(name)
            self._write(names)

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def _write(self, names: list[str]) -> None:
        files.make_folder(self._path.parent.parent)
        files.make_folder(self._path.parent)
        files.write(self._path, json.dumps(names))


def _files_in(workspace: Path) -> Iterator[str]:
    """The shallowest first. A symlink counts as a file."""
    folders = deque([""])
    while folders:
        folder = folders.popleft()
        with suppress(OSError), os.scandir(workspace / folder) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield folder + entry.name
                elif entry.name not in _UNLISTED:
                    folders.append(f"{folder}{entry.name}/")
