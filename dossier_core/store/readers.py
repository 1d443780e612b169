"""What each agent has seen of a dossier: the base of its next save, and the lines that it has not been shown."""

import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from dossier_core.model.ids import derived_id
from dossier_core.store import files
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.root import Store


class Seen(NamedTuple):
    revision: str = ""
    unread: frozenset[int] = frozenset()  # marks of lines
    pages: tuple[int, ...] = ()  # those read of `paged_revision`, while some are missing
    paged_revision: str = ""
    views: Mapping[
        str, str
    ] = {}  # for a revision that it was told but not shown, what it knew then

    def base_for(self, revision: str) -> str:
        return self.views.get(revision, revision)


def marks(text: str) -> frozenset[int]:
    return frozenset(zlib.crc32(row.encode()) for line in text.split("\n") if (row := line.strip()))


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
    """Keep a version that someone may edit from but that no save wrote, so that their save can be merged."""
    name = f"{version.revision}.md"
    if not (folder.history / name).exists():
        with suppress(OSError):
            if not (path := store.run("bases") / name).exists():
                files.write(path, version.content, sync=False)


def unshelve(store: Store, revision: str) -> None:
    with suppress(OSError):
        (store.home / ".run" / "bases" / f"{revision}.md").unlink()


def base_version(store: Store, folder: Folder, current: Document, revision: str) -> Document | None:
    if revision == current.revision:
        return current
    found = folder.version(revision) or folder.version(revision, store.home / ".run" / "bases")
    return found if found and found.id == current.id else None
