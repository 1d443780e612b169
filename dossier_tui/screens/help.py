"""Every key of the screen behind."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from dossier_tui.keys import key_name
from dossier_tui.palette import palette_of
from dossier_tui.screens.page import stylesheet
from dossier_tui.shell import shell_of
from dossier_tui.wording import LEGEND, SHARED_MARK


class HelpScreen(ModalScreen[None]):
    DEFAULT_CSS = stylesheet("help")
    BINDINGS = [
        Binding("escape,question_mark,q", "dismiss"),
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
    ]

    def __init__(self, keys: Sequence[Binding], *, typing: bool = False) -> None:
        super().__init__()
        self._keys = keys
        self._typing = typing

    def compose(self) -> ComposeResult:
        palette = palette_of(self.app.theme)
        keys = [(key_name(key.key, every=True), key.tooltip) for key in self._keys]
        if not any("down" in key.key.split(",") for key in self._keys):
            moving = "↑ ↓"
            if not self._typing:
                moving += " j k"
            keys.insert(0, (moving, "Move"))
        rows = [
            Text.assemble((f"{name:>13}  ", f"bold {palette.accent}"), effect)
            for name, effect in keys
        ]
        marks = [
            Text.assemble((f"{mark:>13}  ", palette.warn), (meaning, palette.muted))
            for mark, meaning in LEGEND
            if mark != SHARED_MARK or shell_of(self).board.shared
        ]
        with VerticalScroll() as box:
            box.border_title = "Keys"
            box.border_subtitle = "↑ ↓ scroll · esc close"
            yield Static(Text("\n").join([*rows, Text(), *marks]))

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)
