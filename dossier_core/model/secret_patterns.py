"""The user's own patterns for secrets, kept from taking more than linear time."""

import re
from collections.abc import Iterator, Sequence

from dossier_core.model.secret_shapes import Secret

_LINE = re.compile(r"[^\r\n]+")
_LONGEST_MATCH = 500
_PIECE = 2 * _LONGEST_MATCH  # of a long line, searched at once
_MOST_REPEATS = 3
_LITERAL = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", re.DOTALL)  # an escape or a class
_REPEATED_GROUP = re.compile(r"\)\s*[*+{]")
_OPEN_REPEAT = re.compile(r"[*+]\+?|\{\d*,\d*\}\+?")


def fault_in(pattern: str) -> str:
    """Why a pattern cannot be used, as the end of a sentence; empty if it can."""
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError) as error:
        return f"is not a regular expression: {error}"
    if compiled.search(""):
        return "matches empty text"
    outline = _LITERAL.sub("x", pattern)
    if _REPEATED_GROUP.search(outline):
        return "repeats a group, which can take very long. Repeat a class such as [a-z-] instead"
    if len(_OPEN_REPEAT.findall(outline)) > _MOST_REPEATS:
        return f"has over {_MOST_REPEATS} repeats of varying length, which can take very long"
    return ""


def matches(text: str, patterns: Sequence[str]) -> Iterator[Secret]:
    """Within a line. If a pattern has a group named `secret`, that alone is the secret."""
    for pattern in patterns:
        compiled = re.compile(pattern)
        group = compiled.groupindex.get("secret", 0)
        for piece_start, piece_end in _pieces(text):
            for match in compiled.finditer(text[piece_start:piece_end]):
                start, end = match.span(group)
                if start < end:
                    yield Secret(kind="custom", start=piece_start + start, end=piece_start + end)


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    """The lines, a long one in parts that overlap, so that no search has much to backtrack over."""
    for line in _LINE.finditer(text):
        start, end = line.span()
        while end - start > _PIECE:
            yield start, start + _PIECE
            start += _LONGEST_MATCH
        yield start, end
