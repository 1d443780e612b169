"""Gives the lines that a short list leaves empty to the texts that its columns would cut.

A list that scrolls keeps one line to a row, so this never looks at more than a screenful.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Span, Text

from dossier_tui.widgets.rows import Cell

_MOST_LINES = 3  # of one cell
_CONSOLE = Console()  # Rich asks for one to wrap with, and prints nothing to it
_NOTHING = Text()
_NOTE_MARK = "→ "


class Shape(NamedTuple):
    """How a table's columns came out at its present width."""

    widths: Sequence[int]
    wrapping: Sequence[int]  # the columns whose texts may go on in the next line
    beneath: int | None  # one that found no room, and whose text may go under the row
    indents: Sequence[int]  # of each column's further lines
    room: int


class Line(NamedTuple):
    row: int | None  # None for a line that belongs to no row
    cells: tuple[Cell, ...]
    whole: bool = False  # its row is known to show all of its texts


BLANK = Line(row=None, cells=())


def one_line(texts: Sequence[Text] | Text, shape: Shape) -> tuple[Cell, ...]:
    if isinstance(texts, Text):
        return (Cell(text=texts.plain, spans=tuple(texts.spans), room=shape.room),)
    return tuple(
        Cell(text=text.plain, spans=tuple(text.spans), room=width)
        for text, width in zip(texts, shape.widths, strict=False)
        if width
    )


def spread(rows: Sequence[Sequence[Text] | Text], shape: Shape, height: int) -> list[Line]:
    """Lay `rows` out in at most `height` lines. Earlier rows are served first."""
    spare = height - len(rows)
    notes = [_note(texts, shape) for texts in rows]
    noted = sum(map(bool, notes))
    # If only some rows showed theirs, the others would seem to have none.
    shows_notes = 0 < noted <= spare
    if shows_notes:
        spare -= noted

    blocks = []
    for index, (texts, note) in enumerate(zip(rows, notes, strict=True)):
        block = _wrapped(texts, shape, most=min(_MOST_LINES, spare + 1))
        spare -= len(block) - 1
        if note and shows_notes:
            under = _under(note, shape, most=min(_MOST_LINES, spare + 1))
            spare -= len(under) - 1
            block += under
        is_cut = any(cell_len(cell.text) > cell.room for cells in block for cell in cells)
        whole = not is_cut and (shows_notes or not note)
        blocks.append([Line(row=index, cells=cells, whole=whole) for cells in block])

    gaps = _gaps(rows, spare, between_rows=shows_notes)
    lines = []
    for index, row_lines in enumerate(blocks):
        if index in gaps:
            lines.append(BLANK)
        lines += row_lines
    return lines


def _gaps(rows: Sequence[Sequence[Text] | Text], spare: int, *, between_rows: bool) -> set[int]:
    """The rows that get a blank line before them: all of a kind, or none of it."""
    headings = {index for index, texts in enumerate(rows) if isinstance(texts, Text)}
    every_row = {index for index in range(1, len(rows)) if index - 1 not in headings}
    every_row -= {index for index in headings if not rows[index]}  # it is a gap itself
    if between_rows and len(every_row) <= spare:
        return every_row
    before_headings = headings & every_row
    if len(before_headings) <= spare:
        return before_headings
    return set()


def _note(texts: Sequence[Text] | Text, shape: Shape) -> Text:
    if shape.beneath is None or isinstance(texts, Text):
        return _NOTHING
    return texts[shape.beneath]


def _under(note: Text, shape: Shape, most: int) -> list[tuple[Cell, ...]]:
    lead_in = " " * shape.indents[0] + _NOTE_MARK
    indent = len(lead_in)
    # The mark takes the note's first style.
    spans = tuple(Span(0, indent, span.style) for span in note.spans[:1]) + _shifted(note, indent)
    whole = Cell(text=lead_in + note.plain, spans=spans, room=shape.room)
    return [(piece,) for piece in _pieces(whole, indent=indent, most=most)]


def _shifted(text: Text, by: int) -> tuple[Span, ...]:
    return tuple(span.move(by) for span in text.spans)


def _wrapped(texts: Sequence[Text] | Text, shape: Shape, most: int) -> list[tuple[Cell, ...]]:
    cells = one_line(texts, shape)
    if isinstance(texts, Text):
        return [cells]
    shown = [column for column, width in enumerate(shape.widths) if width]
    stacks = []
    for column, cell in zip(shown, cells, strict=False):
        if column in shape.wrapping:
            stacks.append(_pieces(cell, indent=shape.indents[column], most=most))
        else:
            stacks.append([cell])

    height = max(map(len, stacks), default=1)
    filled = []
    for stack in stacks:
        blank = Cell(text="", spans=(), room=stack[0].room)
        padding = [blank for _ in range(len(stack), height)]
        filled.append([*stack, *padding])
    return list(zip(*filled, strict=True)) or [()]


@lru_cache(maxsize=1024)
def _pieces(cell: Cell, indent: int, most: int) -> list[Cell]:
    """A cell broken between words. The last piece keeps all that is left, to be cut when drawn."""
    if most <= 1 or cell_len(cell.text) <= cell.room or cell.room <= indent + 1:
        return [cell]
    text = Text(cell.text, spans=list(cell.spans))
    first = text[indent:].wrap(_CONSOLE, cell.room - indent, overflow="fold")[0]
    head, rest = text.divide([indent + len(first)])
    rest = rest[len(rest) - len(rest.plain.lstrip()) :]
    head.rstrip()
    following = Cell(text=" " * indent + rest.plain, spans=_shifted(rest, indent), room=cell.room)
    return [
        Cell(text=head.plain, spans=tuple(head.spans), room=cell.room),
        *_pieces(following, indent=indent, most=most - 1),
    ]
