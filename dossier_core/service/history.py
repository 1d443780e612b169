"""Who changed what and when; differences between revisions; and going back to one."""

import shlex
from collections.abc import Sequence
from datetime import datetime
from difflib import unified_diff
from typing import NamedTuple

from dossier_core.model import sections
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import Fields, describe
from dossier_core.model.result import Result
from dossier_core.model.text import count
from dossier_core.service.commit import Saved, writing
from dossier_core.service.context import Context
from dossier_core.service.recovering import recover
from dossier_core.service.saving import SaveRequest, save
from dossier_core.store.audit import Entry
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.history import Timeline


class Event(NamedTuple):
    ts: datetime
    event: str
    actor: str
    session_id: str
    changes: Sequence[str]
    revision: str  # what the dossier was afterwards; empty if that was not kept
    previous_revision: str
    author: str = ""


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


def timeline(ctx: Context, ref: str, limit: int = 50) -> Result[list[Event]]:
    """Newest first."""
    if limit < 1:
        raise invalid("limit starts at 1.")
    history, _, warnings = _open(ctx, ctx.store.locate(ref, by_name=True))
    made = history.revisions()
    entries = [e for e in history.entries if e.event != "merge_started" and (e.event != "adopted" or e in made)]
    if len(entries) > limit:
        warnings.append(f"{len(entries) - limit} earlier events; raise the limit to see them.")
    return Result([_event(history, entry) for entry in reversed(entries[-limit:])], warnings)


def _event(history: Timeline, entry: Entry) -> Event:
    before, after = history.version(entry.before_revision), history.version(entry.after_revision)
    changes = [entry.message] if entry.message else []
    if before and after:
        # A Go history file can hold a later change of lead than its entry made.
        from_go = entry.dossier_id and not entry.actor and entry.event != "adopted"
        changes += [] if entry.message or from_go else describe(before.fields, after.fields)
        old, new = ({s.key: s for s in sections.split(version.body)} for version in (before, after))
        touched = [
            s.heading or "the text"
            for k, s in (old | new).items()
            if k not in old or k not in new or old[k].text.split() != s.text.split()
        ]
        changes += [f"edited {', '.join(touched)}"] if touched else []
    if not entry.before_revision and entry.after_revision:
        changes.insert(0, "first version on record" if entry.event == "adopted" else "created")
    if entry.artifacts_added:
        changes.append(f"added {count(len(entry.artifacts_added), 'source')}")
    return Event(
        ts=entry.ts,
        event=entry.event,
        actor=entry.actor or "unknown",
        session_id=entry.session_id,
        changes=changes or [entry.event.replace("_", " ")],
        revision=history.name(entry.after_revision) if after else "",
        previous_revision=history.name(entry.before_revision) if before else "",
        author=entry.author,
    )


def _lines(version: Document | None) -> list[str]:
    """Fields and body, without the timestamps that differ between any two versions."""
    if not version:
        return []
    values = ((key, version.fields.value(key)) for key in Fields._fields)
    fields = [
        f"{key}: {text}" for key, value in values for text in ([value] if isinstance(value, str) else value) if text
    ]
    return [*fields, "", *version.body.replace("\r\n", "\n").removesuffix("\n").split("\n")]


def diff(ctx: Context, ref: str, start: str | None = None, end: str = "current") -> Result[Diff]:
    """With no `start`, the last change; with an empty one, all of `end` as new."""
    history, _, warnings = _open(ctx, ctx.store.locate(ref, by_name=True))
    if start is None:
        earlier = (e.before_revision for e in reversed(history.revisions()) if history.version(e.before_revision))
        start = next(earlier, "")
    old_name, old = history.lookup(start) if start else ("", None)
    new_name, new = history.lookup(end)
    rows = unified_diff(_lines(old), _lines(new), old_name or "nothing", new_name, lineterm="")
    return Result(Diff(old_name, new_name, "".join(f"{row}\n" for row in rows)), warnings)


def restore(ctx: Context, ref: str, revision: str, base_revision: str = "") -> Result[Saved]:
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
    )
    # The caller chose a whole version, so what it has or has not read does not matter.
    return save(ctx._replace(session_id="", connection=""), ref, request)
