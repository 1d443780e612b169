"""A topic's `dossier.md` with its history, audit log and conflicts, to and from a remote."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.service.commit import observe, writing
from dossier_core.service.context import Context
from dossier_core.service.syncing.arrival import Arrival
from dossier_core.store import files, renamed, unmerged
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder, Overtaken
from dossier_core.store.history import unrecorded
from dossier_core.sync import conflict_files, mirror
from dossier_core.sync.audit_logs import LOG, Logs
from dossier_core.sync.conflict_files import CONFLICT
from dossier_core.sync.parcel import Outgoing, Parcel

CURRENT = "dossier.md"
_VERSION = re.compile(r"history/(?P<revision>[\w-]+)\.md", re.ASCII)
_ATTEMPTS = 5


def is_version_path(name: str) -> bool:
    """Whether this path in a topic is one of those that this module carries."""
    return name == CURRENT or any(kind.fullmatch(name) for kind in (_VERSION, LOG, CONFLICT))


def take_version(
    ctx: Context, folder: Folder, theirs: Parcel, *, shared: Collection[str] | None = None
) -> list[Notice]:
    """Bring in what they have, merging if both sides have moved.

    From a team, `shared` are the ids of the topics that are shared with it.
    """
    if CURRENT not in theirs:
        return []
    with writing(ctx, folder):
        _read(folder)  # nothing is taken into a topic that has to be mended first
        their_version = _their_version(folder, theirs)
        _take_history(folder, theirs)
        notices = _take_current(ctx, folder, theirs, their_version, shared)
        opened = conflict_files.take(folder, theirs, from_team=shared is not None)
    notices += [conflict_notice(folder, conflict_id) for conflict_id in opened]
    with suppress(OSError, DossierError):  # the versions stay loose until the next try
        folder.pack_some_history()
    return notices


def conflict_notice(folder: Folder, conflict_id: str) -> Notice:
    message = (
        f"{folder.slug} was changed in two ways at once. Both are kept in conflict {conflict_id}: "
        "settle it in the app, or see `dossier conflicts`."
    )
    return Notice("open_conflict", message)


def _take_current(
    ctx: Context,
    folder: Folder,
    theirs: Parcel,
    their_version: Document,
    shared: Collection[str] | None,
) -> list[Notice]:
    were_open = folder.conflicts.ids()
    for _ in range(_ATTEMPTS):
        current = _read(folder)
        observe(ctx, folder, current)
        arrival = Arrival(ctx, folder, Logs(folder, theirs), current, their_version)
        with suppress(Overtaken):
            notices = arrival.take(shared)
            opened = [name for name in folder.conflicts.ids() if name not in were_open]
            return [*notices, *(conflict_notice(folder, name) for name in opened)]
    message = f"{folder.file} keeps changing under another program. It will be synced later."
    raise DossierError("store_busy", message)


def _read(folder: Folder) -> Document:
    try:
        return folder.read()
    except (DossierError, OSError) as error:
        message = f"{folder.why_unreadable(error)}. It is not synced until it can be read."
        raise DossierError("invalid_frontmatter", message) from None


def their_document(folder: Folder, theirs: Parcel) -> Document:
    return Document(theirs[CURRENT].read(), Path("the remote's dossier.md"), folder.slug)


def _their_version(folder: Folder, theirs: Parcel) -> Document:
    ours = _read(folder)
    version = their_document(folder, theirs)
    if version.id != ours.id:
        raise DossierError("invalid_input", f"The remote's {folder.slug} is another topic.")
    redacted = renamed.revision_now(folder.home, version.revision)
    if redacted != version.revision:
        return folder.version(redacted) or version
    return version


def their_revisions(theirs: Parcel) -> dict[str, str]:
    """Their paths, by revision."""
    matches = filter(None, map(_VERSION.fullmatch, theirs))
    return {match["revision"]: match.string for match in matches}


def _take_history(folder: Folder, theirs: Parcel) -> None:
    kept = set(folder.revisions())
    for revision, name in their_revisions(theirs).items():
        was_redacted = renamed.revision_now(folder.home, revision) != revision
        if revision not in kept and not was_redacted:
            files.make_folder(folder.history)
            files.write(folder.path / name, theirs[name].read())


def place_version(path: Path, theirs: Parcel, *, from_team: bool = False) -> None:
    """Write a topic that is new here into a staging folder, which the caller makes durable."""
    for name in filter(is_version_path, theirs):
        if from_team and CONFLICT.fullmatch(name) and conflict_files.is_topic_merge(name, theirs):
            continue
        target = mirror.make_parents(path, name, sync=False)
        target.touch(mode=0o600)
        target.write_bytes(theirs[name].read())


def recorded_version(ctx: Context, folder: Folder) -> Document:
    """The current version, with a hand edit put on the record. The caller holds the lock."""
    current = _read(folder)
    if unrecorded(folder, current, ctx.store.now()) or unmerged.pending(folder):
        with writing(ctx, folder):
            current = _read(folder)
            observe(ctx, folder, current)
    return current


def require_taken(ctx: Context, folder: Folder, current: Document, theirs: Parcel) -> None:
    """Refuse to send `current` in the place of a version that it does not descend from."""
    if CURRENT not in theirs or theirs[CURRENT].holds(current.content):
        return
    arrival = Arrival(ctx, folder, Logs(folder, theirs), current, _their_version(folder, theirs))
    if not arrival.is_taken:
        message = f"The remote has changes to {folder.slug} that are still to be taken in."
        raise DossierError("concurrent_edit", message)


def our_version(ctx: Context, folder: Folder, theirs: Parcel) -> Outgoing:
    """Only what they lack."""
    with folder.lock():
        current = recorded_version(ctx, folder)
        require_taken(ctx, folder, current, theirs)
        writes = Logs(folder, theirs).outgoing() | conflict_files.outgoing(folder, theirs)
        for revision in sorted(set(folder.revisions()) - their_revisions(theirs).keys()):
            version = folder.version(revision)
            if version:
                writes[f"history/{revision}.md"] = version.content
    if CURRENT not in theirs or not theirs[CURRENT].holds(current.content):
        writes[CURRENT] = current.content
    return writes
