"""A table that draws only the rows in view, so that its size costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip

from dossier_tui.palette import palette_of
from dossier_tui.widgets.drawn import DrawnView
from dossier_tui.widgets.rows import GAP, MARGINS, Cell, Look, draw

T = TypeVar("T")

_NARROWEST_COLUMN = 4
_HEADER = -1  # in place of a row's index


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
        used = sum(width + GAP for width in widths if width)
        return room - used + GAP  # the last column has no gap after it

    indexes = range(len(columns))
    for index in sorted(indexes, key=lambda index: -columns[index].drop):
        if spare() < 0 and columns[index].drop:
            widths[index] = 0

    # The one with the lowest limit goes first, so that the others get what it cannot take.
    stretching = [index for index in indexes if widths[index] and columns[index].stretch]
    stretching.sort(key=lambda index: columns[index].most)
    shares_left = sum(columns[index].stretch for index in stretching)
    for index in stretching:
        column = columns[index]
        stretched = widths[index] + spare() * column.stretch // shares_left
        widths[index] = max(_NARROWEST_COLUMN, min(column.most, stretched))
        shares_left -= column.stretch
    return widths


_cached_fit = lru_cache(maxsize=64)(fit)


def _thumb_lines(*, height: int, total: int, top: int) -> range:
    """The lines of the view that the scrollbar's thumb covers."""
    if total <= height:
        return range(0)
    length = max(1, height * height // total)
    start = round((height - length) * top / (total - height))
    return range(start, start + length)


class _Repaint(NamedTuple):
    """What the lines of one repaint share. Each part is slow to ask Textual for."""

    look: Look
    top: int  # the first row in view
    header_lines: int
    widths: Sequence[int]
    thumb: range


class Table(DrawnView, Generic[T], can_focus=True):
    """`cells` gives a row's texts, or one text that spans the row.

    The cursor follows a row's `identity`. The table draws its own scrollbar, which as a widget
    would add a third to the time of every repaint.
    """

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
        self._painted: dict[int, Strip] = {}  # by line of the view
        self._repaint: _Repaint | None = None
        self._dragging = False

    @property
    def _header_lines(self) -> int:
        has_titles = any(column.title for column in self.columns)
        return int(has_titles)

    @property
    def _page_lines(self) -> int:
        return max(1, self.size.height - 2)

    @property
    def current(self) -> T | None:
        if not self.rows:
            return None
        return self.rows[self.cursor]

    def show(self, rows: Sequence[T], empty: str = "", cursor: int | None = None) -> None:
        """`empty` is the advice that stands in place of no rows."""
        if cursor is None:
            cursor = self._cursor_among(rows)
        moved = cursor != self.cursor or len(rows) < len(self.rows)
        self.rows = rows
        self._empty = empty
        self.cursor = max(0, min(cursor, len(rows) - 1))
        size = Size(0, len(rows) + self._header_lines)
        if size == self.virtual_size and self._painted and not moved:
            self._refresh_what_differs()
        else:
            self.virtual_size = size
            self.refresh()
        if moved:
            self.call_after_refresh(self._follow_cursor)
        self.post_message(self.Highlighted(self))

    def _cursor_among(self, rows: Sequence[T]) -> int:
        """Where the row under the cursor has gone. If it is not there, the cursor stays."""
        wanted = None
        if self.current is not None:
            wanted = self._identity(self.current)
        for index, row in enumerate(rows):
            if self._identity(row) == wanted:
                return index
        return self.cursor

    def _refresh_what_differs(self) -> None:
        self._begin_repaint()
        for y in range(self.size.height):
            if self._painted.get(y) is not self._strip(y):
                self.refresh_line(y + self.scroll_offset.y)

    def move_to(self, index: int) -> None:
        index = max(0, min(index, len(self.rows) - 1))
        if index != self.cursor:
            self.refresh_line(self.cursor + self._header_lines)
            self.cursor = index
            self.refresh_line(index + self._header_lines)
            self.post_message(self.Highlighted(self))
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        height = self.scrollable_content_region.height
        top_with_cursor_last = self.cursor + self._header_lines + 1 - height
        top = min(max(self.scroll_offset.y, top_with_cursor_last), self.cursor)
        self.scroll_to(y=top, animate=False, immediate=True)

    def steer(self, event: events.Key) -> None:
        """Follow the arrow and page keys that were pressed in an input beside the table."""
        steps = {"down": 1, "up": -1, "pagedown": self._page_lines, "pageup": -self._page_lines}
        if event.key in steps:
            event.stop()
            self.move_to(self.cursor + steps[event.key])

    def action_move(self, step: int) -> None:
        self.move_to(self.cursor + step)

    def action_page(self, pages: int) -> None:
        self.move_to(self.cursor + pages * self._page_lines)

    def action_choose(self) -> None:
        if self.rows:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if not offset or offset.y < self._header_lines or self._on_scrollbar(event):
            return
        index = offset.y - self._header_lines + self.scroll_offset.y
        if index == self.cursor:
            self.action_choose()
        elif index < len(self.rows):
            self.move_to(index)
            self.post_message(self.Clicked(self))

    def _on_scrollbar(self, event: events.MouseEvent) -> bool:
        offset = event.get_content_offset(self)
        return offset is not None and offset.x == self.size.width - 1 and self.max_scroll_y > 0

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._on_scrollbar(event):
            self._dragging = True
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self._dragging:
            share = (event.screen_y - self.content_region.y) / max(1, self.size.height - 1)
            self.scroll_to(y=round(share * self.max_scroll_y), animate=False, immediate=True)

    def on_mouse_up(self) -> None:
        if self._dragging:
            self._dragging = False
            self.release_mouse()

    def on_resize(self) -> None:
        self._follow_cursor()

    def _begin_repaint(self) -> None:
        width, height = self.size
        top = self.scroll_offset.y
        self._repaint = _Repaint(
            look=Look(width=width, style=self.rich_style, palette=palette_of(self.app.theme)),
            top=top,
            header_lines=self._header_lines,
            widths=_cached_fit(tuple(self.columns), width - MARGINS),
            thumb=_thumb_lines(height=height, total=self.virtual_size.height, top=top),
        )

    def render_lines(self, crop: Region) -> list[Strip]:
        self._begin_repaint()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        strip = self._strip(y)
        self._painted[y] = strip
        return strip

    def _strip(self, y: int) -> Strip:
        repaint = self._repaint
        assert repaint
        index = _HEADER
        if y >= repaint.header_lines:
            index = y - repaint.header_lines + repaint.top
        texts = self._texts(index, muted=repaint.look.palette.muted)
        widths = repaint.widths
        if isinstance(texts, Text):
            texts = [texts]
            widths = [repaint.look.width]
        cells = [
            Cell(text=text.plain, spans=tuple(text.spans), room=width)
            for text, width in zip(texts, widths, strict=False)
            if width
        ]
        selected = self.shows_cursor and index == self.cursor and bool(self.rows)
        on_thumb = y in repaint.thumb
        return draw(tuple(cells), repaint.look, selected, on_thumb)

    def _texts(self, index: int, muted: str) -> Sequence[Text] | Text:
        if index == _HEADER:
            return [Text.assemble((column.title, muted)) for column in self.columns]
        if index < len(self.rows):
            return self._cells(self.rows[index])
        if self.rows:
            return ()
        advice = self._empty.split("\n")
        if index < len(advice):
            return Text.assemble((advice[index], muted))
        return ()
