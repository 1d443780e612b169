"""The append-only record of what happened to a dossier."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from dossier_core.model.dates import parse_stamp, stamp
from dossier_core.store import files


class Entry(NamedTuple):
    ts: datetime
    event: str
    dossier_id: str = ""
    actor: str = ""  # empty in what the Go tool wrote
    session_id: str = ""
    before_revision: str = ""
    after_revision: str = ""
    message: str = ""
    artifacts_added: tuple[str, ...] = ()


def _entry(record: dict[str, Any]) -> Entry | None:
    if not (moment := parse_stamp(str(record.get("ts")))):
        return None
    added = record.get("artifacts_added")
    texts = (str(record.get(key) or "") for key in Entry._fields[1:-1])
    return Entry._make([moment, *texts, tuple(map(str, added)) if isinstance(added, list) else ()])


class AuditLog:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "audit.log"
        self._shards = folder / "audit"

    def append(self, entry: Entry) -> None:
        record = {key: value for key, value in entry._asdict().items() if value}
        files.append_record(self.path, record | {"ts": stamp(entry.ts)})

    def _logs(self) -> list[Path]:
        return [self.path, *(self._shards / name for name in files.names_in(self._shards) if name.endswith(".log"))]

    def entries(self) -> list[Entry]:
        """Oldest first, with the per-author shards that later Go versions keep."""
        found: list[Entry] = []
        for log in self._logs():
            for entry in filter(None, map(_entry, files.read_records(log)[0])):
                found.append(entry if log == self.path or entry.actor else entry._replace(actor=log.stem))
        return sorted(found, key=lambda entry: entry.ts)

    def damaged_lines(self) -> list[tuple[Path, int]]:
        return [(log, line) for log in self._logs() for line in files.read_records(log)[1]]

    def latest(self, *, with_revision: bool = False) -> Entry | None:
        """The last entry of the main log, found without reading all of it."""
        try:
            with open(self.path, "rb") as file:
                size = file.seek(0, os.SEEK_END)
                for reach in (8192, size):
                    file.seek(max(0, size - reach))
                    for line in reversed(file.read().splitlines()):
                        entry = _entry(files.parse_record(line) or {})
                        if entry and (entry.after_revision or not with_revision):
                            return entry
        except FileNotFoundError:
            pass
        return None
