"""Checking the files that a step's evidence names."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

_REMARK = re.compile(r"\s+\([^()]*\)")
_SAID_TO_BE_GONE = re.compile(r"\((?:deleted|removed)\)", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;\n](?![^()]*\))")
_PLACE_IN_FILE = re.compile(r"(?:::.*|:\d[\d:-]*|#L\d[\dL-]*)$")


def missing_files(given: Sequence[str], folders: Sequence[Path]) -> list[str]:
    """Those that are in none of the folders. One value may list several, as people type them."""
    missing = []
    for value in given:
        if _exists(value, folders):
            continue
        for item in _SEPARATOR.split(value):
            if not _SAID_TO_BE_GONE.search(item):
                missing += _missing_in(_REMARK.sub("", item).strip(), folders)
    return list(dict.fromkeys(missing))


def _missing_in(item: str, folders: Sequence[Path]) -> list[str]:
    """Spaces part the names only if each word looks like a path."""
    if not item or _exists(item, folders):
        return []
    words = item.split()
    if all("." in word or "/" in word or _exists(word, folders) for word in words):
        return [word for word in words if not _exists(word, folders)]
    return [item]


def _exists(name: str, folders: Sequence[Path]) -> bool:
    if "\0" in name:
        return False
    path = os.path.expanduser(_PLACE_IN_FILE.sub("", name.strip("`\"' ")))
    path = path.partition("**")[0]  # to go on could mean walking a whole disk
    for folder in folders:
        if os.path.lexists(folder / path):
            return True
        if any(glob.iglob(path, root_dir=folder)):
            return True
    return False
