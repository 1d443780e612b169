"""Markdown, with a cursor on its citations, checkboxes and links."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.message import Message

from dossier_core.model.citations import Citation
from dossier_core.model.wikilinks import Wikilink
from dossier_tui.palette import palette_of
from dossier_tui.widgets.block_view import BlockView
from dossier_tui.widgets.markdown_blocks import (
    NO_STOP,
    Block,
    BlockRenderer,
    Highlighter,
    Stop,
    split_blocks,
)
from dossier_tui.widgets.markdown_checkboxes import ANY_BOX, Checkbox, line_after_change


class _Marker(NamedTuple):
    """Where a citation, a checkbox or a link is."""

    block: int
    position: int  # among the block's stops


class MarkdownView(BlockView, can_focus=True):
    class CitationClicked(Message):
        """A marker was clicked, and is now `MarkdownView.citation`."""

    class LinkClicked(Message):
        """A wikilink was clicked, and is now `MarkdownView.link`."""

    class CheckboxClicked(Message):
        """A box was clicked, and is now `MarkdownView.checkbox`."""

    class LineClicked(Message):
        def __init__(self, line: int) -> None:
            super().__init__()
            self.line = line  # of the source, from 0

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._numbers: dict[str, int] = {}
        self._dead_links: Collection[str] | None = None
        self._focus: _Marker | None = None

    def split(self, body: str) -> list[Block]:
        return split_blocks(body)

    def highlighter(self) -> Highlighter | None:
        return None

    def render_block(self, block: Block, width: int, focused: int) -> tuple[list[Text], list[Stop]]:
        palette = palette_of(self.app.theme)
        renderer = BlockRenderer(
            self.app.console,
            palette,
            self._numbers,
            focused,
            dead_links=self._dead_links,
            highlighter=self.highlighter(),
        )
        rows = renderer.render(block.text, width, first_line=block.line)
        return rows, renderer.stops

    def _rows_and_stops(self, index: int, width: int) -> tuple[list[Text], list[Stop]]:
        focused = NO_STOP
        if self._focus is not None and self._focus.block == index:
            focused = self._focus.position
        return self.render_block(self._blocks[index], width, focused)

    def show(
        self,
        body: str,
        sources: Sequence[str] = (),
        *,
        keep_place: bool = True,
        dead_links: Collection[str] | None = None,
    ) -> None:
        """`sources` are artifact ids; a citation's marker is its source's place among them.

        Wikilinks can be followed if `dead_links` is given: the keys of those that lead nowhere.
        """
        numbers = {artifact_id: number for number, artifact_id in enumerate(sources, 1)}
        self.refresh()
        is_same = (body, numbers, dead_links) == (self.body, self._numbers, self._dead_links)
        if keep_place and is_same:
            return
        box_line = None
        if keep_place and self.checkbox:
            box_line = line_after_change(self.checkbox.line, before=self.body, after=body)
        self._numbers = numbers
        self._dead_links = dead_links
        self._focus = None
        self._show_blocks(body, self.split(body), keep_place=keep_place)
        if box_line is not None:
            self._focus_box_at(box_line)

    def _focus_box_at(self, line: int) -> None:
        index = self._block_with(line)
        stops = self._draw(index).stops
        if Checkbox(line) in stops:
            self._set_focus(_Marker(block=index, position=stops.index(Checkbox(line))))

    def mark(self, lines: range) -> None:
        if lines != self._marked:
            self._set_focus(None)
        super().mark(lines)

    @property
    def _stop(self) -> Stop | None:
        if self._focus is None:
            return None
        return self._draw(self._focus.block).stops[self._focus.position]

    @property
    def citation(self) -> Citation | None:
        stop = self._stop
        return stop if isinstance(stop, Citation) else None

    @property
    def link(self) -> Wikilink | None:
        stop = self._stop
        return stop if isinstance(stop, Wikilink) else None

    @property
    def checkbox(self) -> Checkbox | None:
        stop = self._stop
        return stop if isinstance(stop, Checkbox) else None

    @property
    def cursor_in_view(self) -> bool:
        if self._focus is None:
            return False
        return self._top().block <= self._focus.block <= self._bottom_block

    def focus_citation(self, step: int) -> Citation | None:
        self.focus_stop(step, kinds=(Citation, Wikilink))
        return self.citation

    def focus_stop(
        self, step: int, kinds: tuple[type, ...] = (Citation, Checkbox, Wikilink)
    ) -> None:
        """Move to the next or previous marker, from what is in view and wrapping at the ends."""
        for marker in self._markers_ahead(step):
            if isinstance(self._draw(marker.block).stops[marker.position], kinds):
                self._set_focus(marker)
                self._settle()
                if not self._in_view(marker.block, marker.block):
                    self._wanted = marker.block
                return

    def _markers_ahead(self, step: int) -> Iterator[_Marker]:
        """The rest of this block's, those of every other block, and last all of this block's."""
        if not self._blocks:
            return
        start = self._focus
        if start is None:
            start = _Marker(block=self._top().block, position=-1 if step > 0 else 0)
        for marker in self._markers_in(start.block)[::step]:
            if (marker.position - start.position) * step > 0:
                yield marker
        total = len(self._blocks)
        for turn in range(1, total + 1):
            yield from self._markers_in((start.block + turn * step) % total)[::step]

    def _markers_in(self, index: int) -> list[_Marker]:
        text = self._blocks[index].text
        may_have_one = "[src:" in text.lower() or "[[" in text or ANY_BOX.search(text)
        if not may_have_one:  # spares drawing the block
            return []
        positions = range(len(self._draw(index).stops))
        return [_Marker(block=index, position=position) for position in positions]

    def _set_focus(self, focus: _Marker | None) -> None:
        for marker in (self._focus, focus):
            if marker is not None:
                self._drawn.pop(marker.block, None)
        self._focus = focus
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if not offset:
            return
        index = self._block_at(offset.y + self.scroll_offset.y)
        if index >= len(self._blocks):
            return
        position = event.style.meta.get("stop")
        if position is None:
            self.post_message(self.LineClicked(self._blocks[index].line))
            return
        self._set_focus(_Marker(block=index, position=position))
        if self.checkbox:
            self.post_message(self.CheckboxClicked())
        elif self.link:
            self.post_message(self.LinkClicked())
        else:
            self.post_message(self.CitationClicked())
