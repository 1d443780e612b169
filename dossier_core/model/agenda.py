"""The agenda on a person's page. An item that was covered stays there, ticked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dossier_core.model import people, sections
from dossier_core.model.asks import asks_in
from dossier_core.model.brief_opening import AgendaItem
from dossier_core.model.errors import DossierError
from dossier_core.model.text import one_line

_FRONT = re.compile(r"(?P<bullet>\s*(?:[-*+]|\d+[.)])\s+)?(?:\[(?P<mark>[ xX-]?)\](?:\s+|\Z))?")


class _Written(NamedTuple):
    item: AgendaItem
    bullet: str
    start: int  # in the body, of the bullet and the checkbox
    end: int


def _written(body: str) -> Iterator[_Written]:
    offset = 0
    for section in sections.split(body):
        if section.name == people.AGENDA.lower():
            yield from _written_in(section, offset)
        offset += len(section.text)


def _written_in(section: sections.Section, offset: int) -> Iterator[_Written]:
    searched = len(section.text) - len(section.content)
    for entry in sections.entries(section.content):
        start = section.text.index(entry, searched)
        searched = start + len(entry)
        front = _FRONT.match(entry)
        assert front  # every part of it is optional
        words = one_line(entry[front.end() :])
        is_an_ask = any(ask.line == 0 for ask in asks_in(entry, home=""))
        if not words or words.startswith("<!--") or is_an_ask:
            continue
        yield _Written(
            item=AgendaItem(words, covered=bool((front["mark"] or "").strip())),
            bullet=front["bullet"] or "- ",
            start=offset + start,
            end=offset + start + front.end(),
        )


def items_in(body: str) -> list[AgendaItem]:
    """Covered ones too. An ask under that heading is an ask, and no item."""
    return [written.item for written in _written(body)]


def with_covered(body: str, text: str, *, covered: bool) -> str:
    same_words = [written for written in _written(body) if written.item.text == text]
    if not same_words:
        raise DossierError("not_found", f'"{text}" is no longer on the agenda.')
    to_change = [written for written in same_words if written.item.covered != covered]
    if not to_change:
        return body
    last = to_change[-1]
    box = "[x] " if covered else "[ ] "
    return body[: last.start] + last.bullet + box + body[last.end :]
