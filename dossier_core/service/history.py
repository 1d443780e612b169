"""Who changed what and when; differences between revisions; and going back to one."""

import shlex
from collections.abc import Sequence
from datetime import datetime
from difflib import unified_diff
from typing import NamedTuple

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import Fields, describe
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service.commit import Saved, writing
from dossier_core.service.context import Context
from dossier_core.service.recovering import recover
from dossier_core.service.saving import SaveRequest, save
from dossier_core.store import go_format
from dossier_core.store.audit import Entry
from dossier_core.store.audit_entry import SYNC_MERGE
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
        cause = folder.why_unreadable(error)
        warning = Notice("unreadable", f"{cause}. {_way_back(folder, history)}")
        return _Opened(history=history, current=None, warnings=[warning])
    return _Opened(history=Timeline(folder, current, ctx.store.now()), current=current, warnings=[])


def _way_back(folder: Folder, history: Timeline) -> str:
    revision = history.newest()
    if not revision:
        return "No earlier version is on record, so mend the file by hand."
    command = shlex.join(["dossier", "restore", folder.slug, revision[:12]])
    if not folder.file.exists():
        return f"`{command}` brings back the last version on record."
    return (
        f"Mend the file, or `{command}` brings back the last version on record "
        "and keeps this file beside it."
    )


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
    opened = _open(ctx, ctx.store.locate(ref, by_name=True))
    entries = _entries_to_show(opened.history)
    end = max(0, len(entries) - offset)
    entries = entries[:end]
    warnings = opened.warnings
    left_out = len(entries) - limit
    if left_out > 0:
        warnings.append(Notice("more", f"{left_out} earlier events; raise the limit to see them."))
    me = ctx.author
    # Oldest first, so that each version is read once.
    events = [_event(opened.history, entry, me) for entry in entries[-limit:]]
    events.reverse()
    return Result(events, warnings)


def _entries_to_show(history: Timeline) -> list[Entry]:
    revisions = history.revisions()
    shown = []
    merges = set()  # two machines may each have made the same one
    for entry in history.entries:
        if entry.event == SYNC_MERGE:
            if entry.after_revision in merges or not entry.makes_version:
                continue
            merges.add(entry.after_revision)
        if entry.event == "merge_started":
            continue
        if entry.event == go_format.ADOPTED and entry not in revisions:
            continue
        shown.append(entry)
    return shown


def _changes(history: Timeline, entry: Entry) -> list[str]:
    """From the entry where it tells all, since reading a page of large versions is slow."""
    changes = []
    if entry.message:
        changes.append(entry.message)
    edited = entry.edited
    if edited is None and entry.makes_version:
        before = history.version(entry.before_revision)
        after = history.version(entry.after_revision)
        if before and after:
            edited = edited_sections(before, after)
            # The Go tool's version can hold a later change of lead than its entry made.
            if not entry.message and not go_format.wrote(entry):
                changes += describe(before.fields, after.fields)
    if edited:
        headings = ", ".join(heading or "the text" for heading in edited)
        changes.append(f"edited {headings}")
    return changes


def _event(history: Timeline, entry: Entry, me: str) -> Event:
    changes = []
    is_first = entry.after_revision and not entry.before_revision
    if is_first and entry.event == go_format.ADOPTED:
        changes.append("first version on record")
    elif is_first:
        changes.append("created")
    changes += _changes(history, entry)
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
    field_lines = []
    for key in Fields._fields:
        value = version.fields.value(key)
        texts = [value] if isinstance(value, str) else value
        field_lines += [f"{key}: {text}" for text in texts if text]
    field_lines += [f"tag: {tag}" for tag in version.tags]
    field_lines += [f"alias: {alias}" for alias in version.aliases]
    if version.private:
        field_lines.append("private")
    if version.marks_priority_chosen:
        field_lines.append("priority chosen")
    body = version.body.replace("\r\n", "\n").removesuffix("\n")
    return [*field_lines, "", *body.split("\n")]


def diff(ctx: Context, ref: Ref, start: str | None = None, end: str = "current") -> Result[Diff]:
    """With no `start`, the last change; with an empty one, all of `end` as new."""
    opened = _open(ctx, ctx.store.locate(ref, by_name=True))
    history = opened.history
    if start is None:
        start = _before_last_change(history)
    old_name = ""
    old = None
    if start:
        old_name, old = history.lookup(start)
    new_name, new = history.lookup(end)
    lines = unified_diff(
        _lines(old), _lines(new), fromfile=old_name or "nothing", tofile=new_name, lineterm=""
    )
    text = "".join(f"{line}\n" for line in lines)
    return Result(Diff(from_revision=old_name, to_revision=new_name, diff=text), opened.warnings)


def _before_last_change(history: Timeline) -> str:
    """The newest earlier revision that was kept, if any was."""
    for entry in reversed(history.revisions()):
        if history.version(entry.before_revision):
            return entry.before_revision
    return ""


def restore(ctx: Context, ref: Ref, revision: str, base_revision: str = "") -> Result[Saved]:
    """Save an earlier version's body, fields, tags and aliases as a new version."""
    folder = ctx.store.locate(ref)
    with writing(ctx, folder):
        opened = _open(ctx, folder)
        if not opened.current:
            return recover(ctx, folder, opened.history, revision)
    name, wanted = opened.history.lookup(revision)
    base = opened.history.version(base_revision) or opened.current
    request = SaveRequest(
        base_revision=base_revision or base.revision,
        message=f"restored {name[:12]}",
        reverts=True,
    )
    return save(ctx, ref, request.leading(base, to=wanted))
