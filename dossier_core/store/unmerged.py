"""A `dossier.md` in which git left conflict markers.

It reads as its first side with an open conflict that proposes the other. Reading writes nothing,
so `git merge --abort` and a read-only store both work; the next write makes it so on disk.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from dossier_core.model import markers
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Fields
from dossier_core.model.ids import derived_id, revision_of
from dossier_core.model.markers import Hunk
from dossier_core.model.references import Slug
from dossier_core.store import files, frontmatter, git
from dossier_core.store.conflicts import EDIT, Conflict, ConflictFolder
from dossier_core.store.document import Document
from dossier_core.store.merge_base import Ancestry, Recorded, shared_version

# The keys that a conflict carries, or that never clash.
_TIME_KEYS = ("created_at", "updated_at", "last_touched_at")
_MERGED_KEYS = {*Fields._fields, *_TIME_KEYS, "merged_into", "private"}


class TopicFolder(Recorded, Protocol):
    """What is needed here of a `Folder`, which itself reads through this module."""

    path: Path
    file: Path
    slug: Slug

    @property
    def conflicts(self) -> ConflictFolder: ...

    def content_of(self, path: Path) -> tuple[bytes, float]: ...

    def keep(self, version: Document) -> None: ...


class Unmerged(NamedTuple):
    content: bytes  # as git left it
    current: Document
    others: list[Document]
    conflicts: list[Conflict]  # none if the sides differ only in their timestamps

    @property
    def has_more_than_conflicts_hold(self) -> bool:
        """Whether another side's frontmatter has its own comments, or keys that are not fields."""
        kept = _extras(self.current)
        return any(_extras(other) - kept for other in self.others)


def _extras(version: Document) -> set[str]:
    yaml = frontmatter.parse(version.content.decode(), version.path).yaml
    extras = {f"{key}: {value}" for key, value in yaml.values.items() if key not in _MERGED_KEYS}
    for line in yaml.text.split("\n"):
        _, _, comment = f" {line}".partition(" #")
        if comment.strip():
            extras.add(comment.strip())
    return extras


def read(folder: TopicFolder, content: bytes, modified: float) -> Unmerged | None:
    """None if git left no markers in this content of the folder's `dossier.md`."""
    if markers.OPENING not in content:
        return None
    ancestry = Ancestry(folder)
    rows = markers.rows_of(frontmatter.decoded(content, folder.file))
    hunks = _left_by_git(folder, rows, ancestry)
    if not hunks:
        return None
    try:
        texts = _sides(rows, hunks, ancestry)
        sides = [Document(text.encode(), folder.file, folder.slug, modified) for text in texts]
    except DossierError:
        raise _unreadable_side(folder.file, line=hunks[0].start + 1) from None
    ours, *others = sides
    current = _as_private_as(others, _touched_as_late_as(others, ours))
    conflicts: list[Conflict] = []
    for theirs in others:
        if theirs.state == ours.state or any(_proposes(known, ours, theirs) for known in conflicts):
            continue
        base = None
        if len(others) == 1:
            base = _base(rows, hunks, ancestry, ours, theirs)
        conflict = Conflict(
            id=derived_id("conf", revision_of(content) + theirs.revision),
            dossier_id=current.id,
            kind=EDIT,
            ts=theirs.updated_at,
            base_revision="",
            body=theirs.body,
            fields=ours.fields.changes_to(theirs.fields),
            actor="git",
            refused_at=current.revision,
        )
        if base:
            conflict = conflict._replace(
                base_revision=base.revision, base_text=base.content.decode()
            )
        conflicts.append(conflict)
    return Unmerged(content=content, current=current, others=others, conflicts=conflicts)


def _unreadable_side(file: Path, line: int) -> DossierError:
    cause = "git left a conflict here, and one of its sides cannot be read"
    error = frontmatter.unreadable(file, line, cause)
    details = {**error.details, "reason": "git_markers"}
    return DossierError(error.code, error.message, details=details)


def _touched_as_late_as(others: Sequence[Document], ours: Document) -> Document:
    """Our side, with the latest time of any."""
    latest = max(other.last_touched_at for other in others)
    if latest <= ours.last_touched_at:
        return ours
    current = ours.revised({}, body=None, now=latest)
    current.modified = ours.modified
    return current


