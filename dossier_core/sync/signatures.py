"""Telling, without reading them, whether a topic's files have changed."""

import hashlib
import os
from pathlib import Path

_Marks = list[tuple[str, int, int, int, int]]

_STATE = "dossier.md"  # which may be a link
_NEVER_EDITED = "history"  # so the folder's own signature is enough, and it may be long


def of_topic(folder: str | Path) -> str:
    """The folder's own times are left out, since taking its lock changes them."""
    marks: _Marks = []
    _mark_all(marks, os.fspath(folder), "", whole=_NEVER_EDITED)
    return _digest(marks)


def _mark_all(marks: _Marks, folder: str, prefix: str, *, whole: str = "") -> None:
    try:
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if entry.name[0] != "."]
    except OSError:  # reading it will name the cause
        return
    for entry in entries:
        name = prefix + entry.name
        try:
            if name != whole and entry.is_dir(follow_symlinks=False):
                _mark_all(marks, entry.path, f"{name}/")
                continue
            info = entry.stat(follow_symlinks=entry.name == _STATE)
        except OSError:
            continue
        marks.append((name, info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns))


def _digest(marks: _Marks) -> str:
    return hashlib.blake2b(ascii(sorted(marks)).encode(), digest_size=8).hexdigest()
