"""`chains/memory.md`: the goals and preferences that the user has stated, as two lists."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import blocks, outline, sections
from dossier_core.model.blocks import Kind
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.line_merge import with_both_sides
from dossier_core.model.merge import clashes, join_bodies, merge_bodies
from dossier_core.model.outline import Entry, Node
from dossier_core.model.text import name_key, one_line
from dossier_core.store import files, inputs
from dossier_core.store.folder import Folder

NAME = "memory.md"
FILE = f"chains/{NAME}"
HEADINGS = {"goal": "Goals", "preference": "Preferences"}
KINDS = tuple(HEADINGS)
BLANK = "## Goals\n\n## Preferences\n"
_BULLET = re.compile(r"\A[-*+•] +")
_FENCE = re.compile(r"([`~])\1{2,}")


class Stated(NamedTuple):
    goals: Sequence[str] = ()
    preferences: Sequence[str] = ()
    other: Sequence[str] = ()  # written by hand, under neither heading

    @property
    def all(self) -> list[str]:
        return [*self.goals, *self.preferences, *self.other]


class Joined(NamedTuple):
    text: str
    clashed: bool  # it holds both versions of something


class _Statement(NamedTuple):
    kind: str  # empty under neither heading
    text: str
    entry: Entry
    node: Node


def path_of(folder: Folder) -> Path:
    return folder.path / FILE


def read(folder: Folder) -> str:
    if not path_of(folder).exists():
        return ""
    return inputs.read_text(path_of(folder))


def write(folder: Folder, text: str) -> None:
    """The caller holds the dossier's lock."""
    path = path_of(folder)
    files.make_folder(path.parent)
    files.write(path, text, commits=True)


def parse(text: str) -> Stated:
    found: dict[str, list[str]] = {"goal": [], "preference": [], "": []}
    for statement in _statements(outline.parse(text)):
        found[statement.kind].append(statement.text)
    return Stated(goals=found["goal"], preferences=found["preference"], other=found[""])


def _kind_under(heading: str) -> str:
    singular = outline.heading_key(heading.strip().strip("*_")).removesuffix("s")
    if singular in KINDS:
        return singular
    return ""


def _statements(node: Node, kind: str = "") -> Iterator[_Statement]:
    kind = _kind_under(node.title) or kind
    for entry in node.entries:
        if entry.kind is Kind.HEADING:  # the file's title, which may be "# Goals"
            kind = _kind_under(sections.title(entry.text))
        elif entry.opens_label and _kind_under(entry.text):
            kind = _kind_under(entry.text)
        elif not outline.is_blank(entry.text) and not blocks.is_rule(entry.text):
            said = one_line(entry.key)
            if entry.kind is Kind.PARAGRAPH:  # a pasted bullet, or one before a no-break space
                said = _BULLET.sub("", said)
            if said:
                yield _Statement(kind=kind, text=said, entry=entry, node=node)
    for child in node.children:
        yield from _statements(child, kind if node.level else "")


def _key(statement: str) -> str:
    return name_key(statement).rstrip(".")


def tidied(typed: str) -> str:
    """As one line, which can never be read as a heading, a fence or a second statement."""
    statement = _BULLET.sub("", one_line(typed))
    statement = _FENCE.sub(r"\1\1", statement)
    has_words = any(character.isalnum() for character in statement)
    if not has_words or outline.is_blank(statement):
        raise invalid("Say what to remember.")
    return statement


def holds(text: str, statement: str) -> bool:
    return _key(statement) in map(_key, parse(text).all)


def with_statement(text: str, kind: str, statement: str) -> str:
    addition = sections.SectionEdit(heading=HEADINGS[kind], text=f"- {statement}")
    return sections.apply(text or BLANK, [addition])


def named(text: str, part: str) -> str:
    """The one statement that is, or else contains, these words."""
    wanted = _key(part)
    statements = list({_key(statement): statement for statement in parse(text).all}.values())
    found = [statement for statement in statements if _key(statement) == wanted]
    if wanted and not found:
        found = [statement for statement in statements if wanted in _key(statement)]
    if not found:
        raise DossierError("not_found", f'No goal or preference says "{part}".')
    if len(found) > 1:
        message = f'Several say "{part}". Give more of one: {"; ".join(found)}'
        raise DossierError("ambiguous_target", message, details={"candidates": found})
    return found[0]


def without(text: str, statement: str) -> str:
    root = outline.parse(text)
    for found in list(_statements(root)):
        if _key(found.text) == _key(statement):
            _take_out(found.node.entries, found.entry)
    return root.text


def _take_out(entries: list[Entry], entry: Entry) -> None:
    """The blank line after it stays, to keep what stood around it apart."""
    index = entries.index(entry)
    del entries[index]
    if index and not entries[index - 1].gap:
        entries[index - 1] = entries[index - 1]._replace(gap=entry.gap)


def merged(base: str, current: str, proposed: str) -> Joined:
    parts = merge_bodies(base, current, proposed, by_line=True)
    return Joined(with_both_sides(parts), clashed=bool(clashes(parts)))


def joined(target: str, source: str) -> str:
    """Those of two topics. Joining again adds nothing."""
    if not target.strip():
        return source
    return with_both_sides(join_bodies(target, source))
