"""What stands on each line of a table's view: the header, a row, the advice or the counts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.strip import Strip

from dossier_tui.widgets.columns import Column
from dossier_tui.widgets.placement import Placement
from dossier_tui.widgets.rows import Look, draw, draw_counts
from dossier_tui.widgets.spreading import BLANK, Line, Shape, one_line


class Repaint(NamedTuple):
    """What the lines of one repaint share, much of which is slow to ask Textual for."""

    look: Look
    top: int  # the first line in view
    header_lines: int
    shape: Shape
    placement: Placement
    thumb: range
    columns: Sequence[Column]
    advice: str  # in place of no rows
    texts: Callable[[int], Sequence[Text] | Text]  # of the row with that index
    counted: Callable[[int, int], int]  # how many rows from one index up to another count

    def strip(self, y: int, cursor: int) -> Strip:
        on_thumb = y in self.thumb
        placement = self.placement
        if placement.has_counts and y == self.header_lines + placement.in_view:
            above = self.counted(0, placement.rows_before(self.top))
            end = placement.rows_before(self.top + placement.in_view)
            below = self.counted(end, placement.rows)
            return draw_counts(above, below, self.look, on_thumb)
        line = self.line(y)
        return draw(line.cells, self.look, line.row == cursor, on_thumb)

    def line(self, y: int) -> Line:
        muted = self.look.palette.muted
        if y < self.header_lines:
            titles = [
                Text.assemble(" " * column.indent, (column.title, f"bold {muted}"))
                for column in self.columns
            ]
            return Line(row=None, cells=one_line(titles, self.shape))
        placement = self.placement
        if y - self.header_lines >= placement.in_view:
            return BLANK
        place = y - self.header_lines + self.top
        if place < len(placement.spread):
            return placement.spread[place]
        if place < placement.total:
            index = placement.rows_before(place)
            return Line(row=index, cells=one_line(self.texts(index), self.shape))
        advice = self.advice.split("\n")
        if not placement.rows and place < len(advice):
            text = Text.assemble((advice[place], muted))
            return Line(row=None, cells=one_line(text, self.shape))
        return BLANK
