"""Cuts Markdown into small blocks without parsing it, and turns one block into styled lines."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from rich.console import Console
from rich.style import Style
from rich.text import Text

from dossier_core.model import citations, wikilinks
from dossier_core.model.date_format import with_stamps_respelled
from dossier_core.model.sections import fenced
from dossier_core.model.text import lines, printable
from dossier_core.model.wikilinks import Wikilink
from dossier_tui.palette import Palette
from dossier_tui.widgets.markdown_checkboxes import DONE, DROPPED, OPEN, Checkbox, Task, task_in


def _wikilink_rule(state: StateInline, silent: bool) -> bool:
    match = wikilinks.PATTERN.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("wikilink", "", 0).meta["link"] = wikilinks.from_match(match)
    state.pos = match.end()
    return True


_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.inline.ruler.before("link", "wikilink", _wikilink_rule)
_STARTS_BLOCK = re.compile(r"#{1,6} |[-*+] |\d{1,9}[.)] ")
_TABLE_RULE = re.compile(r"\s*\|?\s*:?-+:?\s*\|")
_REMARKS = r" · .*"  # as a brief puts them after an ask's words
_MOST_LINES = 60
_MOST_CHARACTERS = 6000
_LONGEST_BLOCK = 2 * _MOST_CHARACTERS  # beyond this even a line is cut
_NARROWEST = 8
_BREAKS = {"softbreak": " ", "hardbreak": "\n"}

NO_STOP = -1  # the position that is focused when none is
Stop: TypeAlias = citations.Citation | Checkbox | Wikilink  # what the cursor can be on
Highlighter: TypeAlias = Callable[[Text], None]  # adds styles to a paragraph, before it is wrapped


class Block(NamedTuple):
    line: int  # of the source, from 0
    end: int
    text: str
    gap: bool  # whether a blank line precedes it

    @property
    def gap_lines(self) -> int:
        return int(self.gap)


def split_blocks(body: str) -> list[Block]:
    rows = lines(printable(body))
    in_code = fenced(rows)
    blocks: list[Block] = []
    start = 0
    size = 0
    lead_in = ""  # what a piece of a long fence or table needs before it to be read as one
    for end, row in enumerate(rows, 1):
        size += len(row)
        ends_naturally = end == len(rows) or _begins_block(rows, in_code, end)
        if not ends_naturally and end - start < _MOST_LINES and size < _MOST_CHARACTERS:
            continue
        text = "".join(rows[start:end])
        stands_apart = rows[start - 1].isspace() or text[0] == "#"
        gap = bool(blocks) and stands_apart and not lead_in
        for offset in range(0, len(text), _LONGEST_BLOCK):
            piece = lead_in + text[offset : offset + _LONGEST_BLOCK]
            blocks.append(Block(line=start, end=end, text=piece, gap=gap and offset == 0))
        if ends_naturally:
            lead_in = ""
        else:
            lead_in = _next_lead_in(rows, in_code, range(start, end), lead_in)
        start = end
        size = 0
    return blocks


def _begins_block(rows: Sequence[str], in_code: Sequence[bool], index: int) -> bool:
    row = rows[index]
    if row[0] in " \t\n":
        return False
    if in_code[index - 1]:
        return not in_code[index]
    previous = rows[index - 1]
    return previous.isspace() or previous[0] == "#" or _STARTS_BLOCK.match(row) is not None


def _next_lead_in(rows: Sequence[str], in_code: Sequence[bool], cut: range, lead_in: str) -> str:
    """The fence's opening or the table's head, for what follows a block that was cut short."""
    if in_code[cut.stop] and in_code[cut.stop - 1]:
        after_prose = [index for index in cut[1:] if not in_code[index - 1]]
        if after_prose:
            return rows[after_prose[-1]].lstrip()
        return lead_in or rows[cut.start].lstrip()
    if not lead_in and _TABLE_RULE.match(rows[cut.start + 1]):
        return rows[cut.start] + rows[cut.start + 1]
    return lead_in


def _task_of(item: SyntaxTreeNode) -> Task | None:
    if not item.children or item.children[0].type != "paragraph":
        return None
    source = item.children[0].children[0].content
    return task_in(source)


class BlockRenderer:
    """A citation, a checkbox or a link is drawn in a style that carries its position in `stops`.

    Without `dead_links`, links cannot be followed and are drawn as their words.
    """

    def __init__(
        self,
        console: Console,
        palette: Palette,
        numbers: Mapping[str, int],
        focused: int = NO_STOP,
        dead_links: Collection[str] | None = None,
        highlighter: Highlighter | None = None,
    ) -> None:
        self._console = console
        self._palette = palette
        self._numbers = numbers
        self._focused = focused
        self._dead_links = dead_links
        self._highlighter = highlighter
        self._first_line = 0
        self.stops: list[Stop] = []

    def render(self, text: str, width: int, first_line: int = 0) -> list[Text]:
        self._first_line = first_line
        return self._children(SyntaxTreeNode(_PARSER.parse(text)), width)

    def _children(self, parent: SyntaxTreeNode, width: int) -> list[Text]:
        rows: list[Text] = []
        for node in parent.children:
            if rows and node.type == "paragraph" and not node.hidden:
                rows.append(Text())
            rows += self._block(node, max(width, _NARROWEST))
        return rows

    def _block(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        palette = self._palette
        match node.type:
            case "heading":
                colour = {"h1": palette.text, "h2": palette.accent}.get(node.tag, palette.violet)
                return self._wrap(self._inline(node, f"bold {colour}"), width)
            case "bullet_list" | "ordered_list":
                return list(self._list(node, width))
            case "blockquote":
                return list(self._prefixed(node, first="▎ ", rest="▎ ", width=width))
            case "fence" | "code_block":
                return self._code(node, width)
            case "table":
                return self._table(node, width)
            case "hr":
                return [Text.assemble(("─" * width, palette.line))]
        return self._wrap(self._inline(node), width)

    def _wrap(self, text: Text, width: int) -> list[Text]:
        if self._highlighter:
            self._highlighter(text)
        return list(text.wrap(self._console, width, overflow="fold", tab_size=4))

    def _list(self, node: SyntaxTreeNode, width: int) -> Iterator[Text]:
        for item in node.children:
            task = _task_of(item)
            if task:
                yield from self._task(item, task, width)
                continue
            number = item.info
            mark = f"{number}. " if number else "• "
            yield from self._prefixed(item, first=mark, rest=" " * len(mark), width=width)

    def _task(self, item: SyntaxTreeNode, task: Task, width: int) -> Iterator[Text]:
        palette = self._palette
        paragraph, *rest = item.children
        line_in_block, _end = paragraph.map or (0, 0)
        colours = {OPEN: palette.accent, DONE: palette.good, DROPPED: palette.muted}
        box_style = self._stop(Checkbox(line=self._first_line + line_in_block))
        box_style += Style(color=colours[task.mark])
        prefix = Text.assemble((f"{task.mark} ", box_style))
        if item.info:
            prefix = Text.assemble((f"{item.info}. ", palette.muted), prefix)

        styles = {OPEN: "", DONE: palette.muted, DROPPED: f"strike {palette.muted}"}
        words = self._inline(SyntaxTreeNode(_PARSER.parseInline(task.words)), styles[task.mark])
        words.highlight_regex(_REMARKS, palette.muted)
        room = max(width - prefix.cell_len, _NARROWEST)
        rows = self._with_details(words, task.details, room)
        for node in rest:
            rows += self._block(node, room)
        for row in rows:
            yield Text.assemble(prefix, row)
            prefix = Text(" " * prefix.cell_len)

    def _with_details(self, words: Text, details: str, width: int) -> list[Text]:
        """The details follow on the same line if they fit, and else have their own."""
        if not details:
            return self._wrap(words, width)
        remark = Text.assemble((printable(details), self._palette.muted))
        together = Text.assemble(words, "  ", remark)
        if together.cell_len <= width:
            return self._wrap(together, width)
        return self._wrap(words, width) + self._wrap(remark, width)

    def _stop(self, stop: Stop) -> Style:
        """Count a marker, and give the style by which it is found."""
        position = len(self.stops)
        self.stops.append(stop)
        return Style(reverse=position == self._focused, meta={"stop": position})

    def _prefixed(self, node: SyntaxTreeNode, first: str, rest: str, width: int) -> Iterator[Text]:
        rows = self._children(node, width - len(first)) or [Text()]
        prefix = first
        for row in rows:
            yield Text.assemble((prefix, self._palette.muted), row)
            prefix = rest

    def _code(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        from rich.syntax import Syntax  # brings in Pygments, which most states do not need

        language, *_ = node.info.split() or ["text"]
        theme = "github-dark" if self._palette.dark else "default"
        syntax = Syntax("", language, theme=theme, background_color=self._palette.surface)
        text = syntax.highlight(node.content)
        text.rstrip()
        text.no_wrap = False
        text.justify = None
        background = f"on {self._palette.surface}"
        rows = [Text.assemble(" ", row, style=background) for row in self._wrap(text, width - 2)]
        for row in rows:
            row.truncate(width, pad=True)
            row.stylize(background)
        return rows

    def _table(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        from rich import box
        from rich.table import Table

        table = Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style=self._palette.line
        )
        titles, *body = self._table_rows(node)
        for title in titles:
            table.add_column(title, overflow="fold")
        for cells in body:
            table.add_row(*cells)
        options = self._console.options.update(width=width, height=None)
        rows = []
        for segments in self._console.render_lines(table, options, pad=False):
            pieces = [(segment.text, segment.style or "") for segment in segments]
            rows.append(Text.assemble(*pieces))
        return rows

    def _table_rows(self, table: SyntaxTreeNode) -> Iterator[list[Text]]:
        for head_or_body in table.children:
            for row in head_or_body.children:
                yield [self._inline(cell) for cell in row.children]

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
                text.append_text(self._cited(with_stamps_respelled(child.content)))
            elif child.type == "wikilink":
                text.append_text(self._link(child.meta["link"]))
            elif child.type == "code_inline":
                text.append(child.content, palette.warn)
            elif child.type in _BREAKS:
                text.append(_BREAKS[child.type])
            else:
                text.append_text(self._inline(child, styles.get(child.type, "")))
        text.stylize_before(style)
        return text

    def _link(self, link: Wikilink) -> Text:
        if self._dead_links is None:
            return Text(link.words)
        style = Style(color=self._palette.accent, underline=True)
        if link.key in self._dead_links:
            style = Style(color=self._palette.muted, italic=True)
        return Text.assemble((link.words, self._stop(link) + style))

    def _cited(self, content: str) -> Text:
        # Again, because an entity such as &#155; has now become its character.
        content = printable(content)
        text = Text()
        done = 0
        for match in citations.PATTERN.finditer(content):
            citation = citations.from_match(match)
            marker, style = self._marker(citation)
            text.append(content[done : match.start()])
            text.append(marker, style)
            done = match.end()
        return text.append(content[done:])

    def _marker(self, citation: citations.Citation) -> tuple[str, Style]:
        style = self._stop(citation)
        number = self._numbers.get(citation.artifact_id)
        if not number:
            return "[?]", style + Style(color=self._palette.bad)
        return f"[{number}]", style + Style(color=self._palette.violet)
