"""Citations: `[src:art_<id>]`, with `#L4` or `#L4-L9` for lines."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from dossier_core.model.errors import invalid
from dossier_core.model.sections import fenced
from dossier_core.model.text import lines

PATTERN = re.compile(
    r"\[src: ?(art_[0-9a-z]{1,64})(?:#L(\d{1,12})(?:[-–]L?(\d{1,12}))?)?\]", re.IGNORECASE
)
_REF = re.compile(r"\[src: ?@([^\]#\s]{1,200})(?=[\]#])")
_ANY = re.compile(r"\[src:[^\]\n]{0,200}\]", re.IGNORECASE)
# Looser than PATTERN: a mistyped, unbound or backslash-escaped citation is as useless to a reader.
MENTION = re.compile(r"\\?\[src: ?(?:art\\?_|@)[^\]\n]{0,200}\]", re.IGNORECASE)
_RUN = rf"{MENTION.pattern}(?:[,;]? ?{MENTION.pattern})*"
_REMOVABLE = re.compile(rf"(?P<space> ?)(?:\({_RUN}\)|`{_RUN}`|{_RUN})", re.IGNORECASE)
_INLINE_CODE = re.compile(r"`[^`\n]*`")


class Citation(NamedTuple):
    artifact_id: str
    first: int | None = None
    last: int | None = None

    def __str__(self) -> str:
        span = ""
        if self.first is not None:
            span = f"#L{self.first}"
        if self.last not in (None, self.first):
            span += f"-L{self.last}"
        return f"[src:{self.artifact_id}{span}]"


def from_match(match: re.Match[str]) -> Citation:
    artifact_id, first, last = match.groups()
    if not first:
        return Citation(artifact_id.lower())
    return Citation(artifact_id.lower(), first=int(first), last=int(last or first))


def parse(text: str) -> Citation:
    """One citation, with or without its brackets."""
    bare = text.strip().strip("[]").removeprefix("src:")
    match = PATTERN.fullmatch(f"[src:{bare}]")
    if not match:
        raise invalid(f'"{text}" is not a citation. The form is [src:art_<id>#L4-L9].')
    return from_match(match)


def parse_lines(text: str) -> tuple[int, int]:
    """The first and the last line of a range such as 4 or 4-9."""
    match = re.fullmatch(r"L?(\d{1,12})(?: ?[-–:] ?L?(\d{1,12}))?", text.strip(), re.IGNORECASE)
    if match:
        first = int(match[1])
        last = int(match[2] or first)
        if 1 <= first <= last:
            return first, last
    raise invalid(f'"{text}" is not a range of lines. Use 4 or 4-9, counting from 1.')


def outside_code(body: str) -> str:
    if "`" not in body and "~~~" not in body:
        return body
    rows = lines(body)
    prose = [row for row, is_code in zip(rows, fenced(rows), strict=True) if not is_code]
    return _INLINE_CODE.sub("", "".join(prose))


def find_all(body: str) -> list[Citation]:
    """Each distinct citation outside code, in order."""
    return list(dict.fromkeys(from_match(match) for match in PATTERN.finditer(outside_code(body))))


def malformed(body: str) -> list[str]:
    """Each distinct text outside code that is meant as a citation and is not one."""
    attempts = dict.fromkeys(_ANY.findall(outside_code(body)))
    return [text for text in attempts if not PATTERN.fullmatch(text)]


def without_citations(text: str) -> str:
    """The text for someone who has no archive to follow a citation into."""

    def gap(match: re.Match[str]) -> str:
        following = text[match.end() : match.end() + 1]
        if following.isalnum():
            return match["space"]
        return ""

    return _REMOVABLE.sub(gap, text)


def bind_refs(text: str, ids: Mapping[str, str]) -> str:
    """Turn `[src:@ref…]` into the id of the artifact that was sent with that ref."""

    def bound(match: re.Match[str]) -> str:
        ref = match[1]
        if ref not in ids:
            return match[0]
        return f"[src:{ids[ref]}"

    return _REF.sub(bound, text)
