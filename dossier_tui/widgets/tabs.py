"""A row of names, one of which is chosen."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text

from dossier_tui.palette import palette_of
from dossier_tui.widgets.bars import Bar


class Tabs(Bar):
    """A click on a name runs the screen's action `show` with it."""

    def offer(self, names: Sequence[str], chosen: str) -> None:
        palette = palette_of(self.app.theme)
        tabs = []
        for name in names:
            look = palette.muted
            if name == chosen:
                look = f"bold underline {palette.accent}"
            on_click = Style(meta={"@click": f"screen.show('{name}')"})
            tabs.append(Text.assemble((name, Style.parse(look) + on_click)))
        self.show(Text("  ").join(tabs))
