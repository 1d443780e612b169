"""`sessions/<id>.json`: which dossier an agent's session is bound to."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import invalid
from dossier_core.model.text import is_token
from dossier_core.store import files
from dossier_core.store.locks import locked


class Session(NamedTuple):
    dossier_id: str = ""
    bound_at: str = ""
    last_seen_revision: str = ""
    turns_since_save: int = 0  # -1 during a turn that has saved
    reminded: bool = False
    archived_bytes: int = 0  # how much of the transcript is in an archive
    transcript_path: str = ""


def checked_id(session_id: str) -> str:
    if not is_token(session_id):
        raise invalid(
            f'"{session_id}" is not a session id. Use up to 128 letters, digits, "-", "_" and ".".'
        )
    return session_id


class SessionFile:
    def __init__(self, home: Path, session_id: str) -> None:
        self._path = home / "sessions" / f"{checked_id(session_id)}.json"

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
