"""A folder that is, to this process, a Mac's disk: names match in any case or Unicode form."""

import builtins
import io
import os
import unicodedata
from pathlib import Path

_ONE_PATH = (
    "stat",
    "lstat",
    "open",
    "mkdir",
    "listdir",
    "scandir",
    "utime",
    "chmod",
    "unlink",
    "readlink",
)


def _key(name):
    return unicodedata.normalize("NFD", name).lower()


def simulate(monkeypatch, root, *, decomposes):
    """APFS stores a new name as it is given; HFS+ `decomposes` it."""
    listdir = os.listdir

    def entry(folder, name):
        try:
            entries = listdir(folder)
        except OSError:
            entries = []
        for found in entries:
            if _key(found) == _key(name):
                return found
        if decomposes:
            return unicodedata.normalize("NFD", name)
        return name

    def on_disk(path):
        if not isinstance(path, str | Path) or not Path(path).is_relative_to(root):
            return path
        found = root
        for name in Path(path).relative_to(root).parts:
            found /= entry(found, name)
        return str(found)

    def with_one_path(real):
        return lambda path=".", *args, **kwargs: real(on_disk(path), *args, **kwargs)

    for name in _ONE_PATH:
        monkeypatch.setattr(os, name, with_one_path(getattr(os, name)))
    replace = os.replace
    monkeypatch.setattr(
        os, "replace", lambda source, target: replace(on_disk(source), on_disk(target))
    )
    opener = with_one_path(io.open)
    monkeypatch.setattr(io, "open", opener)
    monkeypatch.setattr(builtins, "open", opener)
