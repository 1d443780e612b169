"""For a list that is drawn as Markdown, the line that a table ends with when it scrolls."""

from collections.abc import Sequence

from rich.text import Text

from dossier_tui.palette import palette_of
from dossier_tui.widgets.bars import Bar
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.rows import counts_text


class OutOfView(Bar):
    def __init__(self, view: MarkdownView) -> None:
        super().__init__()
        self._view = view
        self._starts: Sequence[int] = ()
        self.display = False

    def on_mount(self) -> None:
        self.watch(self._view, "scroll_y", self._recount, init=False)
        self.watch(self._view, "virtual_size", self._recount, init=False)

    def on_resize(self) -> None:
        self._recount()  # by appearing, it has taken a line from the view

    def count(self, starts: Sequence[int]) -> None:
        """`starts` has the source line on which each of the list's items begins."""
        self._starts = starts
        self.call_after_refresh(self._recount)

    def _recount(self) -> None:
        seen = self._view.lines_in_view
        above = sum(start < seen.start for start in self._starts)
        below = sum(start >= seen.stop for start in self._starts)
        self.display = self._view.max_scroll_y > 0
        self.show(Text(), right=counts_text(above, below, palette_of(self.app.theme)))
