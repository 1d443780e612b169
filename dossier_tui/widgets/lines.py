"""Plain text with line numbers, or a diff, drawn as lazily as Markdown."""

from rich.text import Text

from dossier_core.model.citations import Citation
from dossier_core.model.text import lines, printable
from dossier_tui.palette import Palette, palette_of
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.markdown_blocks import Block

_PIECE = 4000


class LinesView(MarkdownView):
    first_line = 1

    def decoration(self, block: Block, palette: Palette) -> tuple[str, str]:
        """What stands before a line, and its style."""
        return (
            f"{block.line + self.first_line:>{len(str(self.first_line + self._blocks[-1].line))}}  ",
            "",
        )

    def unmarked(self, block: Block) -> str:
        """A line without what `decoration` shows of it."""
        return block.text

    def split(self, body: str) -> list[Block]:
        rows = enumerate(row.rstrip("\n") for row in lines(printable(body)))
        return [
            Block(n, n + 1, row[at : at + _PIECE], False)
            for n, row in rows
            for at in range(0, len(row) or 1, _PIECE)
        ]

    def render_block(
        self, block: Block, width: int, focused: int
    ) -> tuple[list[Text], list[Citation]]:
        palette = palette_of(self.app.theme)
        gutter, style = self.decoration(block, palette)
        gutter_style = style or palette.muted
        rows = Text.assemble((self.unmarked(block), style)).wrap(
            self.app.console, max(8, width - len(gutter)), overflow="fold", tab_size=4
        )
        return [
            Text.assemble((" " * len(gutter) if n else gutter, gutter_style), row)
            for n, row in enumerate(rows)
        ], []


class DiffView(LinesView):
    """A line's sign stands in the gutter, so that wrapped lines stay clear of it."""

    def decoration(self, block: Block, palette: Palette) -> tuple[str, str]:
        if block.text.startswith(("+++ ", "--- ")):
            return "", "bold"
        sign = block.text[:1]
        colours = {"+": palette.good, "-": palette.bad, "@": palette.accent}
        return sign if sign in ("+", "-", " ") else "", colours.get(sign, "")

    def unmarked(self, block: Block) -> str:
        return (
            block.text[1:] if self.decoration(block, palette_of(self.app.theme))[0] else block.text
        )
