"""Small files under one root, kept the same as a remote's: three ways, and losing no side."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path, PurePosixPath

from dossier_core.model.errors import DossierError, explained
from dossier_core.model.notices import Notice
from dossier_core.model.text import name_key
from dossier_core.store import files, layout
from dossier_core.sync import file_merges, presence
from dossier_core.sync.file_merges import Merged, Sides
from dossier_core.sync.parcel import Blob, Outgoing, Parcel

LARGEST_SENT = 100_000_000  # bytes; the usual hosts refuse a push with a larger file
REMOVED = f"{layout.LOCAL}/removed"
_LOGS = (".jsonl", ".log")
_LONGEST_STEM = 200  # bytes, which leaves room for a mark and a suffix


def is_visible(path: str) -> bool:
    """Also false for a path that leads out of its root, or is not Unicode."""
    if path.encode(errors="replace").decode() != path:
        return False
    return all(part and not part.startswith(".") for part in path.split("/"))


def files_under(root: Path, folder: str) -> Iterator[str]:
    for place, subfolders, names in os.walk(root / folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        within = os.path.relpath(place, root)
        for name in names:
            if os.path.isfile(f"{place}/{name}"):
                yield f"{within}/{name}"


def is_too_large(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > LARGEST_SENT


def too_large_among(root: Path, paths: Iterable[str]) -> list[Notice]:
    cause = "is over the 100 MB that git hosts take, so it stays on this machine."
    large = [root / path for path in paths if is_too_large(root / path)]
    return [Notice("left_out", f"{path} {cause}") for path in large]


def make_parents(root: Path, path: str, *, sync: bool) -> Path:
    """Answers the file's path. The root itself is never created, since it may have moved."""
    place = root
    for part in PurePosixPath(path).parent.parts:
        place = place / part
        if sync:
            files.make_folder(place)
        else:
            place.mkdir(mode=0o700, exist_ok=True)
    return root / path


def name_beside(path: str, digest: str) -> str:
    """For a second version of a file. It follows from the content, so it is made only once."""
    original = PurePosixPath(path)
    stem = original.stem.encode()[:_LONGEST_STEM].decode(errors="ignore")
    return str(original.with_name(f"{stem}-{digest[:8]}{original.suffix}"))


