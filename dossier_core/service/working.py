"""Where a topic was last worked on, in which sessions, and what a spell of work changed."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.references import FolderName, Ref
from dossier_core.model.text import count
from dossier_core.service import history
from dossier_core.service.context import Context
from dossier_core.service.history import Event
from dossier_core.store import working_folders
from dossier_core.store.sessions import SessionRecord as SessionRecord
from dossier_core.store.sessions import sessions_of
from dossier_core.store.working_folders import WorkingFolder

_MOST_EVENTS = 300


class Mark(NamedTuple):
    """How things stood before the work."""

    dossier_id: str
    revision: str
    events: Sequence[Event]
    revisions: Mapping[str, str]  # of every topic, by id


class Changes(NamedTuple):
    folder: FolderName
    name: str
    events: Sequence[Event]  # the oldest first
    diff: str  # empty if the fields and the text are as they were
    other_topics: Sequence[str]  # the names of those that changed meanwhile

    @property
    def summary(self) -> str:
        changes = [change for event in self.events for change in event.changes]
        what = "; ".join(dict.fromkeys(changes)) or "nothing changed"
        if self.other_topics:
            what += f" · {count(len(self.other_topics), 'other topic')} changed"
        return f"{self.name}: {what}"


def recent_sessions(ctx: Context, dossier_id: str) -> list[SessionRecord]:
    """Those that the client still has, and so can resume. The last active comes first."""
    bound = sessions_of(ctx.store, dossier_id)
    return [session for session in bound if os.path.isfile(session.transcript_path)]


def session_ids(ctx: Context, ref: Ref) -> list[str]:
    """Of all that are bound to the topic, even one in which nothing has been said yet."""
    dossier_id = ctx.store.locate(ref, by_name=True).read().id
    return [session.session_id for session in sessions_of(ctx.store, dossier_id)]


def last_folder(ctx: Context, dossier_id: str) -> Path | None:
    """Whether the session was started from Dossier or picked the topic up by itself."""
    used = []
    remembered = working_folders.remembered(ctx.store, dossier_id)
    if remembered:
        used.append(remembered)
    for session in sessions_of(ctx.store, dossier_id):
        if session.cwd:
            used.append(WorkingFolder(path=Path(session.cwd), used_at=session.last_active))
    if not used:
        return None
    return max(used, key=lambda folder: folder.used_at).path


def mark(ctx: Context, ref: Ref) -> Mark:
    version = ctx.store.locate(ref).read()
    return Mark(
        dossier_id=version.id,
        revision=version.revision,
        events=history.timeline(ctx, ref, _MOST_EVENTS).data,
        revisions={row.id: row.revision for row in ctx.store.catalog.snapshot().rows},
    )


def changes_since(ctx: Context, before: Mark) -> Changes:
    folder = ctx.store.locate(before.dossier_id)
    version = folder.read()
    events = history.timeline(ctx, before.dossier_id, _MOST_EVENTS).data
    events.reverse()
    for earlier in before.events:
        if earlier in events:
            events.remove(earlier)
    diff = ""
    if version.revision != before.revision:
        diff = history.diff(ctx, before.dossier_id, before.revision).data.diff
    other_topics = [
        row.fields.name
        for row in ctx.store.catalog.snapshot().rows
        if row.id != before.dossier_id and row.revision != before.revisions.get(row.id)
    ]
    return Changes(
        folder=folder.name,
        name=version.fields.name,
        events=events,
        diff=diff,
        other_topics=sorted(other_topics),
    )
