"""`meetings.log`: when each lead was met, and how their topics stood then. Undoing appends a line too."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.dates import parse_stamp, stamp
from dossier_core.model.text import name_key
from dossier_core.store import files
from dossier_core.store.locks import locked
from dossier_core.store.root import Store


class Meeting(NamedTuple):
    lead: str  # as spelt then
    ts: datetime
    revisions: Mapping[str, str]  # by dossier id
    digests: Mapping[str, int]


@lru_cache(maxsize=4)
def _replay(path: Path, _signature: files.Signature | None) -> dict[str, Meeting]:
    held: dict[str, list[Meeting]] = {}
    for record in files.read_records(path)[0]:
        lead, moment = str(record.get("lead")), parse_stamp(str(record.get("ts")))
        meetings = held.setdefault(name_key(lead), [])
        if record.get("event") == "undone":
            del meetings[-1:]
        elif record.get("event") == "renamed":
            joined = held.pop(name_key(lead)) + held.pop(new := name_key(str(record.get("to"))), [])
            held[new] = sorted(joined, key=lambda meeting: meeting.ts)
        elif moment:
            maps = [found if isinstance(found := record.get(key), dict) else {} for key in ("revisions", "digests")]
            meetings.append(Meeting(lead, moment, maps[0], maps[1]))
    return {key: meetings[-1] for key, meetings in held.items() if meetings}


def latest(store: Store) -> dict[str, Meeting]:
    """The last meeting with each lead, by `name_key`."""
    return _replay(path := store.home / "meetings.log", files.signature(path))


def append(store: Store, event: str, lead: str, **details: object) -> None:
    with locked(store.run() / "meetings.lock"):
        files.append_record(
            store.home / "meetings.log", {"ts": stamp(store.now()), "event": event, "lead": lead, **details}
        )
