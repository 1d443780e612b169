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
        looks = (
            Style.parse(f"bold underline {palette.accent}" if name == chosen else palette.muted)
            for name in names
        )
        tabs = [
            Text.assemble((name, look + Style(meta={"@click": f"screen.show('{name}')"})))
            for name, look in zip(names, looks, strict=True)
        ]
        self.show(Text("  ").join(tabs))
