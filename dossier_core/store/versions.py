"""A dossier's `history/`: recent versions as files named by revision, and older ones in packs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model.ids import new_id
from dossier_core.store import files

# `packs` is imported where it is used: it brings in tarfile and lzma, which few dossiers need.
if TYPE_CHECKING:
    from dossier_core.store.packs import Member

LEFT_LOOSE = 10  # the newest, which saves are merged against
PACK_VERSIONS = 100
PACK_BYTES = 4 << 20  # bounds how long a save spends on packing, and a read on unpacking
_FEWEST_PACKED = 4
_PACK = ".tar.xz"


class Loose(NamedTuple):
    path: Path
    size: int
    modified_ns: int


class DamagedPack(NamedTuple):
    path: Path
    cause: str


class Versions:
    def __init__(self, path: Path, lock: Callable[[], AbstractContextManager[None]]) -> None:
        self._path = path
        self._lock = lock
        self._packs_of: dict[str, list[Path]] = {}  # by the name of a version's file
        self._indexed: set[Path] = set()

    def _loose_names(self) -> list[str]:
        return [name for name in files.names_in(self._path) if name.endswith(".md")]

    def _packs(self) -> list[Path]:
        return [self._path / name for name in files.names_in(self._path) if name.endswith(_PACK)]

    def _index(self) -> dict[str, list[Path]]:
        for path in self._packs():
            if path not in self._indexed:
                self._add_to_index(path)
        return self._packs_of

    def _add_to_index(self, path: Path) -> None:
        from dossier_core.store import packs

        self._indexed.add(path)
        with suppress(packs.Damaged, FileNotFoundError):  # `damaged` says so
            for name in packs.names(path):
                self._packs_of.setdefault(name, []).append(path)

    def revisions(self) -> list[str]:
        # Loose first: a version is in its pack before its file goes.
        names = {*self._loose_names(), *self._index()}
        return sorted(name.removesuffix(".md") for name in names if name.endswith(".md"))

    def packed(self, revision: str) -> "Member | None":
        name = f"{revision}.md"
        holders = self._packs_of.get(name) or self._index().get(name)
        if not holders:
            return None
        from dossier_core.store import packs

        for path in holders:
            with suppress(packs.Damaged, FileNotFoundError):
                member = packs.members(path).get(name)
                if member:
                    return member
        return None

    def damaged(self) -> list[DamagedPack]:
        from dossier_core.store import packs

        found = []
        for path in self._packs():
            try:
                missing = set(packs.names(path)) - packs.members(path).keys()
            except packs.Damaged as error:
                found.append(DamagedPack(path, str(error)))
                continue
            if missing:
                found.append(DamagedPack(path, f"it lacks {min(missing)}"))
        return found

    def batches(self, *, largest: int, order: Mapping[str, int] = {}) -> Iterator[list[Loose]]:
        """The full packs that the loose versions up to this size would make, oldest first.

        `order` ranks revisions where the files' times may not, as after a copy.
        """
        names = self._loose_names()
        if len(names) < LEFT_LOOSE + _FEWEST_PACKED:
            return
        found = [_loose(self._path / name) for name in names]
        loose = [file for file in found if file]
        loose.sort(key=lambda file: (order.get(file.path.stem, -1), file.modified_ns))
        batch: list[Loose] = []
        size = 0
        for file in loose[:-LEFT_LOOSE]:
            if file.size > largest:
                continue
            batch.append(file)
            size += file.size
            is_large_enough = size >= PACK_BYTES and len(batch) >= _FEWEST_PACKED
            if len(batch) == PACK_VERSIONS or is_large_enough:
                yield batch
                batch = []
                size = 0

    def pack(self, batch: Sequence[Loose]) -> None:
        """The slow part holds no lock. No file goes before its pack is safely on the disk."""
        from dossier_core.store import packs

        name = new_id("pack")
        members = {}
        try:
            for file in batch:
                content = file.path.read_bytes()
                members[file.path.name] = packs.Member(content, modified=file.modified_ns / 1e9)
        except FileNotFoundError:
            return  # another process has packed them
        pack = packs.compose(name, members)
        with files.staged(self._path, [pack]) as temp, self._lock():
            if any(_loose(file.path) != file for file in batch):
                return  # they were packed or rewritten in the meantime
            files.publish(temp, self._path / f"{name}{_PACK}", sync=False)
            files.sync_path(self._path)
            for file in batch:
                file.path.unlink()


def _loose(path: Path) -> Loose | None:
    try:
        info = path.stat()
    except FileNotFoundError:
        return None
    return Loose(path=path, size=info.st_size, modified_ns=info.st_mtime_ns)
