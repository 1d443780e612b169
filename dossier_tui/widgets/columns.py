"""A table's columns, and how its width is shared among them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dossier_tui.widgets.rows import GAP
from dossier_tui.widgets.spreading import Shape

_NARROWEST_COLUMN = 4


class Column(NamedTuple):
    title: str
    width: int  # the least that is useful
    stretch: int = 0  # its share of the room left over
    drop: int = 0  # where the room is short, columns go in falling order of this; 0 stays
    most: int = 1000
    wraps: bool = False  # in spare lines; if the column is dropped, its text goes under the row
    indent: int = 0  # of its title and of a text's further lines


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


@lru_cache(maxsize=64)
def shape_of(columns: tuple[Column, ...], room: int) -> Shape:
    widths = fit(columns, room)
    wrapping = [index for index, column in enumerate(columns) if column.wraps]
    beneath = next((index for index in wrapping if not widths[index]), None)
    if beneath is not None:
        # What goes under a row starts under the first column, and reads best if it stays there.
        unused = room + GAP - sum(width + GAP for width in widths if width)
        widths[0] += max(0, unused)
    return Shape(
        widths=widths,
        wrapping=wrapping,
        beneath=beneath,
        indents=[column.indent for column in columns],
        room=room,
    )
