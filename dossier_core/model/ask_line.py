"""One line with a checkbox: its mark, its words and its details, each changed on its own."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dossier_core.model.text import one_line

KEYS = ("from", "to", "due", "raised", "promised", "closed")
_ANY_KEY = "|".join(KEYS)
_CHECKBOX = re.compile(r"\ufeff?[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s+)+\[(?P<mark>[ \xa0xX/-])\](?=\s)")
_KEY = rf"\s*(?:{_ANY_KEY})\s*:"
_OPENING = re.compile(rf"(?<![\\\]])\((?={_KEY})", re.IGNORECASE)
_BRACKET = re.compile(r"\\.|[()]")
# A semicolon or a comma is part of a name unless a key follows it.
_SEPARATOR = re.compile(rf";(?=\s*\w+\s*:|\s*$)|,(?={_KEY})", re.IGNORECASE)
_PART = re.compile(rf"(?:\\.|(?!{_SEPARATOR.pattern}).)+", re.IGNORECASE)
_CODE = re.compile(r"`[^`]+(?<!\\)`")
_ESCAPE = re.compile(r"\\([\\();,`])")
_LIKE_DETAILS = re.compile(rf"(?=\({_KEY})", re.IGNORECASE)
_ESCAPED_DETAILS = re.compile(rf"\\(?=\({_KEY})", re.IGNORECASE)
# The dates of Obsidian Tasks. Its scheduled and start dates mean nothing here.
_SIGNS = {"📅": "due", "📆": "due", "🗓": "due", "➕": "raised", "✅": "closed", "❌": "closed"}
_SIGNED_DATE = re.compile(
    rf"\s*(?P<sign>[{''.join(_SIGNS)}⏳🛫])\ufe0f?\s*"
    r"(?P<day>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    r"|(?:\d\d?(?:st|nd|rd|th)? [A-Za-z]{3,9}|[A-Za-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?),? \d{4})"
)
_BLOCK_ID = re.compile(r"\s+\^[\w-]+$")


class _Group(NamedTuple):
    """Details in parentheses, and where they stand."""

    start: int
    end: int
    parts: list[str]  # each `key: value` as written


class Checkbox(NamedTuple):
    margin: str  # up to and with the `[`
    mark: str
    content: str  # after the `]`
    ending: str  # trailing space and the line end

    @property
    def line(self) -> str:
        return f"{self.margin}{self.mark}]{self.content}{self.ending}"

    @property
    def words(self) -> str:
        """The text without its details."""
        text = self.content
        for group in reversed(list(_groups(text))):
            text = text[: group.start].rstrip() + text[group.end :]
        text = _BLOCK_ID.sub("", _SIGNED_DATE.sub("", text))
        return one_line(_ESCAPED_DETAILS.sub("", text))

    def details(self) -> dict[str, str]:
        """By key in lower case. Of two values for one key, the later counts."""
        found = {}
        for signed in _SIGNED_DATE.finditer(self.content):
            if signed["sign"] in _SIGNS:
                found[_SIGNS[signed["sign"]]] = signed["day"]
        for group in _groups(self.content):
            for part in group.parts:
                value = part.partition(":")[2]
                found[_key_of(part)] = one_line(_ESCAPE.sub(r"\1", value))
        return found

    def with_details(self, changes: Mapping[str, str]) -> "Checkbox":
        """An empty value takes the detail out. The others stay as they were typed."""
        content = self.content
        for key, value in changes.items():
            content = _with_detail(content, key, value)
        return self._replace(content=content)


def checkbox(line: str) -> Checkbox | None:
    match = _CHECKBOX.match(line)
    if not match:
        return None
    rest = line[match.end() :]
    content = rest.rstrip()
    return Checkbox(
        margin=line[: match.start("mark")],
        mark=match["mark"],
        content=content,
        ending=rest[len(content) :],
    )


def new_line(text: str, details: Mapping[str, str]) -> str:
    """Words that look like details are escaped, so they stay words."""
    words = _LIKE_DETAILS.sub(r"\\", one_line(text))
    parts = [f"{key}: {_escaped(value)}" for key, value in details.items() if value]
    return f"- [ ] {words} ({'; '.join(parts)})"


def _escaped(value: str) -> str:
    value = value.replace("\\", "\\\\").replace("`", "\\`")
    value = _SEPARATOR.sub(r"\\\g<0>", value)
    if _closing(f"({value})", 0) == len(value) + 2:
        return value
    return value.replace("(", "\\(").replace(")", "\\)")


def _key_of(part: str) -> str:
    return part.partition(":")[0].strip().lower()


def _groups(content: str) -> Iterator[_Group]:
    code = [range(*span.span()) for span in _CODE.finditer(content)]
    end = 0
    for opening in _OPENING.finditer(content):
        start = opening.start()
        if start < end or any(start in span for span in code):
            continue
        closing = _closing(content, start)
        end = closing or len(content)
        inside = content[start + 1 : end]
        if closing:
            inside = inside[:-1]
        parts = [part.strip() for part in _PART.findall(inside) if part.strip()]
        yield _Group(start=start, end=end, parts=parts)


def _closing(content: str, start: int) -> int | None:
    """The place after the parenthesis that closes the one at `start`."""
    depth = 0
    for bracket in _BRACKET.finditer(content, start):
        depth += {"(": 1, ")": -1}.get(bracket[0], 0)
        if depth == 0:
            return bracket.end()
    return None


def _with_detail(content: str, key: str, value: str) -> str:
    if not value:
        content = _without_signed_date(content, key)
    written = f"{key}: {_escaped(value)}"
    groups = list(_groups(content))
    holders = [group for group in groups if key in map(_key_of, group.parts)]
    for group in reversed(holders):
        parts = []
        for part in group.parts:
            if _key_of(part) != key:
                parts.append(part)
            elif value:
                parts.append(written)
        content = _with_parts(content, group, parts)
    if holders or not value:
        return content
    if groups:
        return _with_parts(content, groups[-1], [*groups[-1].parts, written])
    # Obsidian reads its own marks only at the end of the line.
    marks = _SIGNED_DATE.search(content) or _BLOCK_ID.search(content)
    at = marks.start() if marks else len(content)
    return f"{content[:at]} ({written}){content[at:]}"


def _without_signed_date(content: str, key: str) -> str:
    for signed in reversed(list(_SIGNED_DATE.finditer(content))):
        if _SIGNS.get(signed["sign"]) == key:
            content = content[: signed.start()] + content[signed.end() :]
    return content


def _with_parts(content: str, group: _Group, parts: list[str]) -> str:
    before = content[: group.start]
    after = content[group.end :]
    if not parts:
        return before.rstrip() + after
    known_first = sorted(parts, key=lambda part: _key_of(part) not in KEYS)
    return f"{before}({'; '.join(known_first)}){after}"
