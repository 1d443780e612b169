"""The short texts of a topic that each get a vector, and where they stand."""

import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from typing import NamedTuple

from dossier_core.model import blocks, citations
from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Row
from dossier_core.model.text import one_line
from dossier_core.search.pages import STATE, Page, pages_of
from dossier_core.store import files
from dossier_core.store.folder import Folder

_LONGEST = 320  # characters; the vector of a longer text blurs
_STATE_BUDGET = 400_000  # characters
_SOURCES_BUDGET = 64_000  # characters for one topic, of which each source gets its first page
_UNSAID = (blocks.Kind.CODE, blocks.Kind.TABLE_HEAD)
_SMALLEST_TELLING_HEADING = 3  # words; shorter ones, such as "Decisions", fit any topic
_LINK = re.compile(r"https?://\S+")
_WORD = re.compile(r"[^\W\d_]{2,}")


class Entry(NamedTuple):
    text: str  # as it is embedded
    page: Page
    start: int  # in the page's text; for a field or a title, the line of `page.fields`
    end: int  # 0 for a field or a title

    @property
    def key(self) -> bytes:
        return blake2b(self.text.encode(errors="replace"), digest_size=8).digest()


class Entries(NamedTuple):
    entries: list[Entry]
    complete: bool  # False if the text of sources was left for later


def field_lines(row: Row) -> list[str]:
    fields = row.fields
    values = [fields.name, fields.next_action, *fields.open_questions]
    return [one_line(value) for value in values if value]


def entries_of(folder: Folder, row: Row, *, with_sources: bool) -> Entries:
    """The name comes first. What cannot be read is left out: listings and doctor name it."""
    name = row.fields.name
    found: list[Entry] = []
    with suppress(OSError, DossierError):
        for page, text in pages_of(folder, STATE):
            if not found:
                found += _field_entries(row, page)
            if page.offset < _STATE_BUDGET:
                found += _text_entries(name, page, text)
    sources = files.names_in(folder.path / "artifacts")
    budget = _SOURCES_BUDGET if with_sources else 0
    for source in reversed(sources):  # ids sort by time
        with suppress(OSError, DossierError):
            page, text = next(pages_of(folder, f"artifacts/{source}"))
            found.append(Entry(text=f"{name}: {page.title}", page=page, start=0, end=0))
            if budget > 0:
                found += _text_entries(name, page, text)
                budget -= len(text)
    return Entries(entries=_without_repeats(found), complete=with_sources or not sources)


def _without_repeats(found: list[Entry]) -> list[Entry]:
    by_text: dict[str, Entry] = {}
    for entry in found:
        by_text.setdefault(entry.text, entry)
    return list(by_text.values())


def _field_entries(row: Row, page: Page) -> Iterator[Entry]:
    name = row.fields.name
    yield Entry(text=name, page=page, start=0, end=0)
    for number, line in enumerate(field_lines(row)[1:], 1):
        yield Entry(text=f"{name}: {line}", page=page, start=number, end=0)


def _text_entries(name: str, page: Page, text: str) -> Iterator[Entry]:
    for block_start, block_end in _telling_blocks(text):
        for start, end in _cut(text, block_start, block_end):
            said = _said(text[start:end])
            if _WORD.search(said) and said != name:
                yield Entry(text=f"{name}: {said}", page=page, start=start, end=end)


def _telling_blocks(text: str) -> Iterator[tuple[int, int]]:
    rows = text.split("\n")
    starts = [0]
    for row in rows:
        starts.append(starts[-1] + len(row) + 1)
    for block in blocks.scan(rows):
        is_heading = block.kind is blocks.Kind.HEADING
        is_label = is_heading and len(block.title.split()) < _SMALLEST_TELLING_HEADING
        if block.kind not in _UNSAID and not is_label:
            yield starts[block.start], starts[block.end] - 1


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """After a line, or else a sentence, or else a word."""
    while end - start > _LONGEST:
        cut = start + _LONGEST
        for separator in ("\n", ". ", " "):
            position = text.rfind(separator, start + _LONGEST // 5, start + _LONGEST)
            if position >= 0:
                cut = position + len(separator)
                break
        yield start, cut
        start = cut
    yield start, end


def _said(text: str) -> str:
    """Without the marks and addresses, which mean nothing to the model."""
    bare = citations.PATTERN.sub("", blocks.unbulleted(text))
    return one_line(_LINK.sub("", bare)).lstrip("#> ")
