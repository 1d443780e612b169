"""Markdown's top-level blocks, as spans of lines.

It is several times as fast as markdown-it, to which a property test holds it. It differs on purpose
for a fence or comment that never closes, and for a child item that is indented less than its
parent's text.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from dossier_core.model import fences
from dossier_core.model.text import lines, one_line

BULLET = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|(?=\r?$))")
UNDERLINE = re.compile(r" {0,3}(=+|-+)\s*$")
HASHES = re.compile(r"\ufeff? {0,3}(#{1,6})[ \t]+(\S.*)")
_FIRST_BULLET = re.compile(r" {0,3}(?:[-*+]|1[.)])[ \t]+\S")
_RULE = re.compile(r" {0,3}([-*_])[ \t]*(?:\1[ \t]*){2,}\r?$")
_TABLE_RULE = re.compile(r"(?=.*\|) {0,3}\|?(?:[ \t]*:?-+:?[ \t]*(?:\||\r?$))+\s*$")
_QUOTE = re.compile(r" {0,3}>")
_COMMENT = re.compile(r" {0,3}<!--")
_UNDERLINE_LEVELS = {"=": 1, "-": 2}
_CHILD_INDENT = 2
CODE_INDENT = 4


class Kind(Enum):
    HEADING = auto()
    ITEM = auto()  # with its children
    PARAGRAPH = auto()  # or a quotation, a rule or a comment
    TABLE_HEAD = auto()
    TABLE_ROW = auto()
    CODE = auto()


class Block(NamedTuple):
    kind: Kind
    start: int
    end: int  # the line after its last that is not blank
    level: int = 0
    title: str = ""


def scan(rows: Sequence[str]) -> list[Block]:
    return list(_Scanner(rows).blocks())


def indent_of(row: str) -> int:
    margin = row[: len(row) - len(row.lstrip(" \t"))]
    return len(margin.expandtabs(CODE_INDENT))


def unbulleted(entry: str) -> str:
    bullet = BULLET.match(entry)
    if not bullet:
        return entry
    return entry[bullet.end() :]


def is_rule(text: str) -> bool:
    return bool(_RULE.match(text))


def with_fences_closed(text: str, *, across_headings: bool = False) -> str:
    """A cut-off fence is closed with its list item, or else before the next heading or fence."""
    rows = lines(text)
    found = fences.read(rows)
    if not found.cut_off:
        return text
    blocks = scan(rows)
    stops = {*found.ends, *(mark.line for mark in found.cut_off), len(rows)}
    if not across_headings:
        stops |= {block.start for block in blocks if block.kind is Kind.HEADING}
    item_ends = {
        line: block.end
        for block in blocks
        if block.kind is Kind.ITEM
        for line in range(block.start, block.end)
    }
    for mark in found.cut_off:
        last = mark.line
        while last + 1 not in stops and last + 1 != item_ends.get(mark.line):
            last += 1
        while not rows[last].strip():
            last -= 1
        rows[last] = rows[last].removesuffix("\n") + "\n" + mark.closing_line
    return "".join(rows)


class _Scanner:
    def __init__(self, rows: Sequence[str]) -> None:
        self._rows = rows
        found = fences.read(rows)
        self._fence_ends = found.ends
        self._cut_off = {mark.line for mark in found.cut_off}

    def blocks(self) -> Iterator[Block]:
        line = 0
        in_table = False
        while line < len(self._rows):
            row = self._rows[line]
            if not row.strip():
                line += 1
                in_table = False
                continue
            if in_table and "|" in row and not self._starts_block(line, BULLET):
                block = Block(Kind.TABLE_ROW, line, line + 1)
            else:
                block = self._block_at(line)
            yield block
            line = block.end
            in_table = block.kind in (Kind.TABLE_HEAD, Kind.TABLE_ROW)

    def _block_at(self, line: int) -> Block:
        row = self._rows[line]
        if hashes := HASHES.match(row):
            return Block(
                Kind.HEADING, line, line + 1, level=len(hashes[1]), title=_title(hashes[2])
            )
        if _RULE.match(row):
            return Block(Kind.PARAGRAPH, line, line + 1)
        if bullet := BULLET.match(row):
            return self._item(line, text_indent=bullet.end())
        if line in self._fence_ends:
            return Block(Kind.CODE, line, self._fence_ends[line])
        if comment_end := self._comment_end(line):
            return Block(Kind.PARAGRAPH, line, comment_end)
        if self._starts_table(line):
            return Block(Kind.TABLE_HEAD, line, line + 2)
        return self._paragraph(line)

    def _comment_end(self, start: int) -> int | None:
        """The line after a comment of several lines. An arrow within a line does not close one."""
        if not _COMMENT.match(self._rows[start]) or "-->" in self._rows[start]:
            return None
        for line in range(start + 1, len(self._rows)):
            if "<!--" in self._rows[line]:
                return None
            if self._rows[line].rstrip().endswith("-->"):
                return line + 1
        return None

    def _item(self, start: int, text_indent: int) -> Block:
        child_indent = indent_of(self._rows[start]) + _CHILD_INDENT
        end = line = self._fence_ends.get(start, start + 1)
        in_text = start not in self._fence_ends
        while line < len(self._rows):
            row = self._rows[line]
            if not row.strip():
                line += 1
                in_text = False
                continue
            needed = text_indent if HASHES.match(row) else child_indent
            is_child = row[0] in " \t" and indent_of(row) >= needed
            runs_on = in_text and not self._starts_block(line, BULLET)
            if not is_child and not runs_on:
                break
            in_text = line not in self._fence_ends and not HASHES.match(row.lstrip())
            end = line = self._fence_ends.get(line, line + 1)
        return Block(Kind.ITEM, start, end)

    def _paragraph(self, start: int) -> Block:
        first = self._rows[start]
        is_quote = bool(_QUOTE.match(first))
        is_code = indent_of(first) >= CODE_INDENT
        may_be_heading = not (is_quote or is_code or start in self._cut_off)
        end = start + 1
        ending_bullet = BULLET if is_quote else _FIRST_BULLET
        while end < len(self._rows) and self._rows[end].strip():
            row = self._rows[end]
            if may_be_heading and UNDERLINE.match(row):
                level = _UNDERLINE_LEVELS[row.lstrip()[0]]
                title = one_line("".join(self._rows[start:end]).removeprefix("\ufeff"))
                return Block(Kind.HEADING, start, end + 1, level, title)
            if is_code and indent_of(row) < CODE_INDENT:
                break
            quote_goes_on = is_quote and _QUOTE.match(row)
            if not quote_goes_on and self._starts_block(end, ending_bullet):
                break
            end += 1
        return Block(Kind.PARAGRAPH, start, end)

    def _starts_block(self, line: int, bullet: re.Pattern[str]) -> bool:
        """Whether this line ends the text above it, with no blank line between."""
        row = self._rows[line]
        if bullet.match(row) or HASHES.match(row) or _RULE.match(row) or _QUOTE.match(row):
            return True
        if self._comment_end(line):
            return True
        return line in self._fence_ends or line in self._cut_off or self._starts_table(line)

    def _starts_table(self, line: int) -> bool:
        if "|" not in self._rows[line] or line + 1 == len(self._rows):
            return False
        return bool(_TABLE_RULE.match(self._rows[line + 1]))


def _title(after_hashes: str) -> str:
    title = after_hashes.strip()
    without_closing = title.rstrip("#")
    if without_closing.endswith(" "):
        return without_closing.rstrip()
    return title
