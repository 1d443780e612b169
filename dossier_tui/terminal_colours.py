"""Repaints what is drawn in the terminal's own colours, or in none, and on no background.

Widgets draw with the `TERMINAL` palette as with any other. Its values only stand for roles, and
each is replaced here, on the way out, so that no widget needs to know.
"""

from functools import lru_cache
from math import dist

from rich.color import Color as RichColor
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

from dossier_tui.palette import TERMINAL

_PLAIN = Style()
_UNPAINTED = Style(color="default", bgcolor="default")
_DIM = Style(dim=True)
_FOREGROUNDS = {
    TERMINAL.text: _PLAIN,
    TERMINAL.muted: _DIM,
    TERMINAL.line: _DIM,
    TERMINAL.accent: Style(color="blue"),
    TERMINAL.good: Style(color="green"),
    TERMINAL.warn: Style(color="yellow"),
    TERMINAL.bad: Style(color="red"),
    TERMINAL.violet: Style(color="magenta"),
}
_BACKGROUNDS = {
    TERMINAL.background: _PLAIN,
    TERMINAL.surface: _PLAIN,
    TERMINAL.cursor: Style(reverse=True),
    TERMINAL.text: Style(reverse=True),  # the cursor in a field
    TERMINAL.accent: Style(reverse=True),
    TERMINAL.line: Style(reverse=True, dim=True),  # a scrollbar's thumb
    TERMINAL.removed: Style(color="red", underline=True),
    TERMINAL.added: Style(color="green", underline=True),
}


def _role(colour: RichColor | None, roles: dict[str, Style]) -> Style:
    """Textual blends colours and Pygments has its own, so it is the nearest that counts."""
    if colour is None or colour.triplet is None:
        return _PLAIN
    triplet = colour.triplet
    return roles[min(roles, key=lambda value: dist(Color.parse(value).rgb, triplet))]


@lru_cache(maxsize=2048)
def _repainted(style: Style, coloured: bool) -> Style:
    if style.bgcolor and style.bgcolor.is_default:
        return style  # what shows behind a dialog has been here already
    background = _role(style.bgcolor, _BACKGROUNDS)
    if background.reverse:  # one even bar, in which what was reversed still stands out
        return style + _UNPAINTED + background + Style(reverse=not style.reverse)
    colours = _role(style.color, _FOREGROUNDS) + background
    if not coloured:
        colours = colours.without_color
    return style + _UNPAINTED + colours


class TerminalColours(LineFilter):
    def __init__(self, *, coloured: bool) -> None:
        super().__init__()
        self.coloured = coloured

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            Segment(text, style and _repainted(style, self.coloured), control)
            for text, style, control in segments
        ]
