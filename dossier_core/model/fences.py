"""Fenced code, in text where a fence may have been cut off before its closing line.

Markdown would pair a cut-off fence with the next block's, and hide every heading between the two.
Here a text is read in the way that leaves the fewest fences broken, so text whose fences all pair
up is read as Markdown reads it. Among equals, the reading wins that has code after each opening
line and none after a closing one, and then the one that hides the fewest headings.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

_FENCE = re.compile(r"([ \t]*)((?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)", re.DOTALL)
_HEADING = re.compile(r"#{1,6}[ \t]+\S|(?:={3,}|-{3,})\s*$")
_CODE_INDENT = 4
_ITEM_INDENT = 2


class Mark(NamedTuple):
    """A line that may open or close a fence."""

    line: int
    indent: int
    symbols: str
    may_close: bool
    before_text: bool  # as an opening line usually is, and a closing line is not

    @property
    def closing_line(self) -> str:
        return f"{' ' * self.indent}{self.symbols}\n"


class Fences(NamedTuple):
    ends: dict[int, int]  # for the first line of each block, the line after its last
    cut_off: list[Mark]


class _Cost(NamedTuple):
    broken: int = 0
    unusual: int = 0
    hidden: int = 0

    def plus(self, *, broken: int, unusual: int, hidden: int = 0) -> "_Cost":
        return _Cost(self.broken + broken, self.unusual + unusual, self.hidden + hidden)


class _Shape(NamedTuple):
    indent: int
    symbols: str
    may_close: bool


def read(rows: Sequence[str]) -> Fences:
    marks = _marks(rows)
    closers = _best_closers(rows, marks) if marks else {}
    found = Fences(ends={}, cut_off=[])
    position = 0
    while position < len(marks):
        opener = marks[position]
        if position in closers:
            position = closers[position]
            found.ends[opener.line] = marks[position].line + 1
        else:
            found.cut_off.append(opener)
        position += 1
    return found


def is_fence(row: str) -> bool:
    return bool(_FENCE.match(row))


def _marks(rows: Sequence[str]) -> list[Mark]:
    marks = []
    for line, row in enumerate(rows):
        if "```" not in row and "~~~" not in row:
            continue
        if match := _FENCE.match(row):
            margin, bullet, symbols, info = match.groups("")
            indent = len((margin + bullet).expandtabs(_CODE_INDENT))
            may_close = not bullet and not info.strip()
            before_text = line + 1 < len(rows) and bool(rows[line + 1].strip())
            marks.append(Mark(line, indent, symbols, may_close, before_text))
    return marks


def _best_closers(rows: Sequence[str], marks: Sequence[Mark]) -> dict[int, int]:
    """By position in `marks`: the closer of each one that is better read as opening a block."""
    headings = [line for line, row in enumerate(rows) if _HEADING.match(row)]
    # By position: the cost of the best reading of that mark and all after it.
    cost_from = {len(marks): _Cost()}
    nearest: dict[_Shape, int] = {}
    closers = {}
    for position in reversed(range(len(marks))):
        mark = marks[position]
        cost_from[position] = cost_from[position + 1].plus(broken=1, unusual=not mark.before_text)
        closer = _next_alike(mark, nearest, may_close=True)
        if closer is not None:
            hidden = bisect_left(headings, marks[closer].line) - bisect_left(headings, mark.line)
            opener = _next_alike(mark, nearest, may_close=False)
            swallows_opener = opener is not None and opener < closer
            leaves_its_item = hidden > 0 and mark.indent >= _ITEM_INDENT
            unusual = (not mark.before_text) + marks[closer].before_text
            paired = cost_from[closer + 1].plus(
                broken=swallows_opener, unusual=unusual, hidden=hidden
            )
            if paired <= cost_from[position] and not leaves_its_item:
                cost_from[position] = paired
                closers[position] = closer
        nearest[_Shape(mark.indent, mark.symbols, mark.may_close)] = position
    return closers


def _next_alike(mark: Mark, nearest: dict[_Shape, int], *, may_close: bool) -> int | None:
    alike = (
        position
        for shape, position in nearest.items()
        if shape.may_close == may_close
        and shape.symbols.startswith(mark.symbols)
        and shape.indent < mark.indent + _CODE_INDENT
    )
    return min(alike, default=None)
