"""Turns a table's row into a strip. Rich's own text rendering is too slow to redo a screenful on every key."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Span
from textual.strip import Strip

from dossier_tui.palette import Palette

GAP = 2


class Cell(NamedTuple):
    text: str
    spans: tuple[Span, ...]
    room: int


class Look(NamedTuple):
    """What all rows of a table share."""

    width: int
    style: Style
    palette: Palette


@lru_cache(maxsize=256)
def _over(base: Style, *styles: str | Style) -> Style:
    return Style.combine(
        [base, *(Style.parse(style) if isinstance(style, str) else style for style in styles)]
    )


@lru_cache(maxsize=4096)
def _segments(cell: Cell, base: Style, gap: int) -> list[Segment]:
    """A cell and the gap after it, in as few segments as can be."""
    text, spans, room = cell
    if (spare := room - cell_len(text)) < 0:
        text, spare = set_cell_size(text, room - 1) + "…", 0
    if not spans:
        return [Segment(text + " " * (spare + gap), base)]
    cuts = sorted(
        {0, len(text), *(edge for span in spans for edge in span[:2] if edge < len(text))}
    )
    pieces = [
        Segment(
            text[start:end],
            _over(base, *[span.style for span in spans if span.start <= start < span.end]),
        )
        for start, end in pairwise(cuts)
    ]
    return [*pieces, Segment(" " * (spare + gap), base)] if spare + gap else pieces


@lru_cache(maxsize=1024)
def draw(cells: tuple[Cell, ...], look: Look, selected: bool, thumb: bool) -> Strip:
    """The first column holds the cursor's mark, and the last the scrollbar's thumb."""
    style = _over(look.style, f"on {look.palette.cursor}") if selected else look.style
    segments = [Segment("▌" if selected else " ", _over(style, look.palette.accent))]
    left = look.width - 2
    for cell in cells:
        if (room := min(cell.room, left)) > 0:
            gap = min(GAP, left - room)
            segments += _segments(
                cell if room == cell.room else cell._replace(room=room), style, gap
            )
            left -= room + gap
    segments += [Segment(" " * left, style)] * (left > 0)
    segments.append(Segment(" ", _over(style, f"on {look.palette.line}") if thumb else style))
    return Strip(segments, max(look.width, 2))
