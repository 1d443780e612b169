"""The one-line bars at the top and bottom of every screen."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text
from textual.binding import Binding
from textual.strip import Strip
from textual.widget import Widget

from dossier_tui.keys import key_name
from dossier_tui.palette import palette_of

_GAP = "  "


class Bar(Widget):
    """Text at the left and at the right. The left gives way."""

    ALLOW_SELECT = False
    left = Text()
    right = Text()

    def show(self, left: Text, right: Text | None = None) -> None:
        self.left = left
        self.right = right or Text()
        self.refresh()

    def shows(self, left: Text, right: Text) -> bool:
        has_styles = (left.style, right.style) == (self.left.style, self.right.style)
        return has_styles and (left, right) == (self.left, self.right)  # equality ignores `style`

    def fitted(self, room: int) -> Text:
        """The text at the left. What is more than `room` is cut afterwards."""
        return self.left.copy()

    def render_line(self, y: int) -> Strip:
        room = self.size.width - 2  # a space at either end
        if self.right:
            room -= len(_GAP) + self.right.cell_len
        room = max(0, room)
        left = self.fitted(room)
        left.truncate(room, overflow="ellipsis", pad=True)
        line = Text.assemble(" ", left, _GAP, self.right)
        strip = Strip(line.render(self.app.console))
        return strip.adjust_cell_length(self.size.width).apply_style(self.rich_style)


class KeyBar(Bar):
    """As many of the screen's main keys as fit, each of which can be clicked."""

    _hints: Sequence[Text] = ()

    def offer(self, bindings: Sequence[Binding], pinned: Sequence[Binding]) -> None:
        self._hints = [self._hint(binding) for binding in bindings]
        pinned_hints = [self._hint(binding) for binding in pinned]
        self.show(left=Text(), right=Text(_GAP).join(pinned_hints))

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
        shown = []
        for hint in self._hints:
            if hint.cell_len > room:
                break
            shown.append(hint)
            room -= hint.cell_len + len(_GAP)
        return Text(_GAP).join(shown)
