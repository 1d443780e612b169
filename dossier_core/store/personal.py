"""Telling an open app that something under `_personal/` has changed."""

import os
from contextlib import suppress
from pathlib import Path

from dossier_core.model.listing import Change
from dossier_core.model.references import FolderName
from dossier_core.store import files, layout
from dossier_core.store.root import Store

# What the catalog's listeners get. It is about no topic, so it has no rows.
CHANGE = Change(folder=FolderName(layout.PERSONAL), before=None, after=None)


def written(store: Store) -> None:
    """Call after any write under `_personal/`. This process hears at once, and others soon."""
    # The write itself is committed. If this fails, the watchers' next tick finds it.
    with suppress(OSError):
        os.utime(store.home / layout.PERSONAL)
    store.catalog.announce([CHANGE])


def signatures(home: Path) -> dict[str, files.Signature | None]:
    """Of every visible file under `_personal/`, so that they differ after any change."""
    found = {}
    for folder, _subfolders, names in os.walk(home / layout.PERSONAL):
        for name in names:
            if name.startswith("."):
                continue
            path = f"{folder}/{name}"
            with suppress(OSError):  # reading it will name the cause
                found[path] = files.signature(path)
    return found
