"""Giving topics their folders: those that are new here, and those that were renamed elsewhere."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from dossier_core.model.ids import derived_id
from dossier_core.model.notices import Notice
from dossier_core.model.references import FolderName, slug_of
from dossier_core.service.commit import heal
from dossier_core.service.context import Context
from dossier_core.service.syncing import sharing
from dossier_core.service.syncing.holdings import Holdings
from dossier_core.service.syncing.topic_files import place_files
from dossier_core.service.syncing.versions import place_version
from dossier_core.service.syncing.visit import Visit
from dossier_core.store import files
from dossier_core.store.locks import locked
from dossier_core.sync import folder_names, paths, signatures
from dossier_core.sync.folder_names import Taken
from dossier_core.sync.ledger import UNSENT, Topic

_STAGING = f"{files.TEMP_PREFIX}arriving"
_BATCH = 500  # topics; a save that creates one waits for a batch to be renamed
_FLUSHED_ONE_BY_ONE = 20  # topics; for more it is quicker to flush the whole disk


def fix_id(ctx: Context, name: FolderName, topic_id: str) -> None:
    """Write down an id that only follows from the folder's name, which may change."""
    if topic_id != derived_id("dos", slug_of(name)):
        return
    if "id" in ctx.store.folder(name).read().repairs:
        heal(ctx, name)


def wanted_name(visit: Visit, topic_id: str) -> FolderName:
    blob = visit.clone.file(visit.tip, paths.topic(topic_id) + paths.FOLDER)
    return folder_names.wanted(blob, from_team=visit.remote.is_team)


def place(visit: Visit, holdings: Holdings, topic_ids: Sequence[str]) -> None:
    """Each is built under a temporary name, so that it appears whole or not at all."""
    staging = visit.ctx.store.home / _STAGING
    shutil.rmtree(staging, ignore_errors=True)  # of a round that died
    for start in range(0, len(topic_ids), _BATCH):
        staging.mkdir(mode=0o700)
        try:
            _place_batch(visit, holdings, topic_ids[start : start + _BATCH], staging)
        finally:
            shutil.rmtree(staging)


def _place_batch(visit: Visit, holdings: Holdings, topic_ids: Sequence[str], staging: Path) -> None:
    staged = {}
    for topic_id in topic_ids:
        name = wanted_name(visit, topic_id)
        with visit.alone(paths.topic(topic_id), slug_of(name)):
            if _stage(visit, topic_id, name, staging):
                staged[topic_id] = name
    if not staged:
        return
    _flush(staging, len(staged))
    with _naming(visit, holdings) as names:
        for topic_id, name in staged.items():
            with visit.alone(paths.topic(topic_id), slug_of(name)):
                names.move_in(staging / topic_id, topic_id, name)


def _stage(visit: Visit, topic_id: str, name: FolderName, staging: Path) -> bool:
    theirs, notices = visit.topic_at(visit.tip, topic_id)
    if not theirs:
        return False
    visit.notices += [notice.about(slug_of(name)) for notice in notices]
    path = staging / topic_id
    path.mkdir(mode=0o700)
    place_files(path, theirs)
    place_version(path, theirs, from_team=visit.remote.is_team)
    if visit.remote.is_team:
        # First, or a round that died here would leave it looking like an unshared topic of ours.
        sharing.arrived(visit.ctx, visit.remote.name, topic_id, theirs)
    return True


def _flush(staging: Path, topics: int) -> None:
    """Or a power cut could leave empty files, which the next round would take for edits."""
    if topics > _FLUSHED_ONE_BY_ONE:
        os.sync()
        return
    for path in staging.rglob("*"):
        files.sync_path(path)


