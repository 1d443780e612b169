"""Every key of the screen behind, in groups, and in as many columns as there is room for."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.text import Text
from textual import events, getters, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from dossier_tui.keys import default_bindings, key_name
from dossier_tui.palette import Palette, palette_of
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.screens.topic_page import TopicPage
from dossier_tui.shell import shell_of
from dossier_tui.widgets.rows import counts_text
from dossier_tui.wording import LEGEND, SHARED_MARK, dotted, plain

_KEY_CELLS = 13
_COLUMN_CELLS = 76
_FRAME_CELLS = 3  # the borders and the scrollbar


class _Group(NamedTuple):
    title: str
    rows: Sequence[Text]


def _row(name: str, effect: str, style: str) -> Text:
    return Text.assemble((f"{name:>{_KEY_CELLS}}  ", style), effect)


def _column(groups: Sequence[_Group], palette: Palette) -> list[Text]:
    lines = []
    for group in groups:
        title = Text.assemble(" ", (group.title, "bold"))
        lines += [title, *group.rows, Text()]
    return lines[:-1]


def _side_by_side(groups: Sequence[_Group], palette: Palette) -> list[Text]:
    """Parted between two groups, where the columns come out most even."""
    partings = [
        (_column(groups[:at], palette), _column(groups[at:], palette))
        for at in range(1, len(groups))
    ]
    left, right = min(partings, key=lambda columns: max(map(len, columns)))
    lines = []
    for first, second in zip_longest(left, right, fillvalue=Text()):
        padded = first.copy()
        padded.align("left", _COLUMN_CELLS)
        lines.append(padded + second)
    return lines


class HelpScreen(ModalScreen[None]):
    DEFAULT_CSS = stylesheet("help")
    BINDINGS = [
        Binding("escape,question_mark,f1,q", "dismiss"),
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
    ]
    box = getters.query_one(VerticalScroll)

    def __init__(self, keys: Sequence[Binding], *, typing: bool = False) -> None:
        super().__init__()
        self._keys = keys
        self._typing = typing

    def compose(self) -> ComposeResult:
        with VerticalScroll() as box:
            box.border_title = "Keys"
            yield Static()

    def on_mount(self) -> None:
        self._lay_out()
        self.watch(self.box, "scroll_y", self._count, init=False)

    def _groups(self, palette: Palette) -> list[_Group]:
        style = f"bold {palette.accent}"
        everywhere = default_bindings(Page)
        of_topics = default_bindings(TopicPage)
        is_on_topic = isinstance(self.app.screen_stack[-2], TopicPage)
        here: list[Text] = []
        on_topic: list[Text] = []
        shared: list[Text] = []
        if not any("down" in key.key.split(",") for key in self._keys):
            moving = "↑ ↓" if self._typing else "↑ ↓ j k"
            here.append(_row(moving, "Move", style))
        for key in self._keys:
            row = _row(key_name(key.key, every=True), key.tooltip, style)
            if key.id in everywhere:
                shared.append(row)
            elif is_on_topic and key.id in of_topics:
                on_topic.append(row)
            else:
                here.append(row)
        groups = [
            _Group("On this screen", here),
            _Group("On the topic", on_topic),
            _Group("Everywhere", shared),
            _Group("Marks", self._marks(palette)),
        ]
        return [group for group in groups if group.rows]

    def _marks(self, palette: Palette) -> list[Text]:
        is_sharing = bool(shell_of(self).board.shared)
        return [
            _row(mark, meaning, palette.warn)
            for mark, meaning in LEGEND
            if mark != SHARED_MARK or is_sharing
        ]

    @on(events.Resize)
    def _lay_out(self) -> None:
        palette = palette_of(self.app.theme)
        groups = self._groups(palette)
        lines = _column(groups, palette)
        width = _COLUMN_CELLS + _FRAME_CELLS
        size = self.app.size
        is_long = len(lines) > size.height * 2 // 3
        if is_long and size.width >= width + _COLUMN_CELLS:
            lines = _side_by_side(groups, palette)
            width += _COLUMN_CELLS
        self.box.styles.width = width
        self.query_one(Static).update(Text("\n").join(lines))
        self.call_after_refresh(self._count)

    def _count(self) -> None:
        palette = palette_of(self.app.theme)
        above = round(self.box.scroll_y)
        counts = counts_text(above, self.box.max_scroll_y - above, palette)
        self.box.border_subtitle = dotted([counts, plain("esc close")], palette)

    def action_scroll(self, lines: int) -> None:
        self.box.scroll_relative(y=lines, animate=False)
