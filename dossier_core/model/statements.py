"""What a body says that an earlier version did not."""

from collections.abc import Iterator
from typing import NamedTuple

from dossier_core.model import outline, sections
from dossier_core.model.blocks import Kind
from dossier_core.model.text import clip, one_line

MOST_STATEMENTS = 20  # of one section
_LABELS = {"decisions": "Decided", "findings": "Found", "current state": "Now", "notes": "Note"}
_LASTING = ("decisions", "findings")  # these are given whole, and their removal is news
_REPORTED_ELSEWHERE = ("active monitors", "open questions")
_NOT_STATEMENTS = (Kind.HEADING, Kind.CODE, Kind.TABLE_HEAD)
_LONGEST = 400  # characters


class Statement(NamedTuple):
    label: str
    text: str  # Markdown, with its citations


class _Said(NamedTuple):
    heading: str
    texts: list[str]


def new_statements(before: str, after: str) -> list[Statement]:
    """What the body says that it did not, and decisions or findings that it no longer has."""
    old = _by_section(before)
    new = _by_section(after)
    statements = [*_added(new, without=_all_of(old)), *_removed(old, without=_all_of(new))]
    if not statements and before.split() != after.split():
        return [Statement("Edited", "no new statements")]
    return statements


def _by_section(body: str) -> dict[str, _Said]:
    """A statement under a subheading begins with that subheading."""
    found: dict[str, _Said] = {}
    for section in sections.split(body):
        said = found.setdefault(section.name, _Said(heading=section.heading or "Text", texts=[]))
        for subheadings, entry in outline.parse(section.content).walk():
            if entry.kind in _NOT_STATEMENTS or sections.is_blank(entry.text):
                continue
            text = one_line(sections.unbulleted(entry.text))
            if subheadings:
                text = f"{' › '.join(subheadings)}: {text}"
            said.texts.append(text)
    return found


def _all_of(body: dict[str, _Said]) -> set[str]:
    return {text for said in body.values() for text in said.texts}


def _added(new: dict[str, _Said], without: set[str]) -> Iterator[Statement]:
    for name, said in new.items():
        if name in _REPORTED_ELSEWHERE:
            continue
        label = _LABELS.get(name, said.heading)
        fresh = [text for text in said.texts if text not in without]
        for text in fresh[:MOST_STATEMENTS]:
            yield Statement(label, text if name in _LASTING else clip(text, _LONGEST))
        if len(fresh) > MOST_STATEMENTS:
            yield Statement(label, f"and {len(fresh) - MOST_STATEMENTS} more")


def _removed(old: dict[str, _Said], without: set[str]) -> list[Statement]:
    lasting = [text for name in _LASTING if name in old for text in old[name].texts]
    gone = [text for text in lasting if text not in without]
    return [Statement("Removed", text) for text in gone[:MOST_STATEMENTS]]
