"""Cuts Markdown into small blocks without parsing it, and turns one block at a time into styled lines."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rich.console import Console
from rich.style import Style
from rich.text import Text

from dossier_core.model import citations
from dossier_core.model.sections import fenced
from dossier_core.model.text import lines, printable
from dossier_tui.palette import Palette

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_STARTS_BLOCK = re.compile(r"#{1,6} |[-*+] |\d{1,9}[.)] ")
_TABLE_RULE = re.compile(r"\s*\|?\s*:?-+:?\s*\|")
_MOST_LINES = 60
_MOST_CHARACTERS = 6000


class Block(NamedTuple):
    line: int  # of the source, from 0
    end: int
    text: str
    gap: bool  # whether a blank line precedes it


def split_blocks(body: str) -> list[Block]:
    rows = lines(printable(body))
    code = fenced(rows)
    blocks: list[Block] = []
    start = size = 0
    lead_in = ""  # what a piece of a long fence or table needs before it to be read as one
    for n in range(1, len(rows) + 1):
        size += len(rows[n - 1])
        natural = n == len(rows) or (
            not (code[n] and code[n - 1])
            and rows[n][0] not in " \t\n"
            and (
                rows[n - 1].isspace()
                or code[n - 1]
                or rows[n - 1][0] == "#"
                or bool(_STARTS_BLOCK.match(rows[n]))
            )
        )
        if not natural and (n - start < _MOST_LINES and size < _MOST_CHARACTERS):
            continue
        text = "".join(rows[start:n])
        gap = bool(blocks) and (rows[start - 1].isspace() or text[0] == "#") and not lead_in
        for at in range(0, len(text), 2 * _MOST_CHARACTERS):
            blocks.append(
                Block(start, n, lead_in + text[at : at + 2 * _MOST_CHARACTERS], gap and not at)
            )
        if natural:
            lead_in = ""
        elif code[n] and code[n - 1]:
            opening = max((m for m in range(start + 1, n) if not code[m - 1]), default=start)
            lead_in = lead_in if opening == start and lead_in else rows[opening].lstrip()
        elif not lead_in and _TABLE_RULE.match(rows[min(start + 1, n)]):
            lead_in = rows[start] + rows[start + 1]
        start, size = n, 0
    return blocks


class BlockRenderer:
    """A citation becomes a marker whose style carries its position among the block's citations."""

    def __init__(
        self, console: Console, palette: Palette, numbers: Mapping[str, int], focused: int = -1
    ) -> None:
        self._console = console
        self._palette = palette
        self._numbers = numbers
        self._focused = focused
        self.citations: list[citations.Citation] = []

    def render(self, text: str, width: int) -> list[Text]:
        return self._children(SyntaxTreeNode(_PARSER.parse(text)), width)

    def _children(self, parent: SyntaxTreeNode, width: int) -> list[Text]:
        rows: list[Text] = []
        for node in parent.children:
            if rows and node.type == "paragraph" and not node.hidden:
                rows.append(Text())
            rows += self._block(node, max(width, 8))
        return rows

    def _block(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        palette = self._palette
        match node.type:
            case "heading":
                colour = {"h1": palette.text, "h2": palette.accent}.get(node.tag, palette.violet)
                return self._wrap(self._inline(node, f"bold {colour}"), width)
            case "bullet_list" | "ordered_list":
                marks = [f"{item.info}. " if item.info else "• " for item in node.children]
                items = zip(marks, node.children, strict=True)
                return [
                    row
                    for mark, item in items
                    for row in self._prefixed(item, mark, " " * len(mark), width)
                ]
            case "blockquote":
                return list(self._prefixed(node, "▎ ", "▎ ", width))
            case "fence" | "code_block":
                return self._code(node, width)
            case "table":
                return self._table(node, width)
            case "hr":
                return [Text.assemble(("─" * width, palette.line))]
        return self._wrap(self._inline(node), width)

    def _wrap(self, text: Text, width: int) -> list[Text]:
        return list(text.wrap(self._console, width, overflow="fold", tab_size=4))

    def _prefixed(self, node: SyntaxTreeNode, first: str, rest: str, width: int) -> Iterator[Text]:
        for n, row in enumerate(self._children(node, width - len(first)) or [Text()]):
            yield Text.assemble((rest if n else first, self._palette.muted), row)

    def _code(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        from rich.syntax import Syntax  # brings in Pygments, which most states do not need

        language = (node.info.split() or ["text"])[0]
        theme = "github-dark" if self._palette.dark else "default"
        text = Syntax("", language, theme=theme, background_color=self._palette.surface).highlight(
            node.content
        )
        text.rstrip()
        text.no_wrap, text.justify = False, None
        rows = [
            Text.assemble(" ", row, style=f"on {self._palette.surface}")
            for row in self._wrap(text, width - 2)
        ]
        for row in rows:
            row.truncate(width, pad=True)
            row.stylize(f"on {self._palette.surface}")
        return rows

    def _table(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        from rich import box
        from rich.table import Table

        head, *body = [
            [self._inline(cell) for cell in row.children]
            for part in node.children
            for row in part.children
        ]
        table = Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style=self._palette.line
        )
        for title in head:
            table.add_column(title, overflow="fold")
        for row in body:
            table.add_row(*row)
        drawn = self._console.render_lines(
            table, self._console.options.update(width=width, height=None), pad=False
        )
        return [
            Text.assemble(*((segment.text, segment.style or "") for segment in row))
            for row in drawn
        ]

    def _inline(self, node: SyntaxTreeNode, style: str = "") -> Text:
        palette = self._palette
        styles = {
            "strong": "bold",
            "em": "italic",
            "s": "strike",
            "link": f"underline {palette.accent}",
        }
        text = Text()
        for child in node.children:
            if child.type == "text":
                text.append_text(self._cited(child.content))
            elif child.type == "code_inline":
                text.append(child.content, palette.warn)
            elif child.type in ("softbreak", "hardbreak"):
                text.append(" " if child.type == "softbreak" else "\n")
            else:
                text.append_text(self._inline(child, styles.get(child.type, "")))
        text.stylize_before(style)
        return text

    def _cited(self, content: str) -> Text:
        text, done = Text(), 0
        content = printable(
            content
        )  # again, because an entity such as &#155; has now become its character
        for match in citations.PATTERN.finditer(content):
            citation = citations.from_match(match)
            number = self._numbers.get(citation.artifact_id)
            position = len(self.citations)
            colour = self._palette.violet if number else self._palette.bad
            style = Style(
                color=colour, reverse=position == self._focused, meta={"citation": position}
            )
            text.append(content[done : match.start()]).append(f"[{number or '?'}]", style)
            self.citations.append(citation)
            done = match.end()
        return text.append(content[done:])
