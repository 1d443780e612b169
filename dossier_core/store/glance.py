"""The store in a few words, for the session-start hook, which has no time to load the catalog."""

import marshal
import os
import zlib
from typing import NamedTuple

from dossier_core.store import cache, files
from dossier_core.store.root import Store

_NAMES = 6


class Glance(NamedTuple):
    total: int
    live: int
    unreadable: int
    top_names: list[str]


def glance(store: Store) -> Glance:
    """Remembered together with a checksum of every `dossier.md`'s signature, so it is as current as a sweep."""
    home = os.open(store.home, os.O_RDONLY)
    try:
        signatures = [(name, files.signature(f"{name}/dossier.md", home)) for name in store.catalog.candidates()]
    except OSError:
        signatures = []  # the catalog will say what cannot be read
    finally:
        os.close(home)
    key = zlib.crc32(marshal.dumps(signatures, 2))
    path = store.home / ".run" / "glance"
    if signatures and (known := cache.load(path)) and known[0] == key:
        return Glance._make(known[1])
    snapshot = store.catalog.snapshot()
    live = [row.fields.name for row in snapshot.rows if row.fields.live]
    found = Glance(len(snapshot.rows), len(live), len(snapshot.unreadable), live[:_NAMES])
    cache.save(path, (key, tuple(found)))
    return found
