"""Filling in a timeline that the Go tool began: its log leaves out some of what happened."""

from collections.abc import Callable, Collection, Iterable, Sequence

from dossier_core.model.fields import describe
from dossier_core.store.audit_entry import Entry
from dossier_core.store.document import Document
from dossier_core.store.go_format import ADOPTED

FindVersion = Callable[[str], Document | None]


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
    descriptions = describe(before.fields, current.fields)
    for key, description in zip(changed, descriptions, strict=True):
        # It words questions as counts, and escapes free text in its own way.
        logged_as = description if key == "status" else key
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
    logged = {entry.after_revision for entry in entries}
    latest = ""
    for entry in entries:
        start = entry.before_revision
        is_gap = latest and start and start not in logged
        if is_gap and (missed := find(start)):
            logged.add(start)
            not_before_the_last = max(filled[-1].ts, missed.updated_at)
            save = Entry(
                ts=min(not_before_the_last, entry.ts),
                event="save",
                before_revision=latest,
                after_revision=start,
                parents=(latest,),
            )
            filled.append(save)
        filled.append(entry)
        latest = entry.after_revision or latest
    return filled
