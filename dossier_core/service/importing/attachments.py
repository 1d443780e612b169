"""The files that a note links or embeds."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import unquote

from dossier_core import extract
from dossier_core.model import citations
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.model.text import fold
from dossier_core.service import material
from dossier_core.service.importing import finding
from dossier_core.service.importing.finding import Found, Tree
from dossier_core.store.archive import pieces_of

_WIKILINK = re.compile(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]")
_LINK = re.compile(r"\]\(\s*(?:<([^<>\n]+)>|((?:[^()\"\n]|\([^()\n]*\))++))")
_DEFINITION = re.compile(r"^ {0,3}\[[^\]^\n]+\]: +<?([^\s>]+)", re.M)
_TAG = re.compile(r"<(?:img|a|video|audio|source)\b[^<>]*?\b(?:src|href)=[\"']([^\"'\n]+)")
_ADDRESS = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:|//|www\.", re.I)
_SUFFIX = re.compile(r"\.(?=\d?[a-z])[a-z0-9]{1,10}", re.I)


class Linked(NamedTuple):
    files: list[Path]
    left_out: list[str]  # each with its reason


def linked_by(note: Found, text: str, exclude: Sequence[str]) -> Linked:
    linked = Linked(files=[], left_out=[])
    for target in dict.fromkeys(_targets(text)):
        suffix = PurePath(target).suffix.lower()
        if not _SUFFIX.fullmatch(suffix) or suffix in finding.MARKDOWN:
            continue
        if note.tree.named(f"{PurePath(target).name}.md"):  # a note such as [[Node.js]]
            continue
        path = _resolve(target, note)
        if not path:
            linked.left_out.append(f"{target} (not found)")
        elif not _is_within(path, note.tree):
            linked.left_out.append(f"{target} (hidden, or outside the folder)")
        elif finding.is_excluded(path, note.tree, exclude):
            linked.left_out.append(f"{target} (excluded)")
        elif path not in (note.path, *linked.files):
            linked.files.append(path)
    return linked


def _targets(text: str) -> Iterator[str]:
    prose = citations.outside_code(text)
    for target in _WIKILINK.findall(prose):
        yield target.rstrip("\\").strip()  # in a table, the bar before a label is escaped
    inline = [bracketed or plain for bracketed, plain in _LINK.findall(prose)]
    for target in (*inline, *_DEFINITION.findall(prose), *_TAG.findall(prose)):
        if not _ADDRESS.match(target):
            yield unquote(re.split(r"[#?]", target.strip())[0])


def _resolve(target: str, note: Found) -> Path | None:
    """Beside the note, from the top of its tree, or else the nearest file of that name."""
    for start in (note.path.parent, note.tree.root):
        path = Path(os.path.normpath(start / target.lstrip("/")))
        if os.path.isfile(path):
            return path
    ending = fold("/" + target.lstrip("/"))
    namesakes = note.tree.named(PurePath(target).name)
    fitting = [path for path in namesakes if fold(str(path)).endswith(ending) and path.is_file()]
    return max(fitting, key=lambda path: len(os.path.commonpath([path, note.path])), default=None)


def _is_within(path: Path, tree: Tree) -> bool:
    """Someone else's note must not fetch `../../.ssh/key.pem` into the store."""
    real = path.resolve()
    if not real.is_relative_to(tree.root):
        return False
    return not any(part.startswith(".") for part in real.relative_to(tree.root).parts)


def artifact_of(path: Path) -> NewArtifact:
    """With its text if that can be read, and otherwise as it is."""
    try:
        artifact = material.file_artifact(path, path.name)
        for _piece in pieces_of(artifact):
            pass  # what is not text is refused now, and not when the note's topic is written
    except DossierError as error:
        artifact = material.attachment_artifact(path)
        if extract.has_reader(path):
            warning = Notice("left_out", f"{error.message} It is archived without its text.")
            artifact = artifact._replace(warnings=[warning])
    return artifact
