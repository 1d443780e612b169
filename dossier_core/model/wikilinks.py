"""Wikilinks: `[[Name]]`, with `folder/`, `#Heading` or `|label`, and `![[embeds]]`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dossier_core.model.citations import without_citations
from dossier_core.model.sections import fenced, headings
from dossier_core.model.text import lines, name_key, one_line

PATTERN = re.compile(
    r"(?:!|(?<![A-Za-z0-9\\]))\[\["  # not `rows[[1]]`
    r"(?!src:| [^\]]{0,300} \]\])"  # nor a citation, nor a shell's `[[ -f x ]]`
    r"(?=[^\[\]\n|]{0,300}[^\[\]\s|#^\\])(?P<inside>[^\[\]\n]{1,500})"
    r"\]\](?!\((?:[a-z]+:|[#./]))"  # nor `[[1]](https://…)`
)
_CODE_OR_LINK = re.compile(
    rf"(?<![`\\])(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`)|{PATTERN.pattern}"
)
_PICTURE_SIZE = re.compile(r"\d+(?:x\d+)?")
_NOTE_SUFFIX = re.compile(r"\.(?:md|markdown)$", re.IGNORECASE)


class Wikilink(NamedTuple):
    name: str  # empty for a heading of the same topic
    heading: str = ""  # or a block's `^id`
    label: str = ""

    @property
    def key(self) -> str:
        return name_key(self.name)

    @property
    def words(self) -> str:
        """What a reader sees."""
        if self.label:
            return self.label
        if not self.name:
            return self.heading
        if not self.heading or self.heading.startswith("^"):
            return self.name
        return f"{self.name} › {self.heading}"


def from_match(match: re.Match[str]) -> Wikilink:
    inside = match["inside"].replace("\\|", "|")  # in a table, the bar is escaped
    target, _, label = inside.partition("|")
    name, _, path = target.partition("#")
    if match[0].startswith("!") and _PICTURE_SIZE.fullmatch(label):
        label = ""
    return Wikilink(
        name=_NOTE_SUFFIX.sub("", one_line(name)),
        heading=one_line(path.rpartition("#")[2]),
        label=one_line(label),
    )


def _rows(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it may hold a link."""
    rows = lines(text)
    for row, is_code in zip(rows, fenced(rows), strict=True):
        yield row, not is_code and "[[" in row


def find_all(text: str) -> list[Wikilink]:
    """Those outside code, in order."""
    if "[[" not in text:
        return []
    found = []
    for row, may_link in _rows(text):
        if may_link:
            found += [from_match(match) for match in _CODE_OR_LINK.finditer(row) if match["inside"]]
    return found


def as_words(text: str) -> str:
    """The text with each link's words in its place."""
    if "[[" not in text:
        return text
    rows = []
    for row, may_link in _rows(text):
        if may_link:
            row = _CODE_OR_LINK.sub(_words, row)
        rows.append(row)
    return "".join(rows)


def _words(match: re.Match[str]) -> str:
    if not match["inside"]:
        return match[0]
    return from_match(match).words


def unlinked(text: str) -> str:
    """The text for someone who can follow neither a citation nor a link."""
    return as_words(without_citations(text))


def line_of(heading: str, body: str) -> int | None:
    """Where a link's heading or `^block` is, from 0."""
    rows = lines(body)
    if heading.startswith("^"):
        marked = (index for index, row in enumerate(rows) if row.rstrip().endswith(heading))
        return next(marked, None)
    wanted = _letters(heading)
    return next((each.line for each in headings(rows) if _letters(each.title) == wanted), None)


def _letters(title: str) -> list[str]:
    """Editors leave a heading's punctuation out of a link to it."""
    return re.findall(r"\w+", name_key(title))
