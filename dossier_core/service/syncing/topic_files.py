"""All of a topic but its versions: sources, its own plan, chains and their runs."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from dossier_core.chains import arrivals, graph, memory
from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.plans.workspace import ARCHIVED_SUFFIX, Workspace
from dossier_core.service.context import Context
from dossier_core.store import files
from dossier_core.store.folder import Folder
from dossier_core.store.locks import locked
from dossier_core.sync import file_merges, mirror, presence, source_files
from dossier_core.sync.file_merges import Merged, Sides
from dossier_core.sync.parcel import Outgoing, Parcel

_FOLDERS = ("plan", "chains", "runs")
_FEATURES = "plan/features"
_CURRENT = "plan/current"  # a symlink here, and the feature's name on a remote
_ATTACHED = "plan/attached.json"  # names a folder on this machine, so it stays
_LONGEST_NAME = 255


class _Workflows(mirror.Mirror):
    def travels(self, path: str) -> bool:
        top, _, below = path.partition("/")
        if top not in _FOLDERS or not below or not mirror.is_visible(path):
            return False
        # Folded, since some disks would open these under another spelling.
        folded = f"{path.casefold()}/"
        return path == _CURRENT or not folded.startswith((f"{_CURRENT}/", f"{_ATTACHED}/"))

    def candidates(self) -> Iterator[str]:
        for folder in _FOLDERS:
            yield from mirror.files_under(self.root, folder)
        if (self.root / _CURRENT).is_symlink():
            yield _CURRENT

    def lock(self, path: str) -> AbstractContextManager[None]:
        feature = _feature_of(path)
        if feature and (self.root / feature).is_dir():
            return locked(self.root / feature)
        return nullcontext()

    def read(self, path: str) -> bytes | None:
        if path != _CURRENT:
            return super().read(path)
        return os.fsencode(Workspace(self.root / "plan").current_name) or None

    def write(self, path: str, content: bytes, *, sync: bool = True) -> None:
        target = mirror.make_parents(self.root, path, sync=sync)
        if path == _CURRENT:
            _link_feature(target, name=content.decode(errors="replace").strip())
            return
        if path.startswith("runs/"):
            run_id = path.split("/")[1].removesuffix(".jsonl")
            arrivals.mark(self.root / "runs" / f"{run_id}.jsonl", sync=sync)
        elif path.startswith("chains/") and _places(content) - _places(self.read(path)):
            arrivals.mark(target, sync=sync)
        super().write(path, content, sync=sync)

    def remove(self, path: str) -> None:
        if path == _CURRENT:
            (self.root / path).unlink()
            return
        super().remove(path)
        feature = _feature_of(path)
        if feature:
            presence.remove_if_empty(self.root / feature)

    def merge(self, path: str, sides: Sides) -> Merged | None:
        if path == _CURRENT:
            return Merged(sides.theirs)
        if path == memory.FILE:
            return file_merges.lists(sides)
        return super().merge(path, sides)

    def was_removed(self, path: str, theirs: Parcel) -> bool:
        return super().was_removed(path, theirs) or self._was_archived(path, theirs)

    def _was_archived(self, path: str, theirs: Parcel) -> bool:
        """Or brought back. Either renames the feature's folder."""
        feature = _feature_of(path)
        if not feature:
            return False
        renamed = feature + ARCHIVED_SUFFIX
        if feature.endswith(ARCHIVED_SUFFIX):
            renamed = feature.removesuffix(ARCHIVED_SUFFIX)
        moved = renamed + path.removeprefix(feature)
        return moved not in theirs and (self.root / moved).is_file()


def _feature_of(path: str) -> str:
    """The folder of the feature that a file is in. Empty if it is in none."""
    if not path.startswith(f"{_FEATURES}/"):
        return ""
    name, _, below = path.removeprefix(f"{_FEATURES}/").partition("/")
    if not below:
        return ""
    return f"{_FEATURES}/{name}"


def _link_feature(link: Path, *, name: str) -> None:
    is_a_name = name.isprintable() and "/" not in name and len(name.encode()) <= _LONGEST_NAME
    if not is_a_name or not mirror.is_visible(name):
        return
    if link.exists() and not link.is_symlink():
        return
    files.link(link, to=Path("features", name))


def _places(chain: bytes | None) -> set[str]:
    """A file that is no chain cannot be run, and so has none."""
    with suppress(DossierError):
        text = (chain or b"").decode("utf-8-sig", errors="replace")
        return set(arrivals.outside_places(graph.from_yaml(text, where="")))
    return set()


def take_files(ctx: Context, folder: Folder, theirs: Parcel, base: Parcel) -> list[Notice]:
    """`base` is that remote's at the last round, and may be empty."""
    workflows = _Workflows(folder.home, folder.path)
    sources_before = files.signature(folder.archive.path)
    try:
        notices = source_files.take(folder, theirs, base)
        with folder.lock():
            return notices + workflows.take(theirs, base)
    finally:
        if workflows.changed or files.signature(folder.archive.path) != sources_before:
            ctx.store.catalog.written(folder.name)


def place_files(path: Path, theirs: Parcel) -> None:
    """Into the staging folder of a topic that is new here."""
    source_files.place(path, theirs)
    _Workflows(home=path, root=path).place(theirs)


def our_files(folder: Folder, theirs: Parcel) -> Outgoing:
    """Without those that are `held_back`."""
    with folder.lock():
        workflows = _Workflows(folder.home, folder.path).outgoing(theirs)
    return source_files.outgoing(folder, theirs) | workflows


def held_back(folder: Folder) -> list[Notice]:
    """A warning for each file that is too large to send."""
    paths = source_files.paths(folder) + _Workflows(folder.home, folder.path).paths()
    return mirror.too_large_among(folder.path, paths)
