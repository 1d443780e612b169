"""A list item that begins with a checkbox: its mark, its words and, for an ask, its details."""

import re
from datetime import date
from typing import NamedTuple

from dossier_core.model.asks import Ask, asks_in
from dossier_core.model.text import lines

OPEN = "☐"
DONE = "☑"
DROPPED = "☒"
_MARKS = {" ": OPEN, "x": DONE, "X": DONE, "-": DROPPED}
_BOX = re.compile(r"\[(?P<state>[ xX-])\](?:[ \t]+|$)")
ANY_BOX = re.compile(r"\[[ xX-]\]")


class Checkbox(NamedTuple):
    """One that is drawn."""

    line: int  # of the source, from 0


class Task(NamedTuple):
    mark: str
    words: str  # Markdown
    details: str = ""


def task_in(item: str) -> Task | None:
    """`item` is the source of a list item's first paragraph, without its bullet."""
    box = _BOX.match(item)
    if box is None:
        return None
    mark = _MARKS[box["state"]]
    first_line, line_end, rest = item.partition("\n")
    found = asks_in(f"- {first_line}\n", home="")
    if not found:
        return Task(mark=mark, words=item[box.end() :])
    ask = found[0]
    return Task(mark=mark, words=ask.text + line_end + rest, details=_details(ask))


def line_after_change(line: int, *, before: str, after: str) -> int | None:
    """Where a checkbox is in a changed text, whatever its state is now. None if it has gone."""
    words = _words_of(lines(before)[line])
    alike = [
        number
        for number, row in enumerate(lines(after))
        if ANY_BOX.search(row) and _words_of(row) == words
    ]
    return min(alike, key=lambda number: abs(number - line), default=None)


def _words_of(row: str) -> str:
    box = ANY_BOX.search(row)
    task = box and task_in(row[box.start() :].rstrip())
    if not task:
        return row
    return task.words


def _details(ask: Ask) -> str:
    parts = [_between(ask)]
    if ask.due:
        parts.append(f"due {_day(ask.due)}")
    if ask.state == "unraised":
        parts.append("not raised yet")
    elif ask.state == "raised" and ask.raised:
        parts.append(f"raised {_day(ask.raised)}")
    elif ask.state == "promised":
        parts.append(f"promised for {_day(ask.promised)}")
    elif ask.closed:
        parts.append(f"{ask.state} {_day(ask.closed)}")
    return " · ".join(part for part in parts if part)


def _between(ask: Ask) -> str:
    if ask.giver and ask.taker:
        return f"{ask.giver} → {ask.taker}"
    if ask.taker:
        return f"for {ask.taker}"
    return ask.giver


def _day(written: str) -> str:
    try:
        return f"{date.fromisoformat(written):%a %m/%d}"
    except ValueError:
        return written
