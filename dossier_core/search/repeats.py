"""Import keeps a note's text twice, as the state and as a source. Only one of them is a hit."""

import re
from contextlib import suppress
from pathlib import Path, PurePath

from dossier_core.model.errors import DossierError
from dossier_core.model.text import fold
from dossier_core.search.pages import STATE, Page
from dossier_core.search.passages import Matches, Passage
from dossier_core.store import artifact_file

_LINES_COMPARED = 50
_BULLET = re.compile(r"[-*+] +")
_PROPERTY = re.compile(r"[\w-]+: +(?P<value>.+)")
_WORD = re.compile(r"\w+")


def is_copy_of_note(home: Path, page: Page) -> bool:
    """Earlier releases, and what a team is sent, do not mark a file as imported."""
    if page.file == STATE:
        return False
    with suppress(DossierError, OSError):
        stored = artifact_file.load(home / page.folder / page.file)
        is_text_file = stored.artifact.type == "file_snapshot" and not stored.original_name
        return is_text_file and stored.artifact.provenance.get("imported", "note") == "note"
    return False


class Said:
    """What the pages of one topic that are hits already say."""

    def __init__(self) -> None:
        self._lines: set[str] = set()
        self._field_words: set[str] = set()

    def add(self, page: Page, matches: Matches) -> None:
        self._lines.update(map(_bare, _lines_of(page, matches)))
        if page.file == STATE:
            self._field_words.update(_words(page.fields))

    def news_in(self, page: Page, matches: Matches) -> list[Passage]:
        """The best of a copy's matching lines that say something else."""
        lines = _lines_of(page, matches)
        passages = matches.passages(_LINES_COMPARED, skip_lines=1)
        return [passage for passage in passages if not self._has(lines[passage.line])]

    def _has(self, line: str) -> bool:
        if _bare(line) in self._lines:
            return True
        as_property = _PROPERTY.fullmatch(line.strip())
        if not as_property:
            return False
        return self._field_words.issuperset(_words(as_property["value"]))


def _lines_of(page: Page, matches: Matches) -> list[str]:
    """A copy's title is the file's name, which reads as the property that it became."""
    lines = matches.lines
    if page.file != STATE and page.fields:
        lines[0] = f"title: {PurePath(page.fields).stem}"
    return lines


def _bare(line: str) -> str:
    line = line.strip()
    bullet = _BULLET.match(line)
    if bullet:
        return line[bullet.end() :]
    return line


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(text))
