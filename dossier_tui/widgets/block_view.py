"""Blocks of text, drawn as they scroll into view so that a long text opens at once."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.strip import Strip

from dossier_tui.palette import palette_of
from dossier_tui.widgets.drawn import DrawnView
from dossier_tui.widgets.markdown_blocks import (
    Block,
    Stop,
)

_WIDEST = 120  # longer lines are hard to read
_WIDTH_BEFORE_LAYOUT = 80
_TALL_VIEW = 12  # a view with more lines has room for two blocks above a marked one


class _Drawn(NamedTuple):
    strips: list[Strip]
    stops: list[Stop]


class _Look(NamedTuple):
    """What the blocks were drawn for."""

    width: int
    theme: str


class _Place(NamedTuple):
    """A line of the drawn text."""

    block: int
    inside: int = 0  # how many of the block's lines are above it


def _estimated_height(block: Block, width: int) -> int:
    source_lines = block.text.rstrip().count("\n") + 1
    wrapped_lines = len(block.text) // width
    return source_lines + wrapped_lines + block.gap_lines


class BlockView(DrawnView):
    """A block that has not been drawn has an estimated height.

    The estimate is corrected without moving what is in view.
    """

    BINDINGS = [
        Binding("down,j", "step(1)"),
        Binding("up,k", "step(-1)"),
        Binding("pagedown,space", "page(1)"),
        Binding("pageup", "page(-1)"),
        Binding("home", "page(-1000000)"),
        Binding("end", "page(1000000)"),
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.body = ""
        self._blocks: list[Block] = []
        self._drawn: dict[int, _Drawn] = {}  # by block
        self._heights: list[int] = []
        self._tops = [0]  # of each block, and then the end of the last
        self._look = _Look(width=0, theme="")
        self._marked = range(0)  # source lines
        self._wanted: int | None = None  # a block to scroll to, once there is a size

    def _rows_and_stops(self, index: int, width: int) -> tuple[list[Text], list[Stop]]:
        raise NotImplementedError

    def _show_blocks(self, body: str, blocks: list[Block], *, keep_place: bool) -> None:
        place = _Place(block=0)
        if keep_place:
            place = self._same_place_in(blocks)
        self.body = body
        self._blocks = blocks
        self._marked = range(0)
        self._wanted = None
        self._lay_out(place)

    def _same_place_in(self, blocks: Sequence[Block]) -> _Place:
        """Where the text at the top of the view is among other blocks."""
        top = self._top()
        if top == _Place(block=0) or not self._blocks:
            return top
        text = self._blocks[top.block].text
        alike = [index for index, block in enumerate(blocks) if block.text == text]
        nearest = min(alike, key=lambda index: abs(index - top.block), default=top.block)
        return _Place(block=nearest, inside=top.inside)

    def reveal(self, lines: range, *, mark: bool = False) -> None:
        """Bring these source lines, counted from 0, to the top or, marked, near it."""
        self._marked = range(0)
        blocks_above = 0
        if mark:
            self._marked = lines
            blocks_above = 2 if self.size.height > _TALL_VIEW else 1
        self._wanted = None
        if self._blocks:
            self._wanted = max(0, self._block_with(lines.start) - blocks_above)
        self.refresh()

    def reveal_top(self) -> None:
        """Whatever is marked stays so."""
        self._wanted = 0
        self.refresh()

    def mark(self, lines: range) -> None:
        """Highlight these source lines, scrolling only if they are not in view."""
        self._marked = lines
        first = self._block_with(lines.start)
        last = self._block_with(lines.stop - 1)
        if self._room and first >= 0 and not self._in_view(first, last):
            self.reveal(lines, mark=True)
        self.refresh()

    def _block_with(self, source_line: int) -> int:
        """-1 if no block has begun by that line."""
        return bisect_right(self._blocks, source_line, key=lambda block: block.line) - 1

    def _block_at(self, y: int) -> int:
        """One past the last block, if `y` is below the text."""
        return bisect_right(self._tops, y) - 1

    def _in_view(self, first: int, last: int) -> bool:
        """Whether these blocks, and those between them, can be seen whole."""
        top = self.scroll_offset.y
        return top <= self._tops[first] <= self._tops[last + 1] <= top + self._room

    @property
    def _room(self) -> int:
        return self.scrollable_content_region.height

    @property
    def top_line(self) -> int:
        if not self._blocks:
            return 0
        return self._blocks[self._top().block].line

    @property
    def lines_in_view(self) -> range:
        """The source lines of the blocks that can be seen, whole or in part."""
        bottom = self.scroll_offset.y + self._room
        following = self._block_at(bottom)
        if following < len(self._blocks):
            first_text_line = self._tops[following] + self._blocks[following].gap_lines
            if first_text_line < bottom:
                following += 1
        if following < len(self._blocks):
            return range(self.top_line, self._blocks[following].line)
        return range(self.top_line, self.body.count("\n") + 1)

    @property
    def _bottom_block(self) -> int:
        return self._block_at(self.scroll_offset.y + self._room - 1)

    def action_step(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + lines, animate=False, immediate=True)

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(1, self.size.height - 2))

    def _top(self) -> _Place:
        """The line at the top of the view."""
        y = self.scroll_offset.y
        last_block = len(self._heights) - 1
        index = max(0, min(self._block_at(y), last_block))
        return _Place(block=index, inside=y - self._tops[index])

    def _present_look(self) -> _Look:
        width = min(self.scrollable_content_region.width, _WIDEST)
        return _Look(width=width, theme=self.app.theme)

    @property
    def _text_width(self) -> int:
        return self._look.width or _WIDTH_BEFORE_LAYOUT

    def _lay_out(self, top: _Place) -> None:
        """Forget what was drawn, and estimate every height anew."""
        self._look = self._present_look()
        self._drawn.clear()
        width = self._text_width
        self._heights = [_estimated_height(block, width) for block in self._blocks]
        self._stack_blocks(_Place(block=min(top.block, len(self._blocks)), inside=top.inside))

    def _stack_blocks(self, top: _Place) -> None:
        """Work out where each block begins, and scroll so that `top` is at the top."""
        self._tops = list(accumulate(self._heights, initial=0))
        self.virtual_size = Size(0, self._tops[-1])
        y = max(0, min(self._tops[top.block] + top.inside, self.max_scroll_y))
        if y != self.scroll_offset.y:
            self.scroll_target_y = y
            self.scroll_y = y

    def _draw(self, index: int) -> _Drawn:
        if index in self._drawn:
            return self._drawn[index]
        rows, stops = self._rows_and_stops(index, self._text_width)
        console = self.app.console
        strips = [Strip(row.render(console)) for row in rows]
        if self._blocks[index].gap:
            strips.insert(0, Strip([]))
        self._drawn[index] = _Drawn(strips=strips, stops=stops)
        return self._drawn[index]

    def _settle(self) -> None:
        """Draw the blocks in and just above the view, and correct their estimated heights."""
        if self._look != self._present_look():
            self._lay_out(self._top())
        if not self._blocks:
            return
        wanted = self._wanted
        self._wanted = None
        if wanted is None:
            top = self._top()
        else:
            top = _Place(block=wanted, inside=self._blocks[wanted].gap_lines)
        at_end = 0 < self.max_scroll_y <= self.scroll_offset.y

        room = self._room
        changed_in_view = self._measure(range(top.block, len(self._blocks)), room + top.inside)
        changed_above = self._measure(range(top.block - 1, -1, -1), room)
        if wanted is not None:
            self._stack_blocks(top)
        elif changed_in_view or changed_above:
            end = _Place(block=len(self._blocks))
            self._stack_blocks(end if at_end else top)

    def _measure(self, indexes: range, lines_needed: int) -> bool:
        """Draw these blocks until they fill so many lines. Says whether any height changed."""
        changed = False
        for index in indexes:
            if lines_needed <= 0:
                break
            height = len(self._draw(index).strips)
            if height != self._heights[index]:
                self._heights[index] = height
                changed = True
            lines_needed -= height
        return changed

    def render_lines(self, crop: Region) -> list[Strip]:
        self._settle()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, style = self.frame
        y += self.scroll_offset.y
        index = self._block_at(y)
        if index >= len(self._blocks):
            return Strip.blank(width, style)
        strips = self._draw(index).strips
        inside = y - self._tops[index]
        if inside >= len(strips):
            return Strip.blank(width, style)
        if self._is_marked(self._blocks[index], inside):
            style += Style(bgcolor=palette_of(self.app.theme).cursor)
        return strips[inside].adjust_cell_length(width).apply_style(style)

    def _is_marked(self, block: Block, inside: int) -> bool:
        marked = self._marked
        is_gap = inside < block.gap_lines
        if is_gap and block.line <= marked.start:  # only a gap between marked blocks is marked
            return False
        return max(block.line, marked.start) < min(block.end, marked.stop)
