"""A `dossier.md` in which git left conflict markers.

It reads as its first side with an open conflict that proposes the other. Reading writes nothing, so
`git merge --abort` and a read-only store both work; the next write makes it so on disk.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model import markers
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Fields
from dossier_core.model.ids import derived_id, revision_of
from dossier_core.model.markers import Hunk
from dossier_core.store import files, frontmatter, git
from dossier_core.store.conflicts import EDIT, Conflict, ConflictFolder
from dossier_core.store.document import Document
from dossier_core.store.merge_base import Ancestry, shared_version

if TYPE_CHECKING:
    from dossier_core.store.folder import Folder

# The keys that a conflict carries, or that never clash.
_MERGED_KEYS = {*Fields._fields, "created_at", "updated_at", "last_touched_at", "merged_into"}


class Unmerged(NamedTuple):
    content: bytes  # as git left it
    current: Document
    others: list[Document]
    conflicts: list[Conflict]  # none if the sides differ only in their timestamps

    @property
    def has_more_than_conflicts_hold(self) -> bool:
        """Whether another side's frontmatter has its own comments, or keys that are not fields."""
        return any(not _extras(other) <= _extras(self.current) for other in self.others)


def _extras(version: Document) -> set[str]:
    yaml = frontmatter.parse(version.content.decode(), version.path).yaml
    keys = {f"{key}: {value}" for key, value in yaml.values.items() if key not in _MERGED_KEYS}
    comments = {f" {row}".partition(" #")[2].strip() for row in yaml.text.split("\n")}
    return (keys | comments) - {""}


def read(folder: Folder, content: bytes, modified: float) -> Unmerged | None:
    """None if git left no markers in this content of the folder's `dossier.md`."""
    if markers.OPENING not in content:
        return None
    ancestry = Ancestry(folder)
    rows = markers.rows_of(frontmatter.decoded(content, folder.file))
    hunks = _left_by_git(folder, rows, ancestry)
    if not hunks:
        return None
    try:
        texts = _sides(folder, rows, hunks, ancestry)
        sides = [Document(text.encode(), folder.file, folder.slug, modified) for text in texts]
    except DossierError:
        cause = "git left a conflict here, and one of its sides cannot be read"
        error = frontmatter.unreadable(folder.file, hunks[0].start + 1, cause)
        details = {**error.details, "reason": "git_markers"}
        raise DossierError(error.code, error.message, details=details) from None
    ours, *others = sides
    latest = max(other.last_touched_at for other in others)
    current = ours.revised({}, None, latest) if latest > ours.last_touched_at else ours
    current.modified = ours.modified
    conflicts: list[Conflict] = []
    for theirs in others:
        if theirs.state == ours.state or any(_proposes(known, ours, theirs) for known in conflicts):
            continue
        base = _base(rows, hunks, ancestry, ours, theirs) if len(others) == 1 else None
        conflict = Conflict(
            id=derived_id("conf", revision_of(content) + theirs.revision),
            dossier_id=current.id,
            kind=EDIT,
            ts=theirs.updated_at,
            base_revision=base.revision if base else "",
            body=theirs.body,
            fields=ours.fields.changes_to(theirs.fields),
            actor="git",
            refused_at=current.revision,
            base_text=base.content.decode() if base else "",
        )
        conflicts.append(conflict)
    return Unmerged(content=content, current=current, others=others, conflicts=conflicts)


def _proposes(conflict: Conflict, ours: Document, theirs: Document) -> bool:
    return conflict.body == theirs.body and ours.fields.updated(conflict.fields) == theirs.fields


def _left_by_git(folder: Folder, rows: Sequence[str], ancestry: Ancestry) -> list[Hunk]:
    """A hunk in a code block is a quotation, unless something else shows that git put it there."""
    hunks = markers.find(rows)
    if not hunks or not (markers.outside_code(rows, hunks) or git.is_unmerged(folder.file)):
        return []
    hunks = markers.find(rows, ancestry.latest_bodies)
    labels = {hunk.labels for hunk in markers.outside_code(rows, hunks)}
    if labels:
        return [hunk for hunk in hunks if hunk.labels in labels]
    return hunks if git.is_unmerged(folder.file) else []


def _sides(
    folder: Folder,
    rows: Sequence[str],
    hunks: Sequence[Hunk],
    ancestry: Ancestry,
) -> list[str]:
    """Ours first. There are more than two where markers were committed and then merged again."""
    found = []
    for text in (markers.side(rows, hunks, "ours"), markers.side(rows, hunks, "theirs")):
        inner_rows = markers.rows_of(text)
        inner = markers.outside_code(inner_rows, markers.find(inner_rows, ancestry.latest_bodies))
        found += _sides(folder, inner_rows, inner, ancestry) if inner else [text]
    return found


def _base(
    rows: Sequence[str], hunks: Sequence[Hunk], ancestry: Ancestry, ours: Document, theirs: Document
) -> Document | None:
    if all(hunk.base is not None for hunk in hunks):
        with suppress(DossierError):  # as when both sides created the file
            return Document(markers.side(rows, hunks, "base").encode(), ours.path, ours.stored_slug)
    if common := ancestry.common_version(ours, theirs):
        return common
    body = markers.shared(rows, hunks, from_row=ours.body_start[1] - 1)
    return shared_version(ours, theirs, body)


def pending(folder: Folder) -> Unmerged | None:
    """None too if the file cannot be read, which is for its reader to report."""
    try:
        return read(folder, *folder.content_of(folder.file))
    except (DossierError, OSError):
        return None


def write_down(folder: Folder, found: Unmerged) -> None:
    """Store the conflicts, and then take the markers out. The caller holds the lock."""
    for version in (found.current, *found.others):
        folder.keep(version)
    for conflict in found.conflicts:
        folder.conflicts.add(conflict)
    if found.has_more_than_conflicts_hold:
        name = f"dossier.{derived_id('unmerged', revision_of(found.content))}.md"
        files.write(folder.path / name, found.content)
    target = folder.file.resolve()
    with files.staged(target.parent, [found.current.content]) as temp:
        if target.read_bytes() != found.content:
            raise DossierError("store_busy", f"{folder.file} is being edited. Nothing was saved.")
        files.publish(temp, target)


class OpenConflicts(ConflictFolder):
    """Those in `conflicts/`, and those that are still markers in `dossier.md`."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder.path)
        self._owner = folder

    def _marked(self) -> dict[str, Conflict]:
        found = pending(self._owner)
        return {conflict.id: conflict for conflict in found.conflicts} if found else {}

    def ids(self) -> tuple[str, ...]:
        return tuple(sorted({*super().ids(), *self._marked()}))

    def read(self, conflict_id: str) -> Conflict:
        return self._marked().get(conflict_id) or super().read(conflict_id)
