"""Turns a table's row into a strip.

Rich's own text rendering is too slow to redo a screenful on every key.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual.strip import Strip

from dossier_tui.palette import Palette

GAP = 2  # between two cells
MARGINS = 2  # a column for the cursor's mark, and one for the scrollbar


class Cell(NamedTuple):
    text: str
    spans: tuple[Span, ...]
    room: int


class Look(NamedTuple):
    """What all rows of a table share."""

    width: int
    style: Style
    palette: Palette
    resting: bool = False  # another pane has the keys


@lru_cache(maxsize=256)
def _over(base: Style, *styles: str | Style) -> Style:
    layers = [base]
    for style in styles:
        if isinstance(style, str):
            layers.append(Style.parse(style))
        else:
            layers.append(style)
    return Style.combine(layers)


@lru_cache(maxsize=4096)
def _segments(cell: Cell, base: Style, gap: int) -> list[Segment]:
    """A cell and the gap after it, in as few segments as can be."""
    text = cell.text
    spare = cell.room - cell_len(text)
    if spare < 0:
        text = set_cell_size(text, cell.room - 1) + "…"
        spare = 0
    padding = " " * (spare + gap)
    if not cell.spans:
        return [Segment(text + padding, base)]

    segments = []
    for start, end in pairwise(_style_edges(cell.spans, len(text))):
        styles = [span.style for span in cell.spans if span.start <= start < span.end]
        segments.append(Segment(text[start:end], _over(base, *styles)))
    if padding:
        segments.append(Segment(padding, base))
    return segments


def _style_edges(spans: tuple[Span, ...], length: int) -> list[int]:
    """The two ends of a text, and each place between where its style changes."""
    edges = {0, length}
    for span in spans:
        edges.add(min(span.start, length))
        edges.add(min(span.end, length))
    return sorted(edges)


@lru_cache(maxsize=1024)
def draw(cells: tuple[Cell, ...], look: Look, selected: bool, thumb: bool) -> Strip:
    """The first column holds the cursor's mark, and the last the scrollbar's thumb."""
    style = look.style
    mark = " "
    if selected and look.resting:
        mark = "›"
    elif selected:
        style = _over(style, f"on {look.palette.cursor}")
        mark = "▌"
    segments = [Segment(mark, _over(style, look.palette.accent))]

    remaining = look.width - MARGINS
    for cell in cells:
        room = min(cell.room, remaining)
        if room <= 0:
            continue
        fitted = cell
        if room < cell.room:
            fitted = cell._replace(room=room)
        gap = min(GAP, remaining - room)
        segments += _segments(fitted, style, gap)
        remaining -= room + gap
    if remaining > 0:
        segments.append(Segment(" " * remaining, style))

    scrollbar_style = style
    if thumb:
        scrollbar_style = _over(style, f"on {look.palette.line}")
    segments.append(Segment(" ", scrollbar_style))
    return Strip(segments, max(look.width, MARGINS))


def ruled(heading: Text, room: int, palette: Palette) -> Text:
    """A heading, and a line from it to the edge."""
    length = room - heading.cell_len - 1
    if length <= 0:
        return heading
    return Text.assemble(heading, " ", ("─" * length, palette.line))


def counts_text(above: int, below: int, palette: Palette) -> Text:
    parts = []
    if above:
        parts.append(f"↑ {above:,} above")
    if below:
        parts.append(f"↓ {below:,} below")
    return Text.assemble((" · ".join(parts), palette.muted))


@lru_cache(maxsize=64)
def draw_counts(above: int, below: int, look: Look, thumb: bool) -> Strip:
    """The last line of a list that scrolls."""
    room = look.width - MARGINS
    text = counts_text(above, below, look.palette)
    text.pad_left(max(0, room - text.cell_len))
    return draw((Cell(text=text.plain, spans=tuple(text.spans), room=room),), look, False, thumb)
