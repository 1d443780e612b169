"""Logs that copies of a store can add to apart and join later.

Each writer appends to a file of its own. An event has an id and names the events that it follows,
so a clock only ever decides between events whose writers had not heard of each other.
"""

import codecs
import hashlib
import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from dossier_core.model.dates import parse_stamp
from dossier_core.store import files
from dossier_core.store.writer import become_writer, writer_id

_SUFFIX = ".jsonl"
_ID_BYTES = 10
_TAIL_BYTES = 8192


class Event(NamedTuple):
    id: str
    follows: tuple[str, ...]
    ts: datetime
    record: dict[str, Any]

    @property
    def is_early(self) -> bool:
        """Whether it is from before events had ids, so that its own is derived from its line."""
        return "id" not in self.record


def new_event_id() -> str:
    return f"ev_{os.urandom(_ID_BYTES).hex()}"


class EventLog:
    def __init__(self, folder: Path, early: Sequence[Path] = ()) -> None:
        """`early` are files from before there was one for each writer. They are only read."""
        self._folder = folder
        self._early = early

    def paths(self) -> list[Path]:
        names = (name for name in files.names_in(self._folder) if name.endswith(_SUFFIX))
        return [*self._early, *(self._folder / name for name in names)]

    def own_path(self, home: Path) -> Path:
        return self._folder / f"{writer_id(home)}{_SUFFIX}"

    def signature(self) -> tuple[tuple[Path, files.Signature | None], ...]:
        """Changes whenever the log does."""
        return tuple((path, files.signature(path)) for path in self.paths())

    def append(
        self, home: Path, record: Mapping[str, object], follows: Sequence[str] | None = None
    ) -> str:
        """Add an event as the store at `home`, and answer its id.

        By default it follows the last event of every file. The record has a `ts`. The caller holds
        a lock against this store's other processes.
        """
        if follows is None:
            follows = [event.id for event in self.tails().values()]
        event_id = new_event_id()
        files.make_folder(self._folder)
        become_writer(home)
        path = self.own_path(home)
        is_new = not path.exists()
        files.append_record(path, {**record, "id": event_id, "follows": list(follows)})
        if is_new:
            files.sync_path(self._folder)
        return event_id

    def events(self) -> list[Event]:
        """Each once, and after all that it follows."""
        return interleave(read_file(path) for path in self.paths())

    def tails(self) -> dict[Path, Event]:
        """The last event of each file, found without reading all of it."""
        found = {path: _last_event(path) for path in self.paths()}
        return {path: event for path, event in found.items() if event}

    def damaged_lines(self) -> list[tuple[Path, int]]:
        damaged = []
        for path in self.paths():
            for number, line in enumerate(_lines(path), 1):
                if line.strip() and not _parse(line):
                    damaged.append((path, number))
        return damaged


def _lines(path: Path) -> list[bytes]:
    try:
        return path.read_bytes().splitlines()
    except FileNotFoundError:
        return []


def _parse(line: bytes, previous: str = "") -> Event | None:
    line = line.removeprefix(codecs.BOM_UTF8).strip()
    record = files.parse_record(line)
    if not record:
        return None
    moment = parse_stamp(str(record.get("ts")))
    if not moment:
        return None
    if "id" in record and isinstance(record.get("follows"), list):
        follows = tuple(map(str, record["follows"]))
        return Event(id=str(record["id"]), follows=follows, ts=moment, record=record)
    record.pop("id", None)
    digest = hashlib.sha256(line).digest()[:_ID_BYTES]
    follows = (previous,) if previous else ()
    return Event(id=f"ev_{digest.hex()}", follows=follows, ts=moment, record=record)


def early_id(line: bytes) -> str:
    """The id that a line has from its hash. Empty if it has one of its own, or is damaged."""
    event = _parse(line)
    if event and event.is_early:
        return event.id
    return ""


def read_file(path: Path) -> list[Event]:
    """In the order of the lines. An early event follows the line before it."""
    return [event for event, _line in with_lines(_lines(path)) if event]


def with_lines(lines: Iterable[bytes]) -> Iterator[tuple[Event | None, bytes]]:
    """Each line with its event, or with None if it is damaged."""
    previous = ""
    for line in lines:
        event = _parse(line, previous)
        if event:
            previous = event.id
        yield event, line


def _last_event(path: Path) -> Event | None:
    try:
        with open(path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - _TAIL_BYTES))
            for line in reversed(file.read().splitlines()):
                if event := _parse(line):
                    return event
    except FileNotFoundError:
        return None
    events = read_file(path)  # the tail holds no whole event
    if not events:
        return None
    return events[-1]


def interleave(by_file: Iterable[Sequence[Event]]) -> list[Event]:
    """One order for all files, the same in every copy. A missing event holds nothing up."""
    queues = [deque(events) for events in by_file if events]
    waiting = {event.id for queue in queues for event in queue}
    ordered = []
    while queues:
        ready = [queue for queue in queues if waiting.isdisjoint(queue[0].follows)]
        # None is ready only where lines were moved by hand.
        queue = min(ready or queues, key=lambda queue: (queue[0].ts, queue[0].id))
        event = queue.popleft()
        if event.id in waiting:
            waiting.remove(event.id)
            ordered.append(event)
        if not queue:
            queues = [other for other in queues if other]
    return ordered


def heads(events: Collection[Event]) -> list[Event]:
    """Those that none of the others follows."""
    followed = {earlier for event in events for earlier in event.follows}
    return [event for event in events if event.id not in followed]


def ancestry(follows: Mapping[str, Sequence[str]], ids: Iterable[str]) -> set[str]:
    """These ids and all that they follow, however indirectly."""
    found: set[str] = set()
    pending = list(ids)
    while pending:
        current = pending.pop()
        if current not in found:
            found.add(current)
            pending += follows.get(current, ())
    return found
