"""What a body says that an earlier version did not."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from dossier_core.model import outline, sections
from dossier_core.model.asks import HEADING, Ask, asks_in
from dossier_core.model.blocks import Kind
from dossier_core.model.text import clip, lines, one_line

UNHEADED = "Text"  # the label of what stands under no heading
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


def new_statements(
    before: str, after: str, *, is_reported: Callable[[Ask], object] = bool
) -> list[Statement]:
    """What the body says that it did not, and decisions or findings that it no longer has.

    Asks are reported elsewhere, and so left out, unless `is_reported` denies that of one.
    """
    asks = _ask_lines(before, is_reported) | _ask_lines(after, is_reported)
    old = _by_section(before, asks)
    new = _by_section(after, asks)
    statements = [*_added(new, without=_all_of(old)), *_removed(old, without=_all_of(new))]
    ignored = {*asks, f"## {HEADING}"}
    if not statements and _without(ignored, before).split() != _without(ignored, after).split():
        return [Statement("Edited", "no new statements")]
    return statements


def _ask_lines(body: str, is_reported: Callable[[Ask], object]) -> set[str]:
    rows = lines(body)
    return {rows[ask.line].strip() for ask in asks_in(body, home="") if is_reported(ask)}


def _without(unwanted: set[str], text: str) -> str:
    return "".join(row for row in lines(text) if row.strip() not in unwanted)


def _by_section(body: str, asks: set[str]) -> dict[str, _Said]:
    """A statement under a subheading begins with that subheading."""
    found: dict[str, _Said] = {}
    for section in sections.split(body):
        said = found.setdefault(section.name, _Said(heading=section.heading or UNHEADED, texts=[]))
        for subheadings, entry in outline.parse(section.content).walk():
            written = _without(asks, entry.text)
            if entry.kind in _NOT_STATEMENTS or sections.is_blank(written):
                continue
            text = one_line(sections.unbulleted(written))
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
