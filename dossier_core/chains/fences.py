"""Telling the code fences that an agent puts around files from those that are part of a file.

A CommonMark parser cannot: agents nest fences of one length, which it does not allow. Where a
source file could be read in two ways, it is refused.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from dossier_core.model.errors import DossierError, invalid

_FENCE = re.compile(r"(?P<marks>`{3,}|~{3,})[ \t]*(?P<language>[^`\s]*)[^`]*")
_LEAD_IN = re.compile(r"[A-Z][a-z']* [^=(){}]*:\s*")  # such as "Here is the file:"
_SHORTEST_FENCE = 3
_MARKDOWN = frozenset({"md", "markdown", "mdx", "mdc", "mdown", "mkd", "qmd", "rmd"})


class _Fence(NamedTuple):
    row: int
    marks: str
    language: str

    def closes(self, opening: "_Fence") -> bool:
        return not self.language and self.marks.startswith(opening.marks)


class _Block(NamedTuple):
    """What follows a file's header, or a part of that."""

    path: str
    rows: Sequence[str]

    @property
    def is_markdown(self) -> bool:
        suffixes = PurePosixPath(self.path.lower()).suffixes
        return any(suffix.removeprefix(".") in _MARKDOWN for suffix in suffixes)

    @property
    def filled(self) -> list[int]:
        """The numbers of the rows that are not blank."""
        return [number for number, row in enumerate(self.rows) if row.strip()]

    @property
    def fences(self) -> list[_Fence]:
        matches = enumerate(map(_FENCE.fullmatch, self.rows))
        return [
            _Fence(row=number, marks=match["marks"], language=match["language"].lower())
            for number, match in matches
            if match
        ]

    def before(self, fence: _Fence) -> "_Block":
        return self._replace(rows=self.rows[: fence.row])

    def after(self, fence: _Fence) -> "_Block":
        return self._replace(rows=self.rows[fence.row + 1 :])

    def unclear(self) -> DossierError:
        return invalid(
            f'It is unclear which code fences belong to "{self.path}". '
            "Give the file whole, in one fence that is longer than any inside it."
        )


class _Split(NamedTuple):
    inside: _Block
    left_open: _Fence | None = None  # the fence that the next header stands in


def contents(preamble: str, blocks: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Each file's content, given its path and all the text between its header and the next."""
    outer = _left_open(_Block(path="", rows=preamble.split("\n")))
    for number, (path, text) in enumerate(blocks, start=1):
        block = _Block(path=path, rows=text.split("\n"))
        if outer:
            block, outer = _within_outer(block, outer, is_last=number == len(blocks))
        wrapped = _within_wrapper(block)
        if wrapped:
            outer = outer or wrapped.left_open
            yield "".join(f"{row}\n" for row in wrapped.inside.rows)
        else:
            yield _as_given(block)


def _left_open(block: _Block) -> _Fence | None:
    opening = None
    for fence in block.fences:
        if not opening:
            opening = fence
        elif fence.closes(opening):
            opening = None
    return opening


def _within_outer(block: _Block, outer: _Fence, *, is_last: bool) -> _Split:
    """The part of a block that is inside a fence which was opened before its header."""
    closing = _closing(block, outer)
    if not closing and not is_last:
        closing = _closing_before_another(block, outer)
    if not closing:
        return _Split(inside=block, left_open=outer)
    return _Split(inside=block.before(closing), left_open=_left_open(block.after(closing)))


def _closing_before_another(block: _Block, outer: _Fence) -> _Fence | None:
    """With a bare fence around each header and its file, one's end and the next's start pair up."""
    fences = block.fences
    if not fences or fences[-1].row != block.filled[-1]:
        return None
    if fences[0].row == block.filled[0] and fences[0].language in _MARKDOWN:
        return None  # they end the file's last block, and the fence around the file
    closing = _closing(block.before(fences[-1]), outer)
    if not closing:
        return None
    is_empty_pair = closing.row == block.filled[-2]
    is_bare_source = not block.is_markdown and fences[0].row != block.filled[0]
    if is_empty_pair or is_bare_source:
        return closing
    return None


def _closing(block: _Block, opening: _Fence) -> _Fence | None:
    """The fence that ends one opened before the block: the first to be left without a partner."""
    fences = [fence for fence in block.fences if fence.marks.startswith(opening.marks)]
    unpaired: list[_Fence] = []
    bare_pairs = []
    for fence in fences:
        if unpaired and fence.marks == unpaired[-1].marks and not fence.language:
            partner = unpaired.pop()
            if not unpaired and not partner.language:
                bare_pairs.append((partner, fence))
        elif not unpaired or fence.marks.startswith(unpaired[-1].marks):
            unpaired.append(fence)
    if not unpaired or unpaired[0].language:
        return None
    closing = unpaired[0]
    if bare_pairs and not block.is_markdown:
        _require_one_reading(block, pair=bare_pairs[-1], closing=closing)
    return closing


def _require_one_reading(block: _Block, *, pair: tuple[_Fence, _Fence], closing: _Fence) -> None:
    """A bare pair in a source file may instead be its end, and the start of a remark's example."""
    first, second = pair
    opens_the_file = first.row == block.filled[0]
    has_text_after = block.before(closing).after(second).filled
    if has_text_after and not opens_the_file:
        raise block.unclear()


def _within_wrapper(block: _Block) -> _Split | None:
    """The file, if it has a fence of its own around it. A remark outside that is dropped."""
    opening = _opening(block)
    if not opening:
        return None
    rest = block.after(opening)
    closing = _closing(rest, opening)
    if not closing:
        if block.is_markdown and opening.language not in _MARKDOWN:
            return None
        raise block.unclear()
    inside = rest.before(closing)
    remark = rest.after(closing)
    if block.is_markdown:
        if not _wraps_markdown(opening, inside=inside, remark=remark):
            return None
    elif opening.language and any(fence.language == opening.language for fence in remark.fences):
        raise block.unclear()  # the file may go on in that block
    return _Split(inside=inside, left_open=_left_open(remark))


def _opening(block: _Block) -> _Fence | None:
    """The fence that a block starts with; in a source file, also after a line that announces it."""
    fences = block.fences
    if not fences:
        return None
    first = fences[0]
    above = [row for row in block.before(first).rows if row.strip()]
    if not above:
        return first
    is_announced = len(above) == 1 and _LEAD_IN.fullmatch(above[0])
    if is_announced and not block.is_markdown and first.marks.startswith("`"):
        return first
    return None


def _wraps_markdown(opening: _Fence, *, inside: _Block, remark: _Block) -> bool:
    """Whether a fence is around a Markdown file, rather than the file's own first block."""
    file_goes_on = remark.fences or any(row.startswith("#") for row in remark.rows)
    if file_goes_on:
        return False
    if opening.language:
        return opening.language in _MARKDOWN
    if len(opening.marks) > _SHORTEST_FENCE:
        return True
    has_bare_blocks = inside.fences and not inside.fences[0].language
    return not remark.filled and not has_bare_blocks


def _as_given(block: _Block) -> str:
    content = "\n".join(block.rows).rstrip("\n")
    if not content.strip():
        return content
    last_row = block.rows[block.filled[-1]]
    if not block.is_markdown and last_row.startswith("```"):
        raise block.unclear()
    return content + "\n"