def follow_renames(visit: Visit, holdings: Holdings, wanted: Mapping[str, FolderName]) -> None:
    if not wanted:
        return
    before = {topic_id: holdings.folders[topic_id] for topic_id in wanted}
    with _naming(visit, holdings) as names:
        # Twice, since one may want the name that another is about to leave.
        for topic_id, name in [*wanted.items()] * 2:
            with visit.alone(paths.topic(topic_id), slug_of(name)):
                names.rename_towards(topic_id, name)
    for topic_id, old in before.items():
        new = holdings.folders[topic_id]
        if slug_of(new) != slug_of(old):
            message = f"{old} is now {new}, since it was renamed on another of your machines."
            visit.notices.append(Notice("sync_renamed", message))


@contextmanager
def _naming(visit: Visit, holdings: Holdings) -> Iterator["_Names"]:
    store = visit.ctx.store
    with locked(store.run() / "create.lock"):
        names = _Names(visit, holdings)
        try:
            yield names
        finally:
            files.sync_path(store.home)
            store.catalog.all_written(names.touched)


class _Names:
    def __init__(self, visit: Visit, holdings: Holdings) -> None:
        self._visit = visit
        self._home = visit.ctx.store.home
        self._folders = holdings.folders
        self._ids = {name: topic_id for topic_id, name in holdings.folders.items()}
        self._taken = Taken(self._home)
        self.touched: list[FolderName] = []

    def move_in(self, staged: Path, topic_id: str, wanted: FolderName) -> None:
        visit = self._visit
        name = wanted
        signature = signatures.of_topic(staged)
        if not self._clear(wanted):
            name = self._taken.free_like(wanted, topic_id)
            message = f"Another {slug_of(wanted)} is here, so the one that arrived is {name}."
            visit.notices.append(Notice("sync_renamed", message))
            signature = UNSENT
        if topic_id in visit.ledger.topics:
            message = (
                f"The folder of {slug_of(name)} was gone, and sync has brought it back. "
                "To put a topic away, archive it."
            )
            visit.notices.append(Notice("sync_restored", message))
        self._put(staged, topic_id, name)
        visit.ledger.topics[topic_id] = Topic(folder=name, signature=signature)
        visit.received.add(paths.topic(topic_id))

    def rename_towards(self, topic_id: str, wanted: FolderName) -> None:
        current = self._folders[topic_id]
        if current == wanted:
            return
        if self._clear(wanted, besides=current):
            self._rename(topic_id, wanted)
        elif not current.startswith(f"{wanted}-{topic_id[-6:]}"):
            self._rename(topic_id, self._taken.free_like(wanted, topic_id))

    def _clear(self, name: FolderName, besides: str = "") -> bool:
        """Whether the name is free, once our topics that have never been sent have made way."""
        holders = self._taken.holders(name) - {besides}
        if not all(self._makes_way(holder) for holder in holders):
            return False
        for holder in holders:
            topic_id = self._ids[holder]
            new = self._taken.free_like(holder, topic_id)
            self._rename(topic_id, new)
            message = f"{holder} is now {new}, since another of your machines has its own {name}."
            self._visit.notices.append(Notice("sync_renamed", message))
        return True

    def _makes_way(self, holder: FolderName) -> bool:
        visit = self._visit
        if visit.remote.is_team or holder not in self._ids:
            return False
        return not visit.files(visit.tip, paths.topic(self._ids[holder]))

    def _rename(self, topic_id: str, new: FolderName) -> None:
        ctx = self._visit.ctx
        old = self._folders[topic_id]
        folder = ctx.store.folder(old)
        with folder.lock():
            fix_id(ctx, old, topic_id)
            self._put(folder.path, topic_id, new)
        self._taken.remove(old)
        del self._ids[old]
        self.touched.append(old)
        self._visit.ledger.topics[topic_id] = Topic(folder=new)

    def _put(self, source: Path, topic_id: str, name: FolderName) -> None:
        target = self._home / name
        files.make_folder(target.parent)
        source.rename(target)
        self._taken.add(name)
        self._folders[topic_id] = name
        self._ids[name] = topic_id
        self.touched.append(name)
