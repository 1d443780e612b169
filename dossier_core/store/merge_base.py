"""The version that two sides of a git conflict both came from, where git does not show it."""

from collections import deque
from functools import cached_property
from typing import Protocol

from dossier_core.model.fields import STATUSES, Value
from dossier_core.store.audit import AuditLog, Entry
from dossier_core.store.document import Document

_VERSIONS_OPENED = 8


class Recorded(Protocol):
    """What is needed here of a `Folder`, which itself reads through this module."""

    audit: AuditLog

    def version(self, revision: str) -> Document | None: ...


class Ancestry:
    """A topic's versions and their parents. After a git merge, its logs hold both sides'."""

    def __init__(self, folder: Recorded) -> None:
        self._folder = folder

    @cached_property
    def _made(self) -> list[Entry]:
        return [entry for entry in self._folder.audit.entries() if entry.makes_version]

    @cached_property
    def latest_bodies(self) -> list[str]:
        """Of the last version in each line of descent."""
        parents: set[str] = set()
        for entry in self._made:
            parents.update(entry.parents)
        tips = [entry for entry in self._made if entry.after_revision not in parents]
        latest = [*tips[-_VERSIONS_OPENED:], *self._made[-1:]]
        revisions = {entry.after_revision for entry in latest}
        versions = [self._folder.version(revision) for revision in revisions]
        return [version.body.replace("\r\n", "\n") for version in versions if version]

    def common_version(self, ours: Document, theirs: Document) -> Document | None:
        """None if in doubt: a wrong base takes one side's addition for the other's removal."""
        our_save = self._saved_as(ours)
        their_save = self._saved_as(theirs)
        if not our_save or not their_save:
            return None
        their_line = set(self._ancestors(their_save))
        shared = (name for name in self._ancestors(our_save) if name in their_line)
        common = next(shared, None)
        if common is None or common in (our_save, their_save):
            return None
        return self._folder.version(common)

    def _saved_as(self, side: Document) -> str | None:
        """Git merges other changes into a side, but leaves it the timestamp of its last save."""
        nearest = sorted(self._made, key=lambda entry: abs(entry.ts - side.last_touched_at))
        for entry in nearest[:_VERSIONS_OPENED]:
            version = self._folder.version(entry.after_revision)
            if version and version.last_touched_at == side.last_touched_at:
                return entry.after_revision
        return None

    def _ancestors(self, revision: str) -> list[str]:
        """Nearest first, beginning with itself."""
        parents: dict[str, list[str]] = {}
        for entry in self._made:
            parents.setdefault(entry.after_revision, []).extend(entry.parents)
        found: dict[str, None] = {}
        waiting = deque([revision])
        while waiting:
            name = waiting.popleft()
            if name not in found:
                found[name] = None
                waiting.extend(parents.get(name, ()))
        return list(found)


def shared_version(ours: Document, theirs: Document, body: str) -> Document | None:
    """A base that holds only what both sides have, so that neither seems to have removed anything.

    None if a field that differs has no third value, such as the urgency.
    """
    neutral = {}
    for key, their_value in ours.fields.changes_to(theirs.fields).items():
        neutral[key] = _neither(key, ours.fields.value(key), their_value)
    base = ours.revised(neutral, body, now=None)
    if base.fields != ours.fields.updated(neutral):
        return None
    return base


def _neither(key: str, mine: Value, other: Value) -> Value:
    """A value from which both sides' values look like changes."""
    if key == "status":
        return next(status for status in STATUSES if status not in (mine, other))
    if key == "open_questions":
        return tuple(question for question in mine if question in other)
    return ""
