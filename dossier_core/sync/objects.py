"""Reads a clone's trees and files through processes that stay open."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dossier_core.sync.failures import SyncFailure
from dossier_core.sync.git import Git, Process

BLOCK = 1 << 20
_ID_BYTES = 20
_FOLDER = b"40000"
_PLAIN = (b"100644", b"100755", b"100664")
_SUBMODULE = b"160000"
_TREES_KEPT = 2000


class Entry(NamedTuple):
    mode: bytes
    id: str

    @property
    def is_folder(self) -> bool:
        return self.mode.lstrip(b"0") == _FOLDER


class Objects:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._readers: dict[str, Process] = {}
        self._trees: dict[str, dict[str, Entry]] = {}
        self._turn = threading.Lock()
        self.found_damage = False

    def close(self) -> None:
        while self._readers:
            _, reader = self._readers.popitem()
            reader.kill()
            with suppress(BrokenPipeError), reader:
                pass

    def has(self, name: str) -> bool:
        with self._turn:
            return self._ask("--batch-check", name) is not None

    def size(self, name: str) -> int:
        with self._turn:
            size = self._ask("--batch-check", name)
        if size is None:
            raise self._damage()
        return size

    def read(self, name: str) -> bytes:
        with self._turn:
            size = self._ask("--batch", name)
            if size is None:
                raise self._damage()
            answers = self._readers["--batch"].stdout
            assert answers
            content = answers.read(size)
            if answers.read(1) != b"\n":
                raise self._damage()
            return content

    def blocks(self, name: str) -> Iterator[bytes]:
        if self.size(name) <= 8 * BLOCK:
            yield self.read(name)
            return
        # In a process of its own, since the caller may stop half way or read something else.
        with self._git.start("cat-file", "blob", name) as reader:
            assert reader.stdout
            while block := reader.stdout.read(BLOCK):
                yield block
        if reader.returncode != 0:
            raise self._damage()

    def tree(self, name: str) -> dict[str, Entry]:
        if name not in self._trees:
            if len(self._trees) >= _TREES_KEPT:
                self._trees.clear()
            self._trees[name] = dict(_entries(self.read(name)))
        return self._trees[name]

    def _ask(self, mode: str, name: str) -> int | None:
        """Send for an object. Answers its size, or None if the clone lacks it."""
        if not name.isprintable():
            return None
        if mode not in self._readers:
            self._readers[mode] = self._git.start("cat-file", mode)
        reader = self._readers[mode]
        assert reader.stdin and reader.stdout
        try:
            reader.stdin.write(f"{name}\n".encode())
            reader.stdin.flush()
        except BrokenPipeError as error:
            raise self._damage() from error
        header = reader.stdout.readline().split()
        if not header:
            raise self._damage()
        if not header[-1].isdigit():
            return None
        return int(header[-1])

    def _damage(self) -> SyncFailure:
        self.found_damage = True
        self.close()
        return SyncFailure("damaged", self._git.url)


@dataclass(frozen=True)
class StoredBlob:
    entry: Entry
    objects: Objects = field(repr=False, compare=False)

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def is_plain(self) -> bool:
        return self.entry.mode in _PLAIN

    @cached_property
    def size(self) -> int:
        if self.entry.mode == _SUBMODULE:
            return 0
        return self.objects.size(self.id)

    def read(self) -> bytes:
        if self.entry.mode == _SUBMODULE:
            return b""
        return self.objects.read(self.id)

    def blocks(self) -> Iterator[bytes]:
        if self.entry.mode == _SUBMODULE:
            return iter(())
        return self.objects.blocks(self.id)

    def holds(self, content: bytes | Path) -> bool:
        if isinstance(content, Path) and content.stat().st_size != self.size:
            return False
        return blob_id(content) == self.id


def blob_id(content: bytes | Path) -> str:
    """The id that git gives to this content."""
    if isinstance(content, bytes):
        digest = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
        digest.update(content)
        return digest.hexdigest()
    digest = hashlib.sha1(b"blob %d\0" % content.stat().st_size, usedforsecurity=False)
    with content.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest()


def _entries(tree: bytes) -> Iterator[tuple[str, Entry]]:
    start = 0
    while start < len(tree):
        end_of_name = tree.index(b"\0", start)
        mode, _, name = tree[start:end_of_name].partition(b" ")
        start = end_of_name + 1 + _ID_BYTES
        entry = Entry(mode=mode, id=tree[end_of_name + 1 : start].hex())
        yield name.decode(errors="surrogateescape"), entry
