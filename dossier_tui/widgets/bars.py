"""The one-line bars at the top and bottom of every screen."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text
from textual.binding import Binding
from textual.strip import Strip
from textual.widget import Widget

from dossier_tui.keys import key_name
from dossier_tui.palette import palette_of


class Bar(Widget):
    """Text at the left and at the right. The left gives way."""

    ALLOW_SELECT = False
    left = right = Text()

    def show(self, left: Text, right: Text | None = None) -> None:
        self.left, self.right = left, right or Text()
        self.refresh()

    def fitted(self, room: int) -> Text:
        return self.left.copy()

    def render_line(self, y: int) -> Strip:
        room = max(0, self.size.width - self.right.cell_len - (4 if self.right else 2))
        left = self.fitted(room)
        left.truncate(room, overflow="ellipsis", pad=True)
        line = Text.assemble(" ", left, "  ", self.right)
        return (
            Strip(line.render(self.app.console))
            .adjust_cell_length(self.size.width)
            .apply_style(self.rich_style)
        )


class KeyBar(Bar):
    """As many of the screen's main keys as fit, each of which can be clicked."""

    _hints: Sequence[Text] = ()

    def offer(self, bindings: Sequence[Binding], pinned: Sequence[Binding]) -> None:
        self._hints = [self._hint(binding) for binding in bindings]
        self.show(Text(), Text("  ").join(map(self._hint, pinned)))

    def _hint(self, binding: Binding) -> Text:
        palette = palette_of(self.app.theme)
        hint = Text.assemble(
            (key_name(binding.key), f"bold {palette.accent}"),
            " ",
            (binding.description, palette.muted),
        )
        hint.stylize(Style(meta={"@click": f"screen.{binding.action}"}))
        return hint

    def fitted(self, room: int) -> Text:
        shown = list(self._hints)
        while sum(hint.cell_len + 2 for hint in shown) - 2 > room:
            shown.pop()
        return Text("  ").join(shown)
