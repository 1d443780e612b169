"""A result's warnings, whole, for as long as they hold."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from dossier_tui.wording import prose


class Warnings(VerticalScroll, can_focus=False):
    def compose(self) -> ComposeResult:
        yield Static()

    def show(self, warnings: Sequence[str]) -> None:
        self.display = bool(warnings)
        self.query_one(Static).update(prose("\n".join(warnings)))
