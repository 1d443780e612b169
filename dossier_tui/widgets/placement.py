"""Which lines of a table each row takes: the first rows may be spread, and the rest take one."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_tui.widgets.spreading import Line

_FEWEST_LINES_FOR_COUNTS = 3


class Placement(NamedTuple):
    """Lines are counted from the first row's, whatever has been scrolled out of view."""

    rows: int
    height: int  # of the view, without the header
    spread: Sequence[Line] = ()
    spread_rows: int = 0

    @property
    def _extra(self) -> int:
        return len(self.spread) - self.spread_rows

    @property
    def total(self) -> int:
        return self.rows + self._extra

    @property
    def has_counts(self) -> bool:
        """Whether the view's last line says how many rows are above and below."""
        return _FEWEST_LINES_FOR_COUNTS <= self.height < self.total

    @property
    def in_view(self) -> int:
        return self.height - self.has_counts

    @property
    def last_top(self) -> int:
        return max(0, self.total - self.in_view)

    def rows_before(self, line: int) -> int:
        """How many rows begin above this line. Past the spread, it is the line's own row."""
        if line >= len(self.spread):
            return min(self.rows, line - self._extra)
        return len({each.row for each in self.spread[:line]} - {None})

    def top_showing(self, row: int, top: int) -> int:
        """The nearest scroll position to `top` at which all of a row is in view."""
        lines = [place for place, line in enumerate(self.spread) if line.row == row]
        if not lines:
            lines = [row + self._extra]
        return min(max(top, lines[-1] + 1 - self.in_view), lines[0])

    def thumb(self, top: int, track: int) -> range:
        """The lines of a scrollbar `track` lines long that its thumb covers."""
        if not self.last_top or self.in_view <= 0:
            return range(0)
        length = max(1, track * self.in_view // self.total)
        start = round((track - length) * top / self.last_top)
        return range(start, start + length)
