"""`sessions/<id>.json`: which dossier an agent's session is bound to."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model.errors import invalid
from dossier_core.model.text import is_token
from dossier_core.store import files
from dossier_core.store.home import session_path
from dossier_core.store.locks import locked

if TYPE_CHECKING:
    from dossier_core.store.root import Store


class Session(NamedTuple):
    dossier_id: str = ""
    bound_at: str = ""
    last_seen_revision: str = ""
    turns_since_save: int = 0  # -1 during a turn that has saved
    reminded: bool = False
    archived_bytes: int = 0  # how much of the transcript is in an archive
    transcript_path: str = ""
    cwd: str = ""  # the folder that it last worked in
    last_active: str = ""
    forked_at: str = ""  # until the session that it was forked from is known
    had_turn: bool = False  # before its first, the client writes no transcript

    @property
    def awaits_parent(self) -> bool:
        return bool(self.forked_at) and not self.dossier_id


class SessionRecord(NamedTuple):
    session_id: str
    dossier_id: str
    last_active: datetime
    cwd: str  # empty if unknown
    transcript_path: str  # empty until the client has run the session


def checked_id(session_id: str) -> str:
    if not is_token(session_id):
        raise invalid(
            f'"{session_id}" is not a session id. Use up to 128 letters, digits, "-", "_" and ".".'
        )
    return session_id


class SessionFile:
    def __init__(self, home: Path, session_id: str) -> None:
        self._path = Path(session_path(str(home), checked_id(session_id)))

    def read(self) -> Session:
        """A value of the wrong type reads as its default."""
        record = files.read_record(self._path) or {}
        values = {}
        for key, default in Session._field_defaults.items():
            if type(record.get(key)) is type(default):
                values[key] = record[key]
        return Session(**values)

    def update(self, changes: Mapping[str, object], *, sync: bool = False) -> None:
        """Set some keys and keep the others, known or not."""
        folder = files.make_folder(self._path.parent)
        with locked(folder / ".lock"):
            record = files.read_record(self._path) or {}
            record.update(changes)
            files.write(self._path, json.dumps(record, indent=2) + "\n", sync=sync)

    def note_activity(self, now: datetime, *, cwd: Path | None, transcript_path: str) -> None:
        """Record when and where the session worked, so that it can be archived and resumed."""
        activity = {"last_active": now.astimezone(UTC).isoformat()}
        if cwd:
            activity["cwd"] = str(cwd)
        if transcript_path:
            activity["transcript_path"] = transcript_path
        self.update(activity)


def sessions_of(store: "Store", dossier_id: str) -> list[SessionRecord]:
    """The sessions that are bound to a dossier, the last active first."""
    records = []
    for path in (store.home / "sessions").glob("*.json"):
        if not is_token(path.stem):
            continue
        session = SessionFile(store.home, path.stem).read()
        if session.dossier_id != dossier_id:
            continue
        record = SessionRecord(
            session_id=path.stem,
            dossier_id=dossier_id,
            last_active=_last_active(session),
            cwd=session.cwd,
            transcript_path=session.transcript_path,
        )
        records.append(record)
    return sorted(records, key=lambda record: record.last_active, reverse=True)


def _last_active(session: Session) -> datetime:
    """An earlier release noted only when a session was bound."""
    for noted in (session.last_active, session.bound_at):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(noted).astimezone(UTC)
    return datetime.fromtimestamp(0, UTC)
