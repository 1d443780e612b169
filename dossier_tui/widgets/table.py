"""A table that draws only the rows in view, so that its size costs nothing."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from itertools import compress, count
from typing import Any, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widgets import Input

from dossier_tui.palette import palette_of
from dossier_tui.widgets.columns import Column as Column
from dossier_tui.widgets.columns import fit as fit
from dossier_tui.widgets.columns import shape_of
from dossier_tui.widgets.drawn import DrawnView
from dossier_tui.widgets.placement import Placement
from dossier_tui.widgets.repaint import Repaint
from dossier_tui.widgets.rows import GAP, MARGINS, Look, ruled
from dossier_tui.widgets.spreading import Shape, spread

T = TypeVar("T")

_LINES_FOR_MINOR_ROWS = 2  # enough to show that there are more
_PICKING_MARGIN = 2  # the columns of the cursor's mark and the selection's


class Table(DrawnView, Generic[T], can_focus=True):
    """`cells` gives a row's texts, or one text that spans the row.

    The cursor follows a row's `identity`. The table draws its own scrollbar, which as a widget
    would add a third to the time of every repaint. A list that scrolls gives its last line to
    the number of rows above and below. A short one gives spare lines to the columns that wrap.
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

    class Resized(Event):
        """The rows have more room, or less."""

    class Clicked(Event):
        """A click moved the cursor."""

    class HeaderClicked(Event):
        def __init__(self, table: "Table[Any]", title: str) -> None:
            super().__init__(table)
            self.title = title

    class Picked(Event):
        """A row of a `selectable` table was clicked in its margin, or with a modifier key."""

        def __init__(self, table: "Table[Any]", index: int, *, is_range: bool) -> None:
            super().__init__(table)
            self.index = index
            self.is_range = is_range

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
        self.selectable = False
        self.is_heading: Callable[[T], bool] | None = None  # such rows are not counted
        # From the first such row on, rows take one line and leave the room to those before.
        self.is_minor: Callable[[T], bool] | None = None
        self._placed: Placement | None = None
        self._headings: list[int] | None = None
        self._cells = cells
        self._identity = identity
        self._empty = ""
        self._painted: dict[int, Strip] = {}  # by line of the view
        self._repaint: Repaint | None = None
        self._dragging = False

    @property
    def _header_lines(self) -> int:
        has_titles = any(column.title for column in self.columns)
        return int(has_titles)

    @property
    def _page_lines(self) -> int:
        return max(1, self._placement.in_view - 1)

    @property
    def _shape(self) -> Shape:
        return shape_of(tuple(self.columns), self.size.width - MARGINS)

    @property
    def _placement(self) -> Placement:
        if self._placed is None:
            self._placed = self._place(self._shape, self.size.height - self._header_lines)
        return self._placed

    def _place(self, shape: Shape, height: int) -> Placement:
        if not shape.wrapping or height <= 0:
            return Placement(rows=len(self.rows), height=height)
        major = self.rows[:height]
        if self.is_minor:
            minor = compress(count(), map(self.is_minor, major))
            major = major[: next(minor, height)]
        room = height - min(len(self.rows) - len(major), _LINES_FOR_MINOR_ROWS)
        if len(major) >= room:
            return Placement(rows=len(self.rows), height=height)
        lines = spread([self._texts(row, shape) for row in major], shape, room)
        return Placement(rows=len(self.rows), height=height, spread=lines, spread_rows=len(major))

    @property
    def max_scroll_y(self) -> int:
        return self._placement.last_top

    @property
    def allow_vertical_scroll(self) -> bool:
        return self.max_scroll_y > 0

    @property
    def current(self) -> T | None:
        if not self.rows:
            return None
        return self.rows[self.cursor]

    def shows_current_whole(self) -> bool:
        """Whether the row under the cursor has spread out so that none of its texts is cut."""
        return any(line.whole for line in self._placement.spread if line.row == self.cursor)

    def show(self, rows: Sequence[T], empty: str = "", cursor: int | None = None) -> None:
        """`empty` is the advice that stands in place of no rows."""
        if cursor is None:
            cursor = self._cursor_among(rows)
        moved = cursor != self.cursor or len(rows) < len(self.rows)
        self.rows = rows
        self._headings = self._placed = None
        self._empty = empty
        self.cursor = max(0, min(cursor, len(rows) - 1))
        size = Size(0, len(rows) + self._header_lines)
        if size == self.virtual_size and self._painted and not moved:
            self._refresh_what_differs()
        else:
            self.virtual_size = size
            self.refresh()
        if moved or self.scroll_offset.y > self.max_scroll_y:
            self.call_after_refresh(self._follow_cursor)
        self.post_message(self.Highlighted(self))

    def _cursor_among(self, rows: Sequence[T]) -> int:
        """Where the row under the cursor has gone. If it is not there, the cursor stays."""
        wanted = None
        if self.current is not None:
            wanted = self._identity(self.current)
        if self.cursor < len(rows) and self._identity(rows[self.cursor]) == wanted:
            return self.cursor
        # A row may be there twice, as under two tags.
        places = [index for index, row in enumerate(rows) if self._identity(row) == wanted]
        return min(places, key=lambda index: abs(index - self.cursor), default=self.cursor)

    def _refresh_what_differs(self) -> None:
        self._begin_repaint()
        for y in range(self.size.height):
            if self._painted.get(y) is not self._strip(y):
                self.refresh_line(y + self.scroll_offset.y)

    def move_to(self, index: int) -> None:
        index = max(0, min(index, len(self.rows) - 1))
        if index != self.cursor:
            self._refresh_row(self.cursor)
            self.cursor = index
            self._refresh_row(index)
            self.post_message(self.Highlighted(self))
        self._follow_cursor()

    def _refresh_row(self, index: int) -> None:
        if self._placement.spread:
            self.refresh()
        else:
            self.refresh_line(index + self._header_lines)

    def _follow_cursor(self) -> None:
        top = self._placement.top_showing(self.cursor, top=self.scroll_offset.y)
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
        if not offset or self._on_scrollbar(event):
            return
        if offset.y < self._header_lines:
            self.post_message(self.HeaderClicked(self, self._title_at(offset.x)))
            return
        index = self._row_at(offset.y)
        if index is None:
            return
        picks = event.ctrl or event.meta or event.shift or offset.x < _PICKING_MARGIN
        if self.selectable and picks:
            self.post_message(self.Picked(self, index, is_range=event.shift))
        elif index == self.cursor:
            self.action_choose()
        else:
            self.move_to(index)
            self.post_message(self.Clicked(self))

    def _row_at(self, y: int) -> int | None:
        """The index of the row that was drawn on a line of the view."""
        return self._begin_repaint().line(y).row

    def _title_at(self, x: int) -> str:
        edge = 0
        for column, width in zip(self.columns, self._shape.widths, strict=True):
            if width:
                edge += width + GAP
            if width and x < edge:
                return column.title
        return ""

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
        self._placed = None
        self._follow_cursor()
        self.post_message(self.Resized(self))

    @property
    def _is_resting(self) -> bool:
        """Whether the keys go to another pane. An input beside a table passes the arrows on."""
        focused = self.screen.focused
        return self.can_focus and focused not in (self, None) and not isinstance(focused, Input)

    def _begin_repaint(self) -> Repaint:
        width, height = self.size
        top = self.scroll_offset.y
        shape = shape_of(tuple(self.columns), width - MARGINS)
        header_lines = self._header_lines
        self._placed = self._place(shape, height - header_lines)
        look = Look(
            width=width,
            style=self.rich_style,
            palette=palette_of(self.app.theme),
            resting=self._is_resting,
        )
        self._repaint = Repaint(
            look=look,
            top=top,
            header_lines=header_lines,
            shape=shape,
            placement=self._placed,
            thumb=self._placed.thumb(top, track=height),
            columns=self.columns,
            advice=self._empty,
            texts=lambda index: self._texts(self.rows[index], shape),
            counted=self._count,
        )
        return self._repaint

    def render_lines(self, crop: Region) -> list[Strip]:
        self._begin_repaint()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        strip = self._strip(y)
        self._painted[y] = strip
        return strip

    def _strip(self, y: int) -> Strip:
        assert self._repaint
        cursor = self.cursor if self.shows_cursor else -1
        return self._repaint.strip(y, cursor)

    def _count(self, start: int, end: int) -> int:
        """How many of these rows are no headings."""
        if self._headings is None:
            self._headings = []
            if self.is_heading:
                self._headings = list(compress(count(), map(self.is_heading, self.rows)))
        headings = bisect_left(self._headings, end) - bisect_left(self._headings, start)
        return max(0, end - start - headings)

    def _texts(self, row: T, shape: Shape) -> Sequence[Text] | Text:
        texts = self._cells(row)
        if isinstance(texts, Text) and texts and self.is_heading and self.is_heading(row):
            return ruled(texts, shape.room, palette_of(self.app.theme))
        return texts
