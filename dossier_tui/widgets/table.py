"""A table that draws only the rows in view, so that its size costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from dossier_tui.palette import palette_of

T = TypeVar("T")
_GAP = 2


class Column(NamedTuple):
    title: str
    width: int  # the least that is useful
    stretch: int = 0  # its share of the room left over
    drop: int = 0  # where the room is short, columns go in falling order of this; 0 stays
    most: int = 1000


def fit(columns: Sequence[Column], room: int) -> list[int]:
    """A width for each column; 0 leaves it out."""
    widths = [column.width for column in columns]

    def spare() -> int:
        return room - sum(width + _GAP for width in widths if width) + _GAP

    for n in sorted(range(len(columns)), key=lambda n: -columns[n].drop):
        if spare() < 0 and columns[n].drop:
            widths[n] = 0
    for n in sorted(range(len(columns)), key=lambda n: columns[n].most):
        if widths[n] and columns[n].stretch:
            later = [c.stretch for m, c in enumerate(columns) if widths[m] and (c.most, m) >= (columns[n].most, n)]
            widths[n] = max(4, min(columns[n].most, widths[n] + spare() * columns[n].stretch // sum(later)))
    return widths


_widths = lru_cache(maxsize=64)(fit)


@lru_cache(maxsize=4096)
def _cell(text: str, spans: tuple[Span, ...], room: int, base: Style) -> list[Segment]:
    """A cell and the gap after it. Rich's own text rendering is too slow to redo a screenful on every key."""
    if (spare := room - cell_len(text)) < 0:
        text, spare = set_cell_size(text, room - 1) + "…", 0
    cuts = sorted({0, len(text), *(edge for span in spans for edge in span[:2] if edge < len(text))})
    segments = []
    for start, end in pairwise(cuts):
        styles = (span.style for span in spans if span.start <= start < span.end)
        segments.append(
            Segment(
                text[start:end], Style.combine([base, *(Style.parse(s) if isinstance(s, str) else s for s in styles)])
            )
        )
    return [*segments, Segment(" " * (spare + _GAP), base)]


class Table(ScrollView, Generic[T], can_focus=True):
    """`cells` gives a row's texts, or one text that spans the row. The cursor follows a row's `identity`."""

    BINDINGS = [
        Binding("down,j", "move(1)"),
        Binding("up,k", "move(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("pageup", "page(-1)"),
        Binding("home", "page(-1000000)"),
        Binding("end", "page(1000000)"),
        Binding("enter", "choose"),
    ]

    class Event(Message):
        def __init__(self, table: "Table[Any]") -> None:
            super().__init__()
            self.table = table

    class Highlighted(Event):
        """The cursor is on another row, or its row has changed."""

    class Chosen(Event):
        """The row under the cursor was opened."""

    class Clicked(Event):
        """A click moved the cursor."""

    def __init__(
        self,
        columns: Sequence[Column],
        cells: Callable[[T], Sequence[Text] | Text],
        identity: Callable[[T], Hashable],
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self.columns = columns
        self.rows: Sequence[T] = ()
        self.cursor = 0
        self.shows_cursor = True
        self._cells = cells
        self._identity = identity
        self._empty = ""
        self._strips: dict[tuple[int, bool, int], Strip] = {}

    @property
    def _header(self) -> int:
        return int(any(column.title for column in self.columns))

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[T], empty: str = "", cursor: int | None = None) -> None:
        if cursor is None:
            wanted = None if self.current is None else self._identity(self.current)
            cursor = next((n for n, row in enumerate(rows) if self._identity(row) == wanted), self.cursor)
        moved = cursor != self.cursor or len(rows) < len(self.rows)
        self.rows, self._empty = rows, empty
        self.cursor = max(0, min(cursor, len(rows) - 1))
        self._strips.clear()
        self.virtual_size = Size(0, len(rows) + self._header)
        self.refresh()
        if moved:
            self.call_after_refresh(self._follow_cursor)
        self.post_message(self.Highlighted(self))

    def move_to(self, index: int) -> None:
        index = max(0, min(index, len(self.rows) - 1))
        if index != self.cursor:
            self.refresh_line(self.cursor + self._header)
            self.cursor = index
            self.refresh_line(index + self._header)
            self.post_message(self.Highlighted(self))
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        lowest = self.cursor + self._header + 1 - self.scrollable_content_region.height
        self.scroll_to(y=min(max(self.scroll_offset.y, lowest), self.cursor), animate=False, immediate=True)

    def steer(self, event: events.Key) -> None:
        """Follow the arrow and page keys that were pressed in an input beside the table."""
        page = max(1, self.size.height - 2)
        if step := {"down": 1, "up": -1, "pagedown": page, "pageup": -page}.get(event.key):
            event.stop()
            self.move_to(self.cursor + step)

    def action_move(self, step: int) -> None:
        self.move_to(self.cursor + step)

    def action_page(self, pages: int) -> None:
        self.move_to(self.cursor + pages * max(1, self.size.height - 2))

    def action_choose(self) -> None:
        if self.rows:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y >= self._header:
            index = offset.y - self._header + self.scroll_offset.y
            if index == self.cursor:
                self.action_choose()
            elif index < len(self.rows):
                self.move_to(index)
                self.post_message(self.Clicked(self))

    def on_resize(self) -> None:
        self._follow_cursor()

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        index = -1 if y < self._header else y - self._header + self.scroll_offset.y
        key = (index, index == self.cursor and bool(self.rows) and self.shows_cursor, width)
        if key not in self._strips:
            if len(self._strips) > 500:
                self._strips.clear()
            self._strips[key] = self._draw(*key)
        return self._strips[key]

    def _draw(self, index: int, selected: bool, width: int) -> Strip:
        palette = palette_of(self.app.theme)
        cells: Sequence[Text] | Text = Text()
        if index < 0:
            cells = [Text.assemble((column.title, palette.muted)) for column in self.columns]
        elif index < len(self.rows):
            cells = self._cells(self.rows[index])
        elif not self.rows and index < len(advice := self._empty.split("\n")):
            cells = Text.assemble((advice[index], palette.muted))
        style = self.rich_style + Style(bgcolor=palette.cursor) if selected else self.rich_style
        segments = [Segment("▌" if selected else " ", style + Style(color=palette.accent))]
        sized = (
            [(cells, width - 1)]
            if isinstance(cells, Text)
            else zip(cells, _widths(tuple(self.columns), width - 2), strict=True)
        )
        for cell, room in sized:
            segments += _cell(cell.plain, tuple(cell.spans), room, style) if room > 0 else ()
        return Strip(segments).adjust_cell_length(width, style)
