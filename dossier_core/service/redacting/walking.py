"""Every file in a store, whoever wrote it, with the form that it has."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dossier_core.model.references import FolderName
from dossier_core.service.redacting.formats import Form
from dossier_core.store import files, layout, originals
from dossier_core.store.artifact_file import MANAGED
from dossier_core.store.root import Store

_GIT = ".git"
_XZ = b"\xfd7zXZ\0"
_FOLLOWED = ("dossier.md", "config.yaml")  # Dossier writes through a link of these names


class Entry(NamedTuple):
    path: Path
    relative: PurePosixPath
    topic: FolderName | None
    fetch: Callable[[], bytes] | None = None  # reads a file that lies on a remote, not at `path`

    @property
    def kind(self) -> layout.Kind | None:
        return layout.kind_of(self.relative)

    @property
    def is_temporary(self) -> bool:
        return self.path.name.startswith(files.TEMP_PREFIX)

    @property
    def leads_elsewhere(self) -> bool:
        """Whether it is a link to a file that is not Dossier's to change."""
        if self.fetch:
            return False
        return self.path.name not in _FOLLOWED and self.path.is_symlink()

    @property
    def original_of(self) -> str:
        """The id of the source whose original it is, or empty."""
        if self.topic and self.relative.parent == PurePosixPath(self.topic, originals.FOLDER):
            return originals.source_of(self.path.name)
        return ""

    def content(self) -> bytes:
        """Empty if it has gone since the walk."""
        if self.fetch:
            return self.fetch()
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""

    def form(self, content: bytes) -> Form:
        name = self.path.name
        folders = self.relative.parts[:-1]
        if self.original_of:
            return Form.ORIGINAL
        if content.startswith(_XZ) and ("history" in folders or self.is_temporary):
            return Form.PACK
        if self.topic and self.relative.parent == PurePosixPath(self.topic, "artifacts"):
            return Form.ARTIFACT if MANAGED.fullmatch(name) else Form.PLAIN
        if name.endswith(".md") and name.startswith(("dossier", "rev_")):
            return Form.VERSION
        if name.endswith(".md"):
            return Form.MARKDOWN
        if name.endswith((".yaml", ".yml")):
            return Form.YAML
        if name.endswith((".json", ".jsonl", ".log")) or content.startswith(b'{"'):
            return Form.RECORDS
        return Form.PLAIN


def entries(
    store: Store, topic: FolderName | None = None, *, skip_unreadable: bool = False
) -> list[Entry]:
    """Of one topic, or of the whole store, in a fixed order."""
    names = store.catalog.names
    topics = set()
    if not topic:
        topics = {name for name in names.read() if names.holds_dossier(name)}

    def below(folder: PurePosixPath, owner: FolderName | None) -> Iterator[Entry]:
        for child in _children(store.home / folder, skip_unreadable=skip_unreadable):
            relative = folder / child.name
            if str(relative) == layout.CLONES:
                continue  # git's objects, which a rewrite would corrupt
            if str(relative) in topics:
                yield from below(relative, FolderName(str(relative)))
            elif child.is_dir(follow_symlinks=False):
                yield from below(relative, owner)
            elif child.is_file():
                yield Entry(path=Path(child.path), relative=relative, topic=owner)

    return list(below(PurePosixPath(topic or ""), topic))


def _children(folder: Path, *, skip_unreadable: bool) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            children = [child for child in listing if child.name != _GIT]
    except FileNotFoundError:
        return []
    except PermissionError:
        if skip_unreadable:
            return []
        raise
    return sorted(children, key=lambda child: child.name)