def _as_private_as(others: Sequence[Document], ours: Document) -> Document:
    """Our side, private if any side is."""
    if ours.private or not any(other.private for other in others):
        return ours
    current = ours.revised({}, body=None, now=None, private=True)
    current.modified = ours.modified
    return current


def _proposes(conflict: Conflict, ours: Document, theirs: Document) -> bool:
    return conflict.body == theirs.body and ours.fields.updated(conflict.fields) == theirs.fields


def _left_by_git(folder: TopicFolder, rows: Sequence[str], ancestry: Ancestry) -> list[Hunk]:
    """A hunk in a code block is a quotation, unless something else shows that git put it there."""
    hunks = markers.find(rows)
    if not hunks:
        return []
    if not markers.outside_code(rows, hunks) and not git.is_unmerged(folder.file):
        return []
    # Only now is the history worth opening, to tell which markers a save had stored as text.
    hunks = markers.find(rows, ancestry.latest_bodies)
    labels = {hunk.labels for hunk in markers.outside_code(rows, hunks)}
    if labels:
        return [hunk for hunk in hunks if hunk.labels in labels]
    if git.is_unmerged(folder.file):
        return hunks
    return []


def _sides(rows: Sequence[str], hunks: Sequence[Hunk], ancestry: Ancestry) -> list[str]:
    """Ours first. There are more than two where markers were committed and then merged again."""
    found = []
    for text in (markers.side(rows, hunks, "ours"), markers.side(rows, hunks, "theirs")):
        inner_rows = markers.rows_of(text)
        marked = markers.find(inner_rows, ancestry.latest_bodies)
        inner_hunks = markers.outside_code(inner_rows, marked)
        if inner_hunks:
            found += _sides(inner_rows, inner_hunks, ancestry)
        else:
            found.append(text)
    return found


def _base(
    rows: Sequence[str], hunks: Sequence[Hunk], ancestry: Ancestry, ours: Document, theirs: Document
) -> Document | None:
    if all(hunk.base is not None for hunk in hunks):
        with suppress(DossierError):  # as when both sides created the file
            text = markers.side(rows, hunks, "base")
            return Document(text.encode(), ours.path, ours.stored_slug)
    common = ancestry.common_version(ours, theirs)
    if common:
        return common
    _, first_body_line = ours.body_start
    body = markers.shared(rows, hunks, from_row=first_body_line - 1)
    return shared_version(ours, theirs, body)


def pending(folder: TopicFolder) -> Unmerged | None:
    """None too if the file cannot be read, which is for its reader to report."""
    try:
        content, modified = folder.content_of(folder.file)
        return read(folder, content, modified)
    except (DossierError, OSError):
        return None


def write_down(folder: TopicFolder, found: Unmerged) -> None:
    """Store the conflicts, and then take the markers out. The caller holds the lock."""
    for version in (found.current, *found.others):
        folder.keep(version)
    for conflict in found.conflicts:
        folder.conflicts.add(conflict)
    if found.has_more_than_conflicts_hold:
        copy_id = derived_id("unmerged", revision_of(found.content))
        files.write(folder.path / f"dossier.{copy_id}.md", found.content)
    target = folder.file.resolve()
    with files.staged(target.parent, [found.current.content]) as temp:
        if target.read_bytes() != found.content:
            raise DossierError("store_busy", f"{folder.file} is being edited. Nothing was saved.")
        files.publish(temp, target)


class OpenConflicts(ConflictFolder):
    """Those in `conflicts/`, and those that are still markers in `dossier.md`."""

    def __init__(self, folder: TopicFolder) -> None:
        super().__init__(folder.path)
        self._owner = folder

    def _marked(self) -> dict[str, Conflict]:
        found = pending(self._owner)
        if not found:
            return {}
        return {conflict.id: conflict for conflict in found.conflicts}

    def ids(self) -> tuple[str, ...]:
        return tuple(sorted({*super().ids(), *self._marked()}))

    def read(self, conflict_id: str) -> Conflict:
        return self._marked().get(conflict_id) or super().read(conflict_id)
