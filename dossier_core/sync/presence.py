"""Telling a file that was removed here from one that never came, or went with its folder.

Each folder lists the files that sync has seen in it. The list lies in the folder, so a folder that
is removed by hand takes it along, and then deletes nothing elsewhere.
"""

import json
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from dossier_core.model.ids import derived_id
from dossier_core.store import files

_LIST = ".synced"
_PREFIX = "removed"


def _mark(name: str) -> str:
    """Not the name itself, which may be redacted one day."""
    return derived_id(_PREFIX, name)


def tombstone(path: str) -> str:
    """The empty file by which a remote says that this one was removed on purpose."""
    folder, name = posixpath.split(path)
    return posixpath.join(folder, _mark(name))


def is_tombstone(path: str) -> bool:
    name = posixpath.basename(path)
    return name.startswith(f"{_PREFIX}_") and len(name) == len(_mark("")) and "." not in name


def _seen_in(folder: Path) -> set[str]:
    return set(files.read_record(folder / _LIST) or ())


def was_seen(path: Path) -> bool:
    return _mark(path.name) in _seen_in(path.parent)


def remember(root: Path, paths: Iterable[str]) -> None:
    """Note that these are here."""
    by_folder = defaultdict(set)
    for path in paths:
        folder, name = posixpath.split(path)
        if folder:
            by_folder[root / folder].add(_mark(name))
    for place, marks in by_folder.items():
        seen = _seen_in(place)
        if place.is_dir() and not marks <= seen:
            listed = dict.fromkeys(sorted(seen | marks), True)
            files.write(place / _LIST, json.dumps(listed), sync=False)


def remove_if_empty(folder: Path) -> None:
    if set(os.listdir(folder)) <= {_LIST}:
        (folder / _LIST).unlink(missing_ok=True)
        folder.rmdir()
