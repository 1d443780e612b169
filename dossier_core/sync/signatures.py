"""Telling, without reading them, whether a topic's files have changed.

A round asks this of every topic, so it looks at as few files as it can.
"""

import os
import zlib
from pathlib import Path

_STATE = "dossier.md"  # which may be a link
# Dossier only ever renames these into place, which shows in their folder's signature.
_VERSIONS = "history"
_OWN_SOURCES = "art_"
_SOURCES = "artifacts"


def of_topic(folder: str | Path) -> str:
    """The folder's own times are left out, since taking its lock changes them."""
    total = _sum_of(os.fspath(folder), skipping=(".",), is_top=True)
    return f"{hash(total):x}"


def _sum_of(folder: str, *, skipping: tuple[str, ...], is_top: bool = False) -> int:
    """A sum, since a directory lists its entries in any order."""
    try:
        entries = list(os.scandir(folder))
    except OSError:  # reading it will name the cause
        return 0
    total = 0
    for entry in entries:
        name = entry.name
        if name.startswith(skipping):
            continue
        if not entry.is_dir(follow_symlinks=False) or (is_top and name == _VERSIONS):
            total += _mark(entry)
        elif is_top and name == _SOURCES:
            total += _mark(entry) + _sum_of(entry.path, skipping=(".", _OWN_SOURCES))
        else:
            # Renaming a folder leaves its files as they were.
            total += zlib.crc32(os.fsencode(name)) * _sum_of(entry.path, skipping=(".",))
    return total


def _mark(entry: os.DirEntry[str]) -> int:
    try:
        info = entry.stat(follow_symlinks=entry.name == _STATE)
    except OSError:
        return 0
    return hash((info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns))
