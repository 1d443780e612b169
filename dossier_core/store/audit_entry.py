"""One event in a dossier's audit log."""

from datetime import datetime
from typing import NamedTuple

SYNC_MERGE = "sync_merge"  # the event that joins two machines' versions, and is nobody's change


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
    author: str = ""  # the person; empty before format 3
    parents: tuple[str, ...] = ()  # of the version that it made, `before_revision` first
    edited: tuple[str, ...] | None = None  # the headings of the sections that changed, if recorded
    id: str = ""  # the log gives it this and `follows`
    follows: tuple[str, ...] = ()
    settles: str = ""  # the id of a conflict

    @property
    def makes_version(self) -> bool:
        return self.after_revision not in ("", self.before_revision)
