"""What the folder of a topic from elsewhere may be called here."""

import os
from itertools import count
from pathlib import Path

from dossier_core.model.ids import slugify
from dossier_core.model.references import FolderName, slug_of
from dossier_core.store import layout
from dossier_core.store.names import RESERVED, composed
from dossier_core.sync.parcel import Blob

_ARCHIVE = "archive/"  # where the Go tool moves topics
_LONGEST = 240  # bytes, which leaves room for an ending
_NAMELESS = "dossier"
_NOT_FOR_TOPICS = RESERVED | {
    place.pattern.partition("/")[0]
    for place in layout.PLACES
    if place.within is layout.Within.STORE
}


def content_for(name: str) -> bytes:
    return name.encode(errors="replace") + b"\n"


def wanted(blob: Blob | None, *, from_team: bool) -> FolderName:
    """The name that a remote asks for, or the nearest that is safe."""
    text = ""
    if blob and blob.is_plain and blob.size <= 2 * _LONGEST:
        text = blob.read().decode(errors="replace").rstrip("\r\n")
    slug = text.removeprefix(_ARCHIVE)
    if not _is_safe(slug):
        slug = slugify(slug)
        return FolderName(slug if _is_safe(slug) else _NAMELESS)
    if from_team:
        return FolderName(slug)
    return FolderName(text)


def can_travel(name: FolderName) -> bool:
    """If not, the folder keeps its name here and has another elsewhere."""
    return _is_safe(name.removeprefix(_ARCHIVE))


def _is_safe(slug: str) -> bool:
    if not slug.strip() or slug.startswith(".") or "/" in slug:
        return False
    if not slug.isprintable() or len(slug.encode()) > _LONGEST:
        return False
    return _key(slug) not in _NOT_FOR_TOPICS


def _key(name: str) -> str:
    """Equal for names that one slug would find, or that a Mac would take for one folder."""
    return composed(slug_of(FolderName(name)).casefold())


class Taken:
    """The names in use in a store. The caller holds the lock under which topics are created."""

    def __init__(self, home: Path) -> None:
        names = os.listdir(home)
        if (home / _ARCHIVE).is_dir():
            names += [_ARCHIVE + name for name in os.listdir(home / _ARCHIVE)]
        self._names: dict[str, set[FolderName]] = {}
        for name in names:
            self.add(FolderName(name))

    def holders(self, name: FolderName) -> set[FolderName]:
        return set(self._names.get(_key(name), ()))

    def add(self, name: FolderName) -> None:
        self._names.setdefault(_key(name), set()).add(name)

    def remove(self, name: FolderName) -> None:
        self._names.get(_key(name), set()).discard(name)

    def free_like(self, name: FolderName, topic_id: str) -> FolderName:
        """With the end of its id, as a new topic gets when its name is in use."""
        stem = f"{name}-{topic_id[-6:]}"
        candidate = FolderName(stem)
        numbers = count(2)
        while self.holders(candidate):
            candidate = FolderName(f"{stem}-{next(numbers)}")
        return candidate
