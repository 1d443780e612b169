"""What each agent has seen of a dossier: the base of its next save, and the lines not shown."""

import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.ids import derived_id
from dossier_core.store import files
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.root import Store

_SHELF = "bases"  # under `.run/`


class Seen(NamedTuple):
    revision: str = ""
    unread: frozenset[int] = frozenset()  # marks of lines
    pages: tuple[int, ...] = ()  # those read of `paged_revision`, while some are missing
    paged_revision: str = ""
    # For a revision that it was told but not shown, what it knew then.
    views: Mapping[str, str] = {}

    def base_for(self, revision: str) -> str:
        return self.views.get(revision, revision)


def marks(text: str) -> frozenset[int]:
    lines = [line.strip() for line in text.split("\n")]
    return frozenset(zlib.crc32(line.encode()) for line in lines if line)


class ReaderFile:
    def __init__(self, store: Store, reader: str, dossier_id: str) -> None:
        self._store = store
        self._name = derived_id("seen", f"{reader} {dossier_id}")

    def read(self) -> Seen:
        record = files.read_record(self._store.home / ".run" / "readers" / self._name)
        if not record:
            return Seen()
        return Seen(
            revision=record["revision"],
            unread=frozenset(record["unread"]),
            pages=tuple(record["pages"]),
            paged_revision=record.get("paged_revision", record["revision"]),
            views=record.get("views", {}),
        )

    def write(self, seen: Seen) -> None:
        record = seen._asdict() | {"unread": list(seen.unread)}
        with suppress(OSError):  # a store that cannot be written to can still be read
            files.write(self._store.run("readers") / self._name, json.dumps(record), sync=False)


def shelve(store: Store, folder: Folder, version: Document) -> None:
    """Keep a version that no save wrote but that someone may edit, so that their save merges."""
    name = f"{version.revision}.md"
    if (folder.history / name).exists():
        return
    with suppress(OSError):
        path = store.run(_SHELF) / name
        if not path.exists():
            files.write(path, version.content, sync=False)


def _shelf(store: Store) -> Path:
    return store.home / ".run" / _SHELF


def unshelve(store: Store, revision: str) -> None:
    with suppress(OSError):
        (_shelf(store) / f"{revision}.md").unlink()


def base_version(store: Store, folder: Folder, current: Document, revision: str) -> Document | None:
    if revision == current.revision:
        return current
    found = folder.version(revision) or folder.version(revision, shelf=_shelf(store))
    if found and found.id == current.id:
        return found
    return None
