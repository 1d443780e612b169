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
_INLINE_CODE = re.compile(r"`[^`\n]*`")


class Citation(NamedTuple):
    artifact_id: str
    first: int | None = None
    last: int | None = None

    def __str__(self) -> str:
        span = "" if self.first is None else f"#L{self.first}"
        if self.last not in (None, self.first):
            span += f"-L{self.last}"
        return f"[src:{self.artifact_id}{span}]"


def from_match(match: re.Match[str]) -> Citation:
    first = int(match[2]) if match[2] else None
    return Citation(match[1].lower(), first, int(match[3]) if match[3] else first)


def parse(text: str) -> Citation:
    """One citation, with or without its brackets."""
    if not (match := PATTERN.fullmatch(f"[src:{text.strip().strip('[]').removeprefix('src:')}]")):
        raise invalid(f'"{text}" is not a citation. The form is [src:art_<id>#L4-L9].')
    return from_match(match)


def parse_lines(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"L?(\d{1,12})(?: ?[-–:] ?L?(\d{1,12}))?", text.strip(), re.IGNORECASE)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise invalid(f'"{text}" is not a range of lines. Use 4 or 4-9, counting from 1.')
    return int(match[1]), int(match[2] or match[1])


def outside_code(body: str) -> str:
    if "`" not in body and "~~~" not in body:
        return body
    rows = lines(body)
    return _INLINE_CODE.sub(
        "", "".join(row for row, code in zip(rows, fenced(rows), strict=True) if not code)
    )


def find_all(body: str) -> list[Citation]:
    """Each distinct citation outside code, in order."""
    return list(dict.fromkeys(from_match(match) for match in PATTERN.finditer(outside_code(body))))


def malformed(body: str) -> list[str]:
    return list(
        dict.fromkeys(
            text for text in _ANY.findall(outside_code(body)) if not PATTERN.fullmatch(text)
        )
    )


def bind_refs(text: str, ids: Mapping[str, str]) -> str:
    """Turn `[src:@ref…]` into the id of the artifact that was sent with that ref."""
    return _REF.sub(lambda match: f"[src:{ids[match[1]]}" if match[1] in ids else match[0], text)
