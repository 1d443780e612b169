"""Who changed what and when; differences between revisions; and going back to one."""

import shlex
from collections.abc import Sequence
from datetime import datetime
from difflib import unified_diff
from typing import NamedTuple

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import Fields, describe
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service.commit import Saved, writing
from dossier_core.service.context import Context
from dossier_core.service.recovering import recover
from dossier_core.service.saving import SaveRequest, save
from dossier_core.store import go_format
from dossier_core.store.audit import Entry
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.history import Timeline, edited_sections


class Event(NamedTuple):
    ts: datetime
    event: str
    actor: str
    session_id: str
    changes: Sequence[str]
    revision: str  # what the dossier was afterwards; empty if that was not kept
    previous_revision: str
    author: str = ""
    who: str = ""  # to show: the author if that is someone else, otherwise the actor


class Diff(NamedTuple):
    from_revision: str
    to_revision: str
    diff: str


class _Opened(NamedTuple):
    history: Timeline
    current: Document | None  # None if dossier.md is unreadable or missing
    warnings: list[str]


def _open(ctx: Context, folder: Folder) -> _Opened:
    try:
        current = folder.read()
    except (DossierError, OSError) as error:
        history = Timeline(folder, None, ctx.store.now())
        warning = f"{folder.why_unreadable(error)}. {_way_back(folder, history)}"
        return _Opened(history=history, current=None, warnings=[warning])
    return _Opened(history=Timeline(folder, current, ctx.store.now()), current=current, warnings=[])


def _way_back(folder: Folder, history: Timeline) -> str:
    revision = history.newest()
    if not revision:
        return "No earlier version is on record, so mend the file by hand."
    command = shlex.join(["dossier", "restore", folder.slug, revision[:12]])
    if not folder.file.exists():
        return f"`{command}` brings back the last version on record."
    return f"Mend the file, or `{command}` brings back the last version on record and keeps this file beside it."


def recovery_advice(ctx: Context, folder: Folder) -> str:
    """What to do about a `dossier.md` that cannot be read."""
    try:
        return _way_back(folder, Timeline(folder, None, ctx.store.now()))
    except OSError:
        return "Check the folder's permissions."


def timeline(ctx: Context, ref: Ref, limit: int = 50, offset: int = 0) -> Result[list[Event]]:
    """Newest first, leaving out the `offset` newest."""
    if limit < 1:
        raise invalid("limit starts at 1.")
    history, _, warnings = _open(ctx, ctx.store.locate(ref, by_name=True))
    made = history.revisions()
    entries = [
        e
        for e in history.entries
        if e.event != "merge_started" and (e.event != go_format.ADOPTED or e in made)
    ]
    entries = entries[: max(0, len(entries) - offset)]
    if len(entries) > limit:
        warnings.append(f"{len(entries) - limit} earlier events; raise the limit to see them.")
    me = ctx.author
    # Oldest first, so that each version is read once.
    events = [_event(history, entry, me) for entry in entries[-limit:]]
    return Result(events[::-1], warnings)


def _changes(history: Timeline, entry: Entry) -> list[str]:
    """From the entry where it tells all, since reading a page of large versions is slow."""
    changes = [entry.message] if entry.message else []
    edited = entry.edited
    if edited is None and entry.makes_version:
        before, after = (
            history.version(entry.before_revision),
            history.version(entry.after_revision),
        )
        if before and after:
            edited = edited_sections(before, after)
            # The Go tool's version can hold a later change of lead than its entry made.
            if not entry.message and not go_format.wrote(entry):
                changes += describe(before.fields, after.fields)
    if edited:
        changes.append(f"edited {', '.join(heading or 'the text' for heading in edited)}")
    return changes


def _event(history: Timeline, entry: Entry, me: str) -> Event:
    changes = _changes(history, entry)
    if not entry.before_revision and entry.after_revision:
        changes.insert(
            0, "first version on record" if entry.event == go_format.ADOPTED else "created"
        )
    if entry.artifacts_added:
        changes.append(f"added {count(len(entry.artifacts_added), 'source')}")
    actor = entry.actor or "unknown"
    return Event(
        ts=entry.ts,
        event=entry.event,
        actor=actor,
        session_id=entry.session_id,
        changes=changes or [entry.event.replace("_", " ")],
        revision=history.kept_name(entry.after_revision),
        previous_revision=history.kept_name(entry.before_revision),
        author=entry.author,
        who=actor if entry.author in ("", me) else entry.author,
    )


def _lines(version: Document | None) -> list[str]:
    """Fields and body, without the timestamps that differ between any two versions."""
    if not version:
        return []
    values = ((key, version.fields.value(key)) for key in Fields._fields)
    fields = [
        f"{key}: {text}"
        for key, value in values
        for text in ([value] if isinstance(value, str) else value)
        if text
    ]
    return [*fields, "", *version.body.replace("\r\n", "\n").removesuffix("\n").split("\n")]


def diff(ctx: Context, ref: Ref, start: str | None = None, end: str = "current") -> Result[Diff]:
    """With no `start`, the last change; with an empty one, all of `end` as new."""
    history, _, warnings = _open(ctx, ctx.store.locate(ref, by_name=True))
    if start is None:
        earlier = (
            e.before_revision
            for e in reversed(history.revisions())
            if history.version(e.before_revision)
        )
        start = next(earlier, "")
    old_name, old = history.lookup(start) if start else ("", None)
    new_name, new = history.lookup(end)
    rows = unified_diff(_lines(old), _lines(new), old_name or "nothing", new_name, lineterm="")
    return Result(Diff(old_name, new_name, "".join(f"{row}\n" for row in rows)), warnings)


def restore(ctx: Context, ref: Ref, revision: str, base_revision: str = "") -> Result[Saved]:
    """Save an earlier version's body and fields as a new version."""
    folder = ctx.store.locate(ref)
    with writing(ctx, folder):
        history, current, _ = _open(ctx, folder)
        if not current:
            return recover(ctx, folder, history, revision)
    name, old = history.lookup(revision)
    base = history.version(base_revision) or current
    request = SaveRequest(
        base_revision or base.revision,
        old.body,
        (),
        base.fields.changes_to(old.fields),
        message=f"restored {name[:12]}",
        reverts=True,
    )
    return save(ctx, ref, request)
