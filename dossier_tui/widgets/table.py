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
from dossier_tui.widgets.rows import GAP, Cell, Look, draw

T = TypeVar("T")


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
        return room - sum(width + GAP for width in widths if width) + GAP

    for n in sorted(range(len(columns)), key=lambda n: -columns[n].drop):
        if spare() < 0 and columns[n].drop:
            widths[n] = 0
    for n in sorted(range(len(columns)), key=lambda n: columns[n].most):
        if widths[n] and columns[n].stretch:
            later = [
                c.stretch
                for m, c in enumerate(columns)
                if widths[m] and (c.most, m) >= (columns[n].most, n)
            ]
            widths[n] = max(
                4, min(columns[n].most, widths[n] + spare() * columns[n].stretch // sum(later))
            )
    return widths


_widths = lru_cache(maxsize=64)(fit)


class Table(DrawnView, Generic[T], can_focus=True):
    """`cells` gives a row's texts, or one text that spans the row. The cursor follows a row's `identity`.

    It draws its own scrollbar, which as a widget would add a third to the time of every repaint.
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
        self._look: Look | None = None
        self._dragging = False

    @property
    def _header(self) -> int:
        return int(any(column.title for column in self.columns))

    @property
    def current(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[T], empty: str = "", cursor: int | None = None) -> None:
        if cursor is None:
            wanted = None if self.current is None else self._identity(self.current)
            cursor = next(
                (n for n, row in enumerate(rows) if self._identity(row) == wanted), self.cursor
            )
        moved = cursor != self.cursor or len(rows) < len(self.rows)
        self.rows, self._empty = rows, empty
        self.cursor = max(0, min(cursor, len(rows) - 1))
        size = Size(0, len(rows) + self._header)
        if size == self.virtual_size and self._painted and not moved:
            self._refresh_what_differs()
        else:
            self.virtual_size = size
            self.refresh()
        if moved:
            self.call_after_refresh(self._follow_cursor)
        self.post_message(self.Highlighted(self))

    def _refresh_what_differs(self) -> None:
        self._take_look()
        for y in range(self.size.height):
            if self._painted.get(y) is not self._strip(y):
                self.refresh_line(y + self.scroll_offset.y)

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
        self.scroll_to(
            y=min(max(self.scroll_offset.y, lowest), self.cursor), animate=False, immediate=True
        )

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
        if offset and offset.y >= self._header and not self._on_scrollbar(event):
            index = offset.y - self._header + self.scroll_offset.y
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

    def _take_look(self) -> None:
        """Once a repaint: each of these is slow to ask Textual for."""
        (width, height), total = self.size, self.virtual_size.height
        self._look = Look(width, self.rich_style, palette_of(self.app.theme))
        self._top, self._rooms = self.scroll_offset.y, _widths(tuple(self.columns), width - 2)
        length = max(1, height * height // total) if total > height else 0
        start = round((height - length) * self._top / (total - height)) if length else 0
        self._thumb = range(start, start + length)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._take_look()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        self._painted[y] = strip = self._strip(y)
        return strip

    def _strip(self, y: int) -> Strip:
        assert self._look
        header, muted = self._header, self._look.palette.muted
        index = -1 if y < header else y - header + self._top
        texts: Sequence[Text] | Text = ()
        if index < 0:
            texts = [Text.assemble((column.title, muted)) for column in self.columns]
        elif index < len(self.rows):
            texts = self._cells(self.rows[index])
        elif not self.rows and index < len(advice := self._empty.split("\n")):
            texts = Text.assemble((advice[index], muted))
        sized = (
            [(texts, self._look.width)]
            if isinstance(texts, Text)
            else zip(texts, self._rooms, strict=False)
        )
        cells = tuple([Cell(text.plain, tuple(text.spans), room) for text, room in sized if room])
        return draw(
            cells,
            self._look,
            index == self.cursor and bool(self.rows) and self.shows_cursor,
            y in self._thumb,
        )
