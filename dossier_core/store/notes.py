"""Inbox items and private notes: a Markdown file each, which is never deleted.

Filing or dropping one is recorded in its header, with the time. Two copies of a store can
therefore be joined file by file without bringing back what was dealt with.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.dates import local_day, parse_date, parse_stamp, stamp
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.text import ended, one_line
from dossier_core.store import files, frontmatter, inputs, layout, locks
from dossier_core.store.document import means_private
from dossier_core.store.root import Store
from dossier_core.store.yamltext import Verbatim, YamlError, text_of

_SUFFIX = ".md"
_ID_BYTES = 5
_MOST_CACHED = 20_000
_EMPTY_HEADER = "---\n---\n"


class State(StrEnum):
    OPEN = ""
    FILING = "filing"  # filed if its topic or page has the text, and otherwise open
    FILED = "filed"
    DROPPED = "dropped"


class Note(NamedTuple):
    id: str  # the file's name
    path: Path
    text: str
    created: datetime
    private: bool
    state: State
    topic: str  # an id or, where it was typed by hand, a slug
    person: str

    @property
    def day(self) -> date:
        return local_day(self.created)


class Notes(NamedTuple):
    readable: list[Note]  # the oldest first
    problems: list[str]  # each names a file that cannot be read, and the cause


@contextmanager
def locked(store: Store) -> Iterator[None]:
    """Taken before a topic's or a page's lock, where both are needed."""
    with locks.locked(store.run() / "notes.lock"):
        yield


def read_all(store: Store) -> Notes:
    found = Notes(readable=[], problems=[])
    for place in (layout.INBOX, layout.PRIVATE_NOTES):
        folder = f"{store.home}/{place}"
        for name in files.names_in(folder):
            path = f"{folder}/{name}"
            signature = files.signature(path)
            if not signature or not name.lower().endswith(_SUFFIX):
                continue
            try:
                note = _cached(path, signature, kept_private=place == layout.PRIVATE_NOTES)
            except DossierError as error:
                found.problems.append(error.message)
                continue
            if note.text:
                found.readable.append(note)
    found.readable.sort(key=lambda note: (note.created, note.id))
    return found


@lru_cache(maxsize=_MOST_CACHED)
def _cached(path: str, _signature: files.Signature, *, kept_private: bool) -> Note:
    with explained():
        return _read(Path(path), kept_private=kept_private)


def _parsed(path: Path) -> frontmatter.Frontmatter:
    """A file that was made by hand needs no header."""
    text = inputs.read_note(path)
    if not frontmatter.has_header(text):
        text = _EMPTY_HEADER + text
    return frontmatter.parse(text, path)


def _read(path: Path, *, kept_private: bool) -> Note:
    file = _parsed(path)
    header = {key: text_of(value) for key, value in file.yaml.values.items()}
    try:
        state = State(header.get("state", "").lower())
    except ValueError:
        cause = "state must be filed or dropped, or be left out"
        raise frontmatter.unreadable(path, file.line_of("state"), cause) from None
    return Note(
        id=path.stem,
        path=path,
        text=_trimmed(file.body),
        created=_created(header.get("created", ""), path),
        private=kept_private or means_private(header.get("private", "")),
        state=state,
        topic=header.get("topic", ""),
        person=one_line(header.get("person", "")),
    )


def _trimmed(text: str) -> str:
    """The first line keeps its indent, which the lines below it are relative to."""
    rows = [row.rstrip() for row in text.splitlines()]
    return "\n".join(rows).strip("\n")


def _created(stored: str, path: Path) -> datetime:
    try:
        return datetime.combine(parse_date(stored), datetime.min.time()).astimezone()
    except DossierError:
        return parse_stamp(stored) or datetime.fromtimestamp(path.stat().st_mtime, UTC)


def add(store: Store, text: str, *, private: bool, topic: str = "", person: str = "") -> Note:
    limits.BODY.check(len(text.encode()))
    header = {
        "created": Verbatim(stamp(store.now())),
        "topic": topic or None,
        "person": person or None,
    }
    folder = store.place(layout.PRIVATE_NOTES if private else layout.INBOX)
    path = folder / f"{os.urandom(_ID_BYTES).hex()}{_SUFFIX}"
    files.write(path, frontmatter.compose(header, ended(text)), commits=True)
    return _read(path, kept_private=private)


def mark(store: Store, note: Note, state: State, *, topic: str = "", person: str = "") -> Note:
    """Record what became of it, and leave the rest of its file alone. The caller holds the lock."""
    changes = {
        "state": state.value or None,
        "topic": topic or None,
        "person": person or None,
        "changed": Verbatim(stamp(store.now())),
    }
    _edit_header(note, changes)
    return note._replace(state=state, topic=topic, person=person)


def _edit_header(note: Note, changes: Mapping[str, object]) -> None:
    file = _parsed(note.path)
    if "created" not in file.yaml.values:  # the file's time stood for it, and is about to move
        changes = {"created": Verbatim(stamp(note.created)), **changes}
    try:
        content = file.edited(changes, body=None)
    except YamlError as error:
        raise frontmatter.unreadable(note.path, file.line_of("state"), error.cause) from None
    files.write(note.path, content)
