"""A table that shares a terminal's width among its columns."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

_GAP = "  "


class Column(NamedTuple):
    title: str
    least: int = 0  # to which it may be cut; 0 keeps it whole
    drop: int = 0  # where the room is short, columns go in falling order of this; 0 stays


def fitted(columns: Sequence[Column], rows: Iterable[Sequence[str]], room: int) -> str:
    """The first cell is there to be copied, so one that is too long gets a line to itself."""
    texts = [[column.title for column in columns], *rows]
    wanted = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    widths = _widths(columns, wanted, room)
    lines = []
    for first, *rest in texts:
        if cell_len(first) > widths[0]:
            lines.append(first)
            first = ""
        cells = zip((first, *rest), widths, strict=True)
        line = _GAP.join(_cut(text, width) for text, width in cells if width).rstrip()
        lines.append(_cut(line, room).rstrip())
    return "\n".join(lines)


def _widths(columns: Sequence[Column], wanted: Sequence[int], room: int) -> list[int]:
    """0 leaves a column out."""
    widths = [min(want, column.least or want) for column, want in zip(columns, wanted, strict=True)]

    def spare() -> int:
        return room + len(_GAP) - sum(width + len(_GAP) for width in widths if width)

    indexes = range(len(columns))
    for index in sorted(indexes, key=lambda index: -columns[index].drop):
        if spare() < 0 and columns[index].drop:
            widths[index] = 0
    for _ in range(spare()):
        short = [index for index in indexes if 0 < widths[index] < wanted[index]]
        if short:
            least_grown = min(short, key=lambda index: widths[index] / columns[index].least)
            widths[least_grown] += 1
    return widths


def _cut(text: str, width: int) -> str:
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, width)
