"""Which files the given paths stand for, and which of them are passed over."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dossier_core import extract
from dossier_core.extract import unreadable
from dossier_core.model.text import fold
from dossier_core.store import files

MARKDOWN = (".md", ".markdown", ".mdown", ".mdx")
_NOTES = (*MARKDOWN, ".txt")
_TEMPLATE_FOLDERS = ("templates", "_templates")
# Obsidian's files that say where templates are, and the key in each.
_TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "daily-notes.json": "template",
    "plugins/templater-obsidian/data.json": "templates_folder",
}


class Kind(Enum):
    """The value of a kind that is passed over is the reason."""

    NOTE = "note"
    DOCUMENT = "document"
    TEMPLATE = "a template"
    EXCLUDED = "excluded"
    OTHER = "neither a note nor a document"
    LINKED_FOLDER = "a link to a folder"
    CLOSED_FOLDER = "a folder that cannot be read"
    STORE = "the store itself"


class Tree:
    """A folder that was given or, if it lies in an Obsidian vault, that vault."""

    def __init__(self, root: Path, *, is_searched: bool, is_named: bool = False) -> None:
        self.root = root
        self._is_searched = is_searched  # not the folder of a lone file, which may be anything
        self._is_named = is_named  # its own name tells it from the other trees

    def folders_of(self, path: Path) -> tuple[str, ...]:
        below = path.parent.parts[len(self.root.parts) :]
        if self._is_named:
            return (self.root.name, *below)
        return below

    def named(self, name: str) -> list[Path]:
        return self._by_name.get(fold(name), [])

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name: dict[str, list[Path]] = defaultdict(list)
        if not self._is_searched:
            return by_name
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = sorted(filter(_is_visible, subfolders))
            for name in names:
                by_name[fold(name)].append(Path(folder, name))
        return by_name

    @cached_property
    def templates(self) -> set[Path]:
        found = set()
        for name, key in _TEMPLATE_SETTINGS.items():
            with suppress(OSError):
                settings = files.read_record(self.root / ".obsidian" / name) or {}
                place = str(settings.get(key) or "").strip("/")
                if place:
                    found |= {self.root / place, self.root / f"{place}.md"}
        return found


class Found(NamedTuple):
    shown: Path  # beginning as it was typed
    path: Path  # absolute
    kind: Kind
    tree: Tree
    is_given: bool = False  # by its own name, and not by its folder's


def find(paths: Sequence[Path], exclude: Sequence[str], home: Path) -> list[Found]:
    """Each file once, however many of the paths lead to it."""
    folders = {given.resolve() for given in paths if given.is_dir()}
    trees: dict[tuple[Path, bool], Tree] = {}
    found: dict[Path, Found] = {}
    for given in paths:
        is_folder = given.is_dir() and not extract.has_reader(given)
        path = given.parent.resolve() / given.name
        if given.is_dir():
            path = given.resolve()
        start = path if is_folder else path.parent
        vault = _vault_around(start)
        root = vault or start
        is_searched = is_folder or bool(vault)
        is_named = is_folder and not vault and len(folders) > 1
        tree = Tree(root, is_searched=is_searched, is_named=is_named)
        tree = trees.setdefault((root, is_searched), tree)
        top = Found(shown=given, path=path, kind=_kind_of_given(path), tree=tree, is_given=True)
        members = [top]
        if is_folder:
            members = list(_walk(top, Kind.NOTE, home.resolve())) or [top._replace(kind=Kind.OTHER)]
        for member in members:
            if is_excluded(member.path, tree, exclude) or _matches(member.shown, exclude):
                member = member._replace(kind=Kind.EXCLUDED)
            found.setdefault(member.path, member)
    return list(found.values())


def _vault_around(folder: Path) -> Path | None:
    for candidate in (folder, *folder.parents):
        if os.path.isdir(candidate / ".obsidian"):
            return candidate
    return None


def _is_visible(name: str) -> bool:
    """`~$` begins the lock file of a document that is open in Word."""
    return not name.startswith((".", "~$")) and name not in ("node_modules", "__MACOSX")


def _kind_of_given(path: Path) -> Kind:
    if extract.has_reader(path) or unreadable.is_known(path):
        return Kind.DOCUMENT
    return Kind.NOTE


def _walk(folder: Found, within: Kind, home: Path) -> Iterator[Found]:
    try:
        names = sorted(filter(_is_visible, os.listdir(folder.path)))
    except OSError:
        yield folder._replace(kind=Kind.CLOSED_FOLDER)
        return
    if folder.path != folder.tree.root and os.path.isdir(folder.path / ".obsidian"):
        folder = folder._replace(tree=Tree(folder.path, is_searched=True))
    for name in names:
        path = folder.path / name
        kind = _kind_in_folder(path)
        if within is Kind.TEMPLATE or _holds_templates(path, folder.tree):
            kind = Kind.TEMPLATE
        member = Found(shown=folder.shown / name, path=path, kind=kind, tree=folder.tree)
        if not path.is_dir() or kind is Kind.DOCUMENT:
            yield member
        elif path == home:
            yield member._replace(kind=Kind.STORE)
        elif path.is_symlink():
            yield member._replace(kind=Kind.LINKED_FOLDER)
        else:
            yield from _walk(member, kind, home)


def _holds_templates(path: Path, tree: Tree) -> bool:
    return path in tree.templates or (path.name.lower() in _TEMPLATE_FOLDERS and path.is_dir())


def _kind_in_folder(path: Path) -> Kind:
    suffix = path.suffix.lower()
    if suffix in _NOTES and path.is_file():
        return Kind.NOTE
    if extract.has_reader(path):
        return Kind.DOCUMENT
    return Kind.OTHER


def is_excluded(path: Path, tree: Tree, patterns: Sequence[str]) -> bool:
    is_named_in_full = any(fnmatchcase(str(path), pattern) for pattern in patterns)
    return is_named_in_full or _matches(Path(*path.parts[len(tree.root.parts) :]), patterns)


def _matches(path: Path, patterns: Sequence[str]) -> bool:
    """Whether a pattern fits a run of the path's parts: a name, a folder, or `folder/*.md`."""
    if not patterns or path.is_absolute():
        return False
    parts = [fold(part) for part in path.parts]
    ends = range(1, len(parts) + 1)
    runs = ["/".join(parts[start:end]) for end in ends for start in range(end)]
    for pattern in patterns:
        wanted = fold(pattern).removeprefix("./").removeprefix("**/").strip("/")
        if any(fnmatchcase(run, wanted) for run in runs):
            return True
    return False
