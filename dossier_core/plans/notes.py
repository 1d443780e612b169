"""The parts of a plan that explain it, where a bullet such as `- [P] means parallel` is no step."""

import re
from collections.abc import Sequence

from dossier_core.model import sections

_TITLE = re.compile(
    r"(?!release|phase|stage|step|part|milestone)"
    r"(?:\w+ )?(?:notes?|legend|conventions|markers|notation)(?:$|\s*[:(&]| (?:on|and|for)\b)"
    r"|(?:format|key|tips)(?:$|:)",
    re.IGNORECASE,
)
_LABEL = re.compile(r"(?:\*\*|__)\S.*(?:\*\*|__):?|\w[^.]*:")
_BELOW_EVERY_HEADING = 7


def within_notes(rows: Sequence[str]) -> list[bool]:
    """Which lines are under a heading of notes, or under a label such as `**Notes**`."""
    headings = {heading.line: heading for heading in sections.headings(rows)}
    within = []
    notes_level = 0
    for index, row in enumerate(rows):
        level = 0
        title = row.rstrip()
        if index in headings:
            level = headings[index].level
            title = headings[index].title
        elif _LABEL.fullmatch(title):
            level = _BELOW_EVERY_HEADING
        if 0 < level <= notes_level:
            notes_level = 0
        if level and not notes_level and _names_notes(title):
            notes_level = level
        within.append(bool(notes_level))
    return within


def _names_notes(title: str) -> bool:
    words = re.sub(r"^[\W\d]+|[*_]", "", title)
    return bool(_TITLE.match(words.strip()))
