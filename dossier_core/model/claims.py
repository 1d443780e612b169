"""Which statements of a body claim something, and so should cite a source."""

import re
from collections.abc import Iterator

from dossier_core.model import blocks, citations, outline, sections
from dossier_core.model.ask_line import checkbox
from dossier_core.model.blocks import Kind
from dossier_core.model.outline import Entry
from dossier_core.model.text import lines, name_key

_NOTHING_YET = re.compile(
    r"(?:none|nothing|no (?:decisions?|findings?))(?: (?:made|found|recorded))?"
    r"(?: yet| so far| for now)?|not yet|n/a|tbd|todo|",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_AROUND_WORDS = " \t\n*_()[].…-–—"


def uncited(body: str, heading: str) -> list[str]:
    """The claims under this heading that cite nothing, each in the form that `said_in` gives."""
    found = []
    for section in sections.split(body)[1:]:
        if section.name == outline.heading_key(heading):
            found += [name_key(entry.key) for entry in _uncited_in(section.content)]
    return found


def said_in(text: str) -> set[str]:
    return {name_key(entry.key) for _path, entry in outline.parse(text).walk()}


def _uncited_in(content: str) -> Iterator[Entry]:
    for _path, entry in outline.parse(content.replace("\r\n", "\n")).walk():
        # A lead-in's citation serves the list under it.
        is_cited = citations.find_all(entry.text) or citations.find_all(entry.label)
        if _is_claim(entry) and not is_cited:
            yield entry


def _is_claim(entry: Entry) -> bool:
    if entry.kind not in (Kind.ITEM, Kind.PARAGRAPH, Kind.TABLE_ROW):
        return False
    if entry.opens_label and entry.text.strip().rstrip("*_").endswith(":"):
        return False
    is_subheading = entry.topic == entry.text.strip()
    if is_subheading or blocks.is_rule(entry.text) or checkbox(lines(entry.text)[0]):
        return False
    words = _COMMENT.sub("", entry.key).strip(_AROUND_WORDS)
    return not _NOTHING_YET.fullmatch(words)
