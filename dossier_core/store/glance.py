"""The store in a few words, for the session-start hook, which has no time to load the catalog.

It is remembered together with a sum over every `dossier.md`'s signature, so it is as current as a sweep.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dossier_core.store import cache, files
from dossier_core.store.catalog import Catalog

_NAMES = 6


class Glance(NamedTuple):
    total: int
    live: int
    unreadable: int
    top_names: list[str]


def _key(signatures: Iterable[files.Signature | None], folders: int) -> int:
    """`folders` tells when one that had lost its `dossier.md` is removed."""
    # The hash of a tuple of numbers is the same in every process.
    return folders + sum(map(hash, filter(None, signatures)))


def remember(home: Path, catalog: Catalog) -> Glance:
    snapshot, signatures = catalog.signed_snapshot()
    live = [row.fields.name for row in snapshot.rows if row.fields.live]
    found = Glance(len(snapshot.rows), len(live), len(snapshot.unreadable), live[:_NAMES])
    if (home / ".run").is_dir():
        key = _key(signatures, len(catalog.candidates()))
        cache.save(home / ".run" / "glance", (key, tuple(found)))
    return found


def glance(home: Path, catalog: Catalog) -> Glance:
    if known := cache.load(home / ".run" / "glance"):
        descriptor = os.open(home, os.O_RDONLY)
        try:
            with suppress(OSError):  # the catalog will say what cannot be read
                names = catalog.candidates()
                signatures = (files.signature(f"{name}/dossier.md", descriptor) for name in names)
                if known[0] == _key(signatures, len(names)):
                    return Glance._make(known[1])
        finally:
            os.close(descriptor)
    return remember(home, catalog)
