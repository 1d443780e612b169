"""How to read what the Go tool wrote, where that differs from Dossier's own files. Nothing is converted."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dossier_core.model.fields import describe
from dossier_core.store import files

# These modules call this one.
if TYPE_CHECKING:
    from dossier_core.store.audit import Entry
    from dossier_core.store.document import Document
    from dossier_core.store.eventlog import Event

    FindVersion = Callable[[str], Document | None]

# What its later versions write in `dossier.md`. These are recognised and stay as written.
STATUSES = {
    "spark": "active",
    "define": "active",
    "execute": "active",
    "review": "active",
    "delegated": "waiting",
    "done": "resolved",
}
PRIORITIES = ("max", "high", "medium", "low")
QUESTIONS_HEADING = "Open Questions"

# It names revisions differently and keeps no copy of the current one. This event of ours gives
# the version that it left a name of ours.
ADOPTED = "adopted"

_SHARD = ".log"
_DIFF = "\n\n## Diff against current\n"


def proposal_in(conflict_body: str) -> str:
    """Its conflict files end with a diff."""
    return conflict_body.rpartition(_DIFF)[0] or conflict_body


def merge_source(conflict_id: str, entries: Iterable[Entry]) -> str | None:
    """It names the source of a merge's conflict only in the audit log."""
    pattern = re.compile(rf"Merge conflict {re.escape(conflict_id)} with source ([^:\s]+)")
    for entry in entries:
        if found := pattern.match(entry.message):
            return found[1]
    return None


def shards_in(audit_folder: Path) -> list[Path]:
    """Its later versions keep an audit log for each author."""
    return [audit_folder / name for name in files.names_in(audit_folder) if name.endswith(_SHARD)]


def shard_author(log: Path) -> str:
    """Nothing, for a log that is no shard."""
    if log.name.endswith(_SHARD) and log.name != "audit.log":
        return log.stem
    return ""


def link_shards(by_file: list[list[Event]]) -> None:
    """Its events do not say what they follow in other files, but the revision they start from does."""
    makers: dict[str, str] = {}
    for events in by_file:
        for event in events:
            after = event.record.get("after_revision")
            if after and after != event.record.get("before_revision"):
                makers.setdefault(str(after), event.id)
    for events in by_file:
        for position, event in enumerate(events):
            maker = makers.get(str(event.record.get("before_revision")))
            if event.is_early and maker and maker not in event.follows:
                events[position] = event._replace(follows=(*event.follows, maker))


def wrote(entry: Entry) -> bool:
    """It names the dossier and no actor."""
    return bool(entry.dossier_id) and not entry.actor and entry.event != ADOPTED


def may_have_left(current: Document, last: Entry, find: FindVersion) -> bool:
    """Whether this version can be what it saved with the log's last entry, and so no hand edit.

    Its log names the fields that a save changed, and says nothing when it changed the text.
    """
    if last.actor or last.event == ADOPTED:
        return False
    before = find(last.before_revision)
    if not before or last.event not in ("save", "status_changed") or find(last.after_revision):
        return True
    changed = before.fields.changes_to(current.fields)
    for key, described in zip(changed, describe(before.fields, current.fields), strict=True):
        # It words questions as counts, and escapes free text in its own way.
        logged_as = described if key == "status" else key
        if logged_as not in last.message:
            return False
    return not last.message or before.body.split() == current.body.split()


def aliases(entries: Iterable[Entry], kept: Collection[str]) -> dict[str, str]:
    """Our name for each of its revisions that was current when we took over."""
    found = {}
    for entry in entries:
        if entry.event == ADOPTED and entry.before_revision and entry.before_revision not in kept:
            found[entry.before_revision] = entry.after_revision
    return found


def with_unlogged_saves(entries: Sequence[Entry], find: FindVersion) -> list[Entry]:
    """It leaves some saves out of its log; the next entry shows that there was one."""
    filled: list[Entry] = []
    logged = {"", *(entry.after_revision for entry in entries)}
    latest = ""
    for entry in entries:
        is_gap = latest and entry.before_revision not in logged
        missed = find(entry.before_revision) if is_gap else None
        if missed:
            logged.add(entry.before_revision)
            save = type(entry)(
                ts=min(max(filled[-1].ts, missed.updated_at), entry.ts),
                event="save",
                before_revision=latest,
                after_revision=entry.before_revision,
                parents=(latest,),
            )
            filled.append(save)
        filled.append(entry)
        latest = entry.after_revision or latest
    return filled
