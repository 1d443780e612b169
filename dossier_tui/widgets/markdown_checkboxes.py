"""A list item that begins with a checkbox: its mark, its words and, for an ask, its details."""

import re
from datetime import date
from typing import NamedTuple

from dossier_core.model.ask import PROMISED, RAISED, UNRAISED, Ask
from dossier_core.model.ask_line import KEYS, checkbox
from dossier_core.model.asks import asks_in, checkboxes
from dossier_core.model.date_format import weekday_text
from dossier_core.model.text import lines

OPEN = "☐"
DONE = "☑"
DROPPED = "☒"
_CLOSED_MARKS = {"x": DONE, "X": DONE, "-": DROPPED}
ANY_BOX = re.compile(r"\[[ xX/-]\]")


class Checkbox(NamedTuple):
    """One that is drawn."""

    line: int  # of the source, from 0


class Task(NamedTuple):
    mark: str
    words: str  # Markdown
    details: str = ""


def task_in(item: str) -> Task | None:
    """`item` is the source of a list item's first paragraph, without its bullet."""
    if not ANY_BOX.match(item):
        return None
    first_line, line_end, rest = item.partition("\n")
    box = checkbox(f"- {first_line}\n")
    if box is None:
        return None
    mark = _CLOSED_MARKS.get(box.mark, OPEN)
    found = asks_in(box.line, home="")
    if not found or found[0].unread:  # what is not understood is shown as it was typed
        return Task(mark=mark, words=box.content.strip() + line_end + rest)
    ask = found[0]
    others = [f"{name}: {value}" for name, value in box.details().items() if name not in KEYS]
    parts = [_between(ask), *_dates(ask), *others]
    details = " · ".join(part for part in parts if part)
    return Task(mark=mark, words=box.words + line_end + rest, details=details)


def line_after_change(line: int, *, before: str, after: str) -> int | None:
    """Where a checkbox is in a changed text, whatever its state is now. None if it has gone."""
    earlier = checkbox(lines(before)[line])
    if earlier is None:
        return None
    words = earlier.words
    alike = [number for number, box in checkboxes(after) if box.words == words]
    return min(alike, key=lambda number: abs(number - line), default=None)


def _between(ask: Ask) -> str:
    is_named_apart = bool(ask.giver) and not ask.giver.startswith("@")  # a mention is in the words
    if is_named_apart and ask.taker:
        return f"{ask.giver} → {ask.taker}"
    if is_named_apart:
        return f"from {ask.giver}"
    if ask.taker:
        return f"for {ask.taker}"
    return ""


def _dates(ask: Ask) -> list[str]:
    parts = []
    if ask.due:
        parts.append(f"due {_day(ask.due)}")
    if ask.state == UNRAISED:
        parts.append("not raised yet")
    elif ask.state == RAISED and ask.raised:
        parts.append(f"raised {_day(ask.raised)}")
    elif ask.state == PROMISED and ask.promised:
        parts.append(f"promised for {_day(ask.promised)}")
    elif ask.state == PROMISED:
        parts.append(PROMISED)
    elif ask.closed:
        parts.append(f"{ask.state} {_day(ask.closed)}")
    return parts


def _day(written: str) -> str:
    return weekday_text(date.fromisoformat(written))
