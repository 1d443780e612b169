"""Paths as people type them and as terminals paste them when files are dropped."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from dossier_core.model.text import fold

_BEGINNING = r"""['"]?(?:/|~/|file:/)"""
_BETWEEN_PATHS = re.compile(rf"\s+(?={_BEGINNING})")
_URL = re.compile(r"file:(?://[^/]*)?(/.*)", re.DOTALL)
_LONGEST_DROP = 50_000  # characters


class Completion(NamedTuple):
    name: str  # a folder's ends with a slash
    text: str  # all of what is typed, once this is taken


def _path(word: str) -> Path:
    url = _URL.fullmatch(word)
    if url:
        word = unquote(url[1], errors="surrogateescape")
    return Path(os.path.expanduser(word)).absolute()


def is_drop(pasted: str) -> bool:
    return len(pasted) < _LONGEST_DROP and bool(re.match(_BEGINNING, pasted.strip()))


def paths_in(typed: str) -> list[Path]:
    """By the reading under which the most of them exist, since terminals quote in every way."""
    typed = typed.strip()
    if not typed:
        return []
    readings = [[typed], [typed.strip("'\"")], _BETWEEN_PATHS.split(typed)]
    with suppress(ValueError):  # an apostrophe in a name that was not quoted
        readings.append(shlex.split(typed))
    spelled = [list(map(_path, words)) for words in readings if words and all(words)]
    best = max(spelled, key=lambda paths: sum(map(os.path.exists, paths)) / len(paths))
    return list(dict.fromkeys(best))


def completions(typed: str) -> list[Completion]:
    """What the typed folder holds: the names that begin as typed, then those that contain it."""
    if typed == "~":
        return [Completion(name="~/", text="~/")]
    start = typed.rpartition("/")[2]
    folder = typed.removesuffix(start)
    wanted = fold(start)
    try:
        entries = list(os.scandir(_path(folder)))
    except (OSError, ValueError):
        return []
    found = []
    for entry in entries:
        is_hidden = entry.name.startswith(".") and not start.startswith(".")
        if is_hidden or wanted not in fold(entry.name) or not entry.name.isprintable():
            continue
        name = entry.name
        with suppress(OSError):
            if entry.is_dir():
                name += "/"
        found.append(Completion(name=name, text=folder + name))
    return sorted(found, key=lambda one: (not fold(one.name).startswith(wanted), fold(one.name)))