def digest_of(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def keep_removed(home: Path, path: Path) -> None:
    """Copy a file to where it can still be found after sync has taken it away."""
    name = name_beside(f"{REMOVED}/{path.name}", digest_of(path))
    target = make_parents(home, name, sync=True)
    with open(path, "rb") as file, files.staged(target.parent, files.blocks_of(file)) as temp:
        files.publish(temp, target)


def move_twins_aside(root: Path, ours: Iterable[str], theirs: Parcel) -> list[Notice]:
    """Rename our files whose names some disks would take for one of theirs."""
    taken = {name_key(path) for path in theirs}
    notices = []
    for path in ours:
        if path not in theirs and name_key(path) in taken:
            kept = name_beside(path, digest_of(root / path))
            files.publish(root / path, root / kept)
            notices.append(both_kept(root, path, kept))
    return notices


def both_kept(root: Path, path: str, kept: str) -> Notice:
    return Notice(
        "file_kept",
        f"{root / path} has other content on another machine. "
        f"Both are kept: the one from here is now {PurePosixPath(kept).name}.",
    )


def _is_log(path: str) -> bool:
    return path.endswith(_LOGS)


class Mirror(ABC):
    """Paths are relative to the root. A subclass says which travel, and in what form."""

    def __init__(self, home: Path, root: Path) -> None:
        self.home = home
        self.root = root
        self.changed = False  # whether anything here was written or removed

    @abstractmethod
    def travels(self, path: str) -> bool: ...

    @abstractmethod
    def candidates(self) -> Iterable[str]:
        """At least every path here that travels."""

    def lock(self, path: str) -> AbstractContextManager[None]:
        return nullcontext()

    def read(self, path: str) -> bytes | None:
        try:
            return (self.root / path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, path: str, content: bytes, *, sync: bool = True) -> None:
        files.write(make_parents(self.root, path, sync=sync), content, sync=sync)

    def remove(self, path: str) -> None:
        keep_removed(self.home, self.root / path)
        (self.root / path).unlink()

    def merge(self, path: str, sides: Sides) -> Merged | None:
        """None keeps both, as two files."""
        if path.endswith(".md"):
            return file_merges.text(sides)
        return None

    def clash_notice(self, path: str) -> Notice:
        return Notice(
            "value_kept",
            f"The same lines of {self.root / path} were changed on two machines. "
            "It now has both versions.",
        )

    def was_removed(self, path: str, theirs: Parcel) -> bool:
        """Whether a file that is not here was taken away on purpose. No log ever is."""
        return not _is_log(path) and presence.was_seen(self.root / path)

    def paths(self) -> list[str]:
        return sorted(path for path in self.candidates() if self.travels(path))

    def _files_of(self, parcel: Parcel) -> dict[str, Blob]:
        return {
            path: blob
            for path, blob in parcel.items()
            if self.travels(path) and blob.is_plain and not presence.is_tombstone(path)
        }

    def place(self, theirs: Parcel) -> None:
        """Fill a root that is still being staged."""
        arrived = self._files_of(theirs)
        for path, blob in arrived.items():
            self.write(path, blob.read(), sync=False)
        self._remember(arrived)

    def take(self, theirs: Parcel, base: Parcel) -> list[Notice]:
        """A file that fails is raised after the others, so that ours is not sent over it."""
        arrived = self._files_of(theirs)
        before = self._files_of(base)
        if not arrived and not before:
            return []
        notices = move_twins_aside(self.root, self.paths(), arrived)
        self.changed |= bool(notices)
        failures = []
        for path in sorted(arrived | before):
            try:
                with explained(), self.lock(path):
                    if path in arrived:
                        notices += self._take_file(path, theirs, before.get(path))
                    elif presence.tombstone(path) in theirs:
                        self._take_removal(path, before[path])
            except DossierError as error:
                failures.append(error)
        self._remember(path for path in arrived if self.read(path) is not None)
        if failures:
            raise failures[0]
        return notices

    def _take_removal(self, path: str, base: Blob) -> None:
        """A file that was changed here meanwhile stays, and is sent again."""
        ours = self.read(path)
        if ours is not None and base.holds(ours) and not _is_log(path):
            self.remove(path)
            self.changed = True

    def _take_file(self, path: str, parcel: Parcel, base: Blob | None) -> list[Notice]:
        theirs = parcel[path]
        is_unchanged_there = base is not None and base.id == theirs.id
        ours = self.read(path)
        if ours is None:
            if not (is_unchanged_there and self.was_removed(path, parcel)):
                self._replace(path, expected=None, content=theirs.read())
            return []
        if theirs.holds(ours) or (is_unchanged_there and not _is_log(path)):
            return []
        sides = Sides(base=base.read() if base else b"", ours=ours, theirs=theirs.read())
        merged = self._merged(path, sides)
        if not merged:
            kept = name_beside(path, hashlib.sha256(ours).hexdigest())
            self.write(kept, ours)
            self._replace(path, expected=ours, content=sides.theirs)
            return [both_kept(self.root, path, kept)]
        self._replace(path, expected=ours, content=merged.content)
        if merged.clashed:
            return [self.clash_notice(path)]
        return []

    def _merged(self, path: str, sides: Sides) -> Merged | None:
        if _is_log(path):
            return file_merges.log(sides)
        if sides.ours == sides.base:
            return Merged(sides.theirs)
        return self.merge(path, sides)

    def _replace(self, path: str, *, expected: bytes | None, content: bytes) -> None:
        if content == expected:
            return
        if self.read(path) != expected:  # an editor takes no lock
            message = f"{self.root / path} is being edited. The next round takes it up again."
            raise DossierError("store_busy", message)
        self.changed = True
        self.write(path, content)

    def _remember(self, paths: Iterable[str]) -> None:
        presence.remember(self.root, (path for path in paths if not _is_log(path)))

    def outgoing(self, theirs: Parcel) -> Outgoing:
        """What the remote lacks, once all that it has was taken."""
        writes: Outgoing = {}
        here = set()
        for path in self.paths():
            if is_too_large(self.root / path):
                here.add(path)
                continue
            with self.lock(path):
                ours = self.read(path)
            if ours is None:
                continue
            here.add(path)
            if path not in theirs or not theirs[path].holds(ours):
                writes[path] = ours
            if presence.tombstone(path) in theirs:
                writes[presence.tombstone(path)] = None
        for path in self._files_of(theirs).keys() - here:
            if self.was_removed(path, theirs):
                writes[path] = None
                writes[presence.tombstone(path)] = b""
        self._remember(here)
        return writes
