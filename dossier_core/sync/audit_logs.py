"""A topic's audit log here and on a remote. Each file becomes the union of both, by event id."""

import re
from functools import cached_property
from pathlib import Path

from dossier_core.store import audit, eventlog, files
from dossier_core.store.audit import Entry
from dossier_core.store.folder import Folder
from dossier_core.sync.parcel import Outgoing, Parcel

LOG = re.compile(r"audit\.log|audit/[^/.][^/]*\.(jsonl|log)")


class _LogFile:
    def __init__(self, content: bytes = b"") -> None:
        self.content = content
        self.events: list[eventlog.Event] = []
        self.lines: dict[str, bytes] = {}  # by event id
        self.damaged: list[bytes] = []
        for event, line in eventlog.with_lines(content.splitlines()):
            if event:
                self.events.append(event)
                self.lines.setdefault(event.id, line)
            elif line.strip():
                self.damaged.append(line)

    def joined(self, other: "_LogFile") -> "_LogFile":
        """Itself, if the other has no event to add."""
        if other.lines.keys() <= self.lines.keys():
            return self
        if not self.content:
            return other
        lines = other.lines | self.lines
        ordered = [lines[event.id] for event in eventlog.interleave([self.events, other.events])]
        return _LogFile(b"".join(line + b"\n" for line in (*self.damaged, *ordered)))


class Logs:
    """Both sides' logs as they were when this was made. The caller holds the topic's lock."""

    def __init__(self, folder: Folder, theirs: Parcel) -> None:
        self._path = folder.path
        self._ours = {
            path.relative_to(folder.path).as_posix(): _LogFile(path.read_bytes())
            for path in folder.audit.paths()
            if path.is_file()
        }
        self._theirs: dict[str, _LogFile] = {}
        for name in filter(LOG.fullmatch, theirs):
            ours = self._ours.get(name)
            if ours and theirs[name].holds(ours.content):
                self._theirs[name] = ours
            else:
                self._theirs[name] = _LogFile(theirs[name].read())

    @cached_property
    def _joined(self) -> dict[str, _LogFile]:
        return {
            name: self._ours.get(name, _LogFile()).joined(self._theirs.get(name, _LogFile()))
            for name in sorted({*self._ours, *self._theirs})
        }

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """Of both sides, oldest first."""
        return audit.entries_of({Path(name): [*log.events] for name, log in self._joined.items()})

    @cached_property
    def our_ids(self) -> set[str]:
        return {event_id for log in self._ours.values() for event_id in log.lines}

    @cached_property
    def their_ids(self) -> set[str]:
        return {event_id for log in self._theirs.values() for event_id in log.lines}

    def incoming(self) -> dict[str, bytes]:
        """Our files that lack an event, as they should be."""
        return {
            name: log.content
            for name, log in self._joined.items()
            if log.lines and log is not self._ours.get(name)
        }

    def take(self) -> None:
        for name, content in self.incoming().items():
            path = self._path / name
            files.make_folder(path.parent)
            files.write(path, content)

    def outgoing(self) -> Outgoing:
        return {
            name: log.content
            for name, log in self._joined.items()
            if log.lines.keys() - self._theirs.get(name, _LogFile()).lines.keys()
        }
