"""Markdown that is rendered as it scrolls into view, so that a long state opens as fast as a short one."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip

from dossier_core.model.citations import Citation
from dossier_tui.palette import palette_of
from dossier_tui.widgets.drawn import DrawnView
from dossier_tui.widgets.markdown_blocks import Block, BlockRenderer, split_blocks

_WIDEST = 120  # longer lines are hard to read


class _Drawn(NamedTuple):
    strips: list[Strip]
    citations: list[Citation]


class MarkdownView(DrawnView, can_focus=True):
    """Blocks that have not been drawn have an estimated height, which is corrected without moving what is in view."""

    BINDINGS = [
        Binding("down,j", "step(1)"),
        Binding("up,k", "step(-1)"),
        Binding("pagedown,space", "page(1)"),
        Binding("pageup", "page(-1)"),
        Binding("home", "page(-1000000)"),
        Binding("end", "page(1000000)"),
    ]

    class CitationClicked(Message):
        """A marker was clicked, and is now `MarkdownView.citation`."""

    class LineClicked(Message):
        def __init__(self, line: int) -> None:
            super().__init__()
            self.line = line  # of the source, from 0

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.body = ""
        self._blocks: list[Block] = []
        self._numbers: dict[str, int] = {}
        self._drawn: dict[int, _Drawn] = {}
        self._heights: list[int] = []
        self._tops = [0]
        self._look = (0, "")  # the width and theme that the blocks were drawn for
        self._marked = range(0)
        self._focus: tuple[int, int] | None = None
        self._wanted: int | None = None  # a block to scroll to, once there is a size

    def split(self, body: str) -> list[Block]:
        return split_blocks(body)

    def render_block(
        self, block: Block, width: int, focused: int
    ) -> tuple[list[Text], list[Citation]]:
        renderer = BlockRenderer(
            self.app.console, palette_of(self.app.theme), self._numbers, focused
        )
        return renderer.render(block.text, width), renderer.citations

    def show(self, body: str, sources: Sequence[str] = (), *, keep_place: bool = True) -> None:
        """`sources` are artifact ids; a citation's marker is its source's place among them."""
        numbers = {artifact_id: n for n, artifact_id in enumerate(sources, 1)}
        if (body, numbers) != (self.body, self._numbers) or not keep_place:
            index, inside = self._top() if keep_place else (0, 0)
            anchor = self._blocks[index].text if (index or inside) and self._blocks else None
            self.body, self._numbers, self._blocks = body, numbers, self.split(body)
            same = [n for n, block in enumerate(self._blocks) if block.text == anchor]
            self._focus, self._marked, self._wanted = None, range(0), None
            self._lay_out(min(same, key=lambda n: abs(n - index), default=index), inside)
        self.refresh()

    def reveal(self, lines: range, *, mark: bool = False) -> None:
        """Bring these source lines, counted from 0, to the top or, marked, near it."""
        self._marked = lines if mark else range(0)
        index = max(0, bisect_right(self._blocks, lines.start, key=lambda block: block.line) - 1)
        self._wanted = (
            (max(0, index - (2 if self.size.height > 12 else 1)) if mark else index)
            if self._blocks
            else None
        )
        self.refresh()

    def mark(self, lines: range) -> None:
        """Highlight these source lines, scrolling only if they are not in view."""
        first, last = (
            bisect_right(self._blocks, n, key=lambda block: block.line)
            for n in (lines.start, lines.stop - 1)
        )
        top, room = self.scroll_offset.y, self.scrollable_content_region.height
        if lines != self._marked:
            self._marked = lines
            self._set_focus(None)
        if room and first and not top <= self._tops[first - 1] <= self._tops[last] <= top + room:
            self.reveal(lines, mark=True)
        self.refresh()

    @property
    def top_line(self) -> int:
        return self._blocks[self._top()[0]].line if self._blocks else 0

    @property
    def citation(self) -> Citation | None:
        return self._draw(self._focus[0]).citations[self._focus[1]] if self._focus else None

    def focus_citation(self, step: int) -> Citation | None:
        """Move to the next or previous marker, starting from what is in view and wrapping at the ends."""
        index, position = self._focus or (self._top()[0], -1 if step > 0 else 0)
        for turn in range(len(self._blocks) + 1 if self._blocks else 0):
            at = (index + turn * step) % len(self._blocks)
            total = len(self._draw(at).citations) if "[src:" in self._blocks[at].text.lower() else 0
            target = position + step if not turn else 0 if step > 0 else total - 1
            if 0 <= target < total:
                self._set_focus((at, target))
                self._settle()
                room = self.scrollable_content_region.height
                if (
                    not self.scroll_offset.y
                    <= self._tops[at]
                    <= self.scroll_offset.y + room - self._heights[at]
                ):
                    self._wanted = at
                break
        return self.citation

    def _set_focus(self, focus: tuple[int, int] | None) -> None:
        for index, _ in filter(None, (self._focus, focus)):
            self._drawn.pop(index, None)
        self._focus = focus
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if not offset or (
            index := bisect_right(self._tops, offset.y + self.scroll_offset.y) - 1
        ) >= len(self._blocks):
            return
        if (position := event.style.meta.get("citation")) is None:
            self.post_message(self.LineClicked(self._blocks[index].line))
        else:
            self._set_focus((index, position))
            self.post_message(self.CitationClicked())

    def action_step(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + lines, animate=False, immediate=True)

    def action_page(self, pages: int) -> None:
        self.action_step(pages * max(1, self.size.height - 2))

    def _top(self) -> tuple[int, int]:
        """The block at the top of the view, and how many of its lines are above that."""
        index = max(0, min(bisect_right(self._tops, self.scroll_offset.y), len(self._heights)) - 1)
        return index, self.scroll_offset.y - self._tops[index]

    def _lay_out(self, index: int, inside: int) -> None:
        self._look = (min(self.scrollable_content_region.width, _WIDEST), self.app.theme)
        width = self._look[0] or 80
        self._drawn.clear()
        self._heights = [
            len(b.text) // width + b.text.rstrip().count("\n") + 1 + b.gap for b in self._blocks
        ]
        self._place(min(index, len(self._blocks)), inside)

    def _place(self, index: int, inside: int) -> None:
        self._tops = list(accumulate(self._heights, initial=0))
        self.virtual_size = Size(0, self._tops[-1])
        if (
            y := max(0, min(self._tops[index] + inside, self.max_scroll_y))
        ) != self.scroll_offset.y:
            self.scroll_target_y = self.scroll_y = y

    def _draw(self, index: int) -> _Drawn:
        if index not in self._drawn:
            console, block = self.app.console, self._blocks[index]
            focused = self._focus[1] if self._focus and self._focus[0] == index else -1
            rows, cited = self.render_block(block, self._look[0] or 80, focused)
            self._drawn[index] = _Drawn(
                [Strip([])] * block.gap + [Strip(row.render(console)) for row in rows], cited
            )
        return self._drawn[index]

    def _settle(self) -> None:
        """Draw the blocks in and just above the view, and put their real heights in place of the estimates."""
        if self._look != (min(self.scrollable_content_region.width, _WIDEST), self.app.theme):
            self._lay_out(*self._top())
        if not self._blocks:
            return
        at_end = 0 < self.max_scroll_y <= self.scroll_offset.y and self._wanted is None
        index, inside = (
            self._top() if self._wanted is None else (self._wanted, self._blocks[self._wanted].gap)
        )
        stale, self._wanted = self._wanted is not None, None
        room = self.scrollable_content_region.height
        for indexes, needed in (
            (range(index, len(self._blocks)), room + inside),
            (range(index - 1, -1, -1), room),
        ):
            for n in indexes:
                if needed <= 0:
                    break
                height = len(self._draw(n).strips)
                stale, self._heights[n], needed = (
                    stale or height != self._heights[n],
                    height,
                    needed - height,
                )
        if stale:
            self._place(*((len(self._blocks), 0) if at_end else (index, inside)))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._settle()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width, style = self.frame
        index = bisect_right(self._tops, y := y + self.scroll_offset.y) - 1
        if index >= len(self._blocks) or (inside := y - self._tops[index]) >= len(
            strips := self._draw(index).strips
        ):
            return Strip.blank(width, style)
        block = self._blocks[index]
        if (inside >= block.gap or block.line > self._marked.start) and max(
            block.line, self._marked.start
        ) < min(block.end, self._marked.stop):
            style += Style(bgcolor=palette_of(self.app.theme).cursor)
        return strips[inside].adjust_cell_length(width).apply_style(style)
