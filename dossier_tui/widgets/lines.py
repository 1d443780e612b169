"""Plain text with line numbers, or a diff, drawn as lazily as Markdown."""

from rich.text import Text

from dossier_core.model.text import lines, printable
from dossier_tui.palette import Palette, palette_of
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.markdown_blocks import Block, Stop

_LONGEST_BLOCK = 4000  # a longer line is drawn in pieces
_NARROWEST = 8
_DIFF_SIGNS = ("+", "-", " ")


class LinesView(MarkdownView):
    first_line = 1

    def decoration(self, block: Block, palette: Palette) -> tuple[str, str]:
        """What stands before a line, and its style."""
        number = self.first_line + block.line
        highest_number = self.first_line + self._blocks[-1].line
        digits = len(str(highest_number))
        return f"{number:>{digits}}  ", ""

    def unmarked(self, block: Block) -> str:
        """A line without what `decoration` shows of it."""
        return block.text

    def split(self, body: str) -> list[Block]:
        blocks = []
        for line, row in enumerate(lines(printable(body))):
            text = row.rstrip("\n")
            for offset in range(0, max(1, len(text)), _LONGEST_BLOCK):
                piece = text[offset : offset + _LONGEST_BLOCK]
                blocks.append(Block(line=line, end=line + 1, text=piece, gap=False))
        return blocks

    def render_block(self, block: Block, width: int, focused: int) -> tuple[list[Text], list[Stop]]:
        palette = palette_of(self.app.theme)
        gutter, style = self.decoration(block, palette)
        gutter_style = style or palette.muted
        text = Text.assemble((self.unmarked(block), style))
        room = max(_NARROWEST, width - len(gutter))
        rows = []
        for row in text.wrap(self.app.console, room, overflow="fold", tab_size=4):
            rows.append(Text.assemble((gutter, gutter_style), row))
            gutter = " " * len(gutter)
        return rows, []


class DiffView(LinesView):
    """A line's sign stands in the gutter, so that wrapped lines stay clear of it."""

    def decoration(self, block: Block, palette: Palette) -> tuple[str, str]:
        if block.text.startswith(("+++ ", "--- ")):
            return "", "bold"
        sign = block.text[:1]
        colours = {"+": palette.good, "-": palette.bad, "@": palette.accent}
        colour = colours.get(sign, "")
        if sign in _DIFF_SIGNS:
            return sign, colour
        return "", colour

    def unmarked(self, block: Block) -> str:
        gutter, _style = self.decoration(block, palette_of(self.app.theme))
        return block.text.removeprefix(gutter)
