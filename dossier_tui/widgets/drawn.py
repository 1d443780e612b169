"""What the widgets that draw their own lines share."""

from collections.abc import Sequence

from rich.style import Style
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip


class DrawnView(ScrollView):
    # The width and the style of this repaint, which are slow to ask Textual for on every line.
    frame = (0, Style())

    def render_lines(self, crop: Region) -> list[Strip]:
        self.frame = (self.scrollable_content_region.width, self.rich_style)
        return super().render_lines(crop)

    def get_line_filters(self) -> Sequence[LineFilter]:
        """These draw in palette colours alone, and so can spare a pass over all that they draw."""
        filters = super().get_line_filters()
        return [each for each in filters if not isinstance(each, ANSIToTruecolor)]
