"""One dossier's folder: its current version, its history, and the commit of the next version."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from dossier_core.model import limits
from dossier_core.model.errors import DossierError
from dossier_core.model.ids import new_id
from dossier_core.model.references import FolderName, slug_of
from dossier_core.model.text import is_token
from dossier_core.store import files, frontmatter, renamed, unmerged
from dossier_core.store.archive import Archive
from dossier_core.store.audit import AuditLog
from dossier_core.store.document import Document
from dossier_core.store.locks import locked
from dossier_core.store.versions import Versions

# A full body still fits with Windows line ends.
_LARGEST = limits.BODY.size * 2 + limits.FRONTMATTER.size
_PACKED_BY_A_SAVE = 1 << 20  # larger versions would hold it up for seconds


class Overtaken(Exception):
    """`dossier.md` was edited by hand while a save was being prepared."""


class Folder:
    def __init__(self, home: Path, name: FolderName) -> None:
        self.home = home
        self.name = name
        self.path = home / name
        self.slug = slug_of(name)
        self.file = self.path / "dossier.md"
        self.history = self.path / "history"
        self.versions = Versions(self.history, self.lock)
        self.archive = Archive(self.path)
        self.audit = AuditLog(self.path, home)
        self.conflicts = unmerged.OpenConflicts(self)

    def lock(self, patience: float | None = None) -> AbstractContextManager[None]:
        return locked(self.path / ".lock", patience)

    def read(self) -> Document:
        content, modified = self.content_of(self.file)
        marked = unmerged.read(self, content, modified)
        if marked:
            return marked.current
        return Document(content, self.file, self.slug, modified)

    def read_file(self, path: Path) -> Document:
        content, modified = self.content_of(path)
        return Document(content, path, self.slug, modified)

    def content_of(self, path: Path) -> tuple[bytes, float]:
        """With the time at which it was modified."""
        with open(path, "rb") as file:
            info = os.fstat(file.fileno())
            if info.st_size > _LARGEST:
                cause = f"the body is over the limit of {limits.BODY.label}"
                raise frontmatter.unreadable(path, 1, cause)
            return file.read(), info.st_mtime

    def why_unreadable(self, error: DossierError | OSError) -> str:
        if isinstance(error, DossierError):
            return error.message
        if isinstance(error, FileNotFoundError):
            return f"{self.file} is missing"
        return f"{self.file}: {error.strerror}"

    def stray_copies(self) -> list[str]:
        """A note for each file such as a sync tool's "dossier (conflicted copy).md"."""
        notes = []
        for name in files.names_in(self.path):
            if name.startswith("dossier") and name.endswith(".md") and name != "dossier.md":
                notes.append(
                    f'"{name}" is not read: move what it adds into dossier.md, then remove it'
                )
        return notes

    def revisions(self) -> list[str]:
        return self.versions.revisions()

    def version(self, revision: str, shelf: Path | None = None) -> Document | None:
        """A version from the history, or from another shelf of files named by revision.

        A revision from before a redaction stands for what it became.
        """
        found = self._version(revision, shelf)
        if found:
            return found
        successor = renamed.revision_now(self.home, revision)
        if successor == revision:
            return None
        return self._version(successor, shelf)

    def _version(self, revision: str, shelf: Path | None) -> Document | None:
        if not is_token(revision):
            return None
        path = (shelf or self.history) / f"{revision}.md"
        with suppress(FileNotFoundError, DossierError):
            return self.read_file(path)
        if shelf:
            return None
        packed = self.versions.packed(revision)
        if packed:
            with suppress(DossierError):
                return Document(packed.content, path, self.slug, packed.modified)
        return None

    def pack_some_history(self) -> None:
        """As much as a save has time for: one pack, if one is due."""
        batch = next(self.versions.batches(largest=_PACKED_BY_A_SAVE), None)
        if batch:
            self.versions.pack(batch)

    def packs_due(self) -> int:
        return sum(1 for _ in self.versions.batches(largest=_LARGEST))

    def pack_history(self) -> None:
        if not self.packs_due():
            return
        entries = self.audit.entries()
        order = {entry.after_revision: position for position, entry in enumerate(entries)}
        for batch in self.versions.batches(largest=_LARGEST, order=order):
            self.versions.pack(batch)

    def keep(self, version: Document, *, sync: bool = True) -> None:
        """Make sure that the history holds this version."""
        path = files.make_folder(self.history) / f"{version.revision}.md"
        if not path.exists() or path.read_bytes() != version.content:
            files.write(path, version.content, sync=sync)
        elif sync:
            files.sync_path(path)
            files.sync_path(self.history)

    def replace(
        self, current: Document, new: Document, before_commit: Callable[[], None]
    ) -> bytes | None:
        """Commit `new`.

        Editors take no lock, so this answers what one wrote into the old file at the last instant.
        """
        target = files.behind_link(self.file)
        with files.staged(target.parent, [new.content]) as temp:
            self.keep(current)
            before_commit()
            with open(target, "rb", buffering=0) as old:
                if old.readall() != current.content:
                    raise Overtaken
                if os.fstat(old.fileno()).st_ino != target.stat().st_ino:
                    raise Overtaken  # by an editor that renames a new file into place
                files.publish(temp, target, commits=True)
                with suppress(OSError):  # committed: nothing may now be raised
                    old.seek(0)
                    late = old.readall()
                    if late != current.content:
                        return late
        return None

    def replace_unreadable(self, new: Document) -> Path | None:
        """Commit `new`, and answer where the bytes that it replaced are kept, if there were any."""
        target = files.behind_link(self.file)
        with files.staged(target.parent, [new.content]) as temp:
            before = files.signature(target)
            kept = None
            if before:
                kept = self._copy_aside(target)
            if files.signature(target) != before:
                message = f"{self.file} is being edited. Nothing was restored."
                raise DossierError("store_busy", message)
            files.publish(temp, target, commits=True)
        return kept

    def _copy_aside(self, source: Path) -> Path:
        """Under a name that `stray_copies` reports until someone has looked at it."""
        kept = self.path / f"dossier.{new_id('unreadable')}.md"
        # In blocks, since it may be unreadable for its size.
        with open(source, "rb") as file, files.staged(self.path, files.blocks_of(file)) as temp:
            files.publish(temp, kept)
        return kept
