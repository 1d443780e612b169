"""The version that two sides of a git conflict both came from, where git does not show it."""

from __future__ import annotations

from collections import deque
from functools import cached_property
from typing import TYPE_CHECKING

from dossier_core.model.fields import STATUSES, Value
from dossier_core.store.audit import Entry
from dossier_core.store.document import Document

if TYPE_CHECKING:
    from dossier_core.store.folder import Folder

_VERSIONS_OPENED = 8


class Ancestry:
    """A topic's versions and their parents. After a git merge, its logs hold both sides'."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    @cached_property
    def _made(self) -> list[Entry]:
        return [entry for entry in self._folder.audit.entries() if entry.makes_version]

    @cached_property
    def latest_bodies(self) -> list[str]:
        """Of the last version in each line of descent."""
        parents = {parent for entry in self._made for parent in entry.parents}
        tips = [entry for entry in self._made if entry.after_revision not in parents]
        latest = [*tips[-_VERSIONS_OPENED:], *self._made[-1:]]
        revisions = {entry.after_revision for entry in latest}
        versions = filter(None, map(self._folder.version, revisions))
        return [version.body.replace("\r\n", "\n") for version in versions]

    def common_version(self, ours: Document, theirs: Document) -> Document | None:
        """None if in doubt: a wrong base takes one side's addition for the other's removal."""
        mine, other = self._saved_as(ours), self._saved_as(theirs)
        if not mine or not other:
            return None
        their_line = set(self._ancestors(other))
        common = next((name for name in self._ancestors(mine) if name in their_line), None)
        if common is None or common in (mine, other):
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
    differing = ours.fields.changes_to(theirs.fields)
    neutral = {key: _neither(key, ours.fields.value(key), new) for key, new in differing.items()}
    base = ours.revised(neutral, body, None)
    is_as_meant = base.fields == ours.fields.updated(neutral)
    return base if is_as_meant else None


def _neither(key: str, mine: Value, other: Value) -> Value:
    if key == "status":
        return next(status for status in STATUSES if status not in (mine, other))
    if key == "open_questions":
        return tuple(question for question in mine if question in other)
    return ""
