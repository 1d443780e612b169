"""The store in a few words, for the session-start hook, which has no time to load the catalog.

It is remembered together with a sum over every `dossier.md`'s signature, so it is as current as
a sweep.
"""

import os
from collections.abc import Iterable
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
    return folders + sum(hash(signature) for signature in signatures if signature)


def _memo(home: Path) -> Path:
    return home / ".run" / "glance"


def remember(home: Path, catalog: Catalog) -> Glance:
    snapshot, signatures = catalog.signed_snapshot()
    live = [row.fields.name for row in snapshot.rows if row.fields.live]
    found = Glance(
        total=len(snapshot.rows),
        live=len(live),
        unreadable=len(snapshot.unreadable),
        top_names=live[:_NAMES],
    )
    memo = _memo(home)
    if memo.parent.is_dir():
        key = _key(signatures, folders=len(catalog.candidates()))
        cache.save(memo, (key, tuple(found)))
    return found


def glance(home: Path, catalog: Catalog) -> Glance:
    remembered = cache.load(_memo(home))
    if remembered:
        key, values = remembered
        if key == _current_key(home, catalog):
            return Glance._make(values)
    return remember(home, catalog)


def _current_key(home: Path, catalog: Catalog) -> int | None:
    """None if something cannot be read, which the catalog will explain."""
    descriptor = os.open(home, os.O_RDONLY)
    try:
        names = catalog.candidates()
        signatures = (files.signature(f"{name}/dossier.md", descriptor) for name in names)
        return _key(signatures, folders=len(names))
    except OSError:
        return None
    finally:
        os.close(descriptor)
