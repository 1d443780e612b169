"""The meetings log: when each lead was met, and how their topics stood. An undo is an event too."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from dossier_core.model.dates import stamp
from dossier_core.model.recap import Minute
from dossier_core.model.text import name_key
from dossier_core.store import layout
from dossier_core.store.eventlog import Event, EventLog
from dossier_core.store.locks import locked
from dossier_core.store.root import Store

FOLDER = layout.MEETINGS


class Meeting(NamedTuple):
    lead: str  # as spelt then
    ts: datetime
    revisions: Mapping[str, str]  # by dossier id
    digests: Mapping[str, int]
    positions: Mapping[str, Sequence[str]] = {}  # in each dossier's audit log
    id: str = ""
    open_asks: Sequence[str] = ()  # the ids of the person's asks, as they stood at its end
    closed_asks: Sequence[str] = ()
    minutes: Sequence[Minute] = ()


def _log(home: Path) -> EventLog:
    return EventLog(home / FOLDER, early=[home / "meetings.log"])


def _meeting(event: Event) -> Meeting:
    def by_dossier(key: str) -> dict[str, Any]:
        found = event.record.get(key)
        if isinstance(found, dict):
            return found
        return {}

    def listed(key: str) -> list[Any]:
        found = event.record.get(key)
        if isinstance(found, list):
            return found
        return []

    return Meeting(
        lead=str(event.record.get("lead")),
        ts=event.ts,
        revisions=by_dossier("revisions"),
        digests=by_dossier("digests"),
        positions=by_dossier("positions"),
        id=event.id,
        open_asks=listed("open_asks"),
        closed_asks=listed("closed_asks"),
        minutes=[_minute(entry) for entry in listed("minutes") if isinstance(entry, dict)],
    )


def _minute(entry: Mapping[str, object]) -> Minute:
    return Minute(**{name: str(entry.get(name, "")) for name in Minute._fields})


@lru_cache(maxsize=4)
def _replay(home: Path, _signature: Hashable) -> dict[str, list[Meeting]]:
    held: dict[str, Meeting] = {}  # by id, oldest first
    lead_of: dict[str, str] = {}  # a `name_key`, by the meeting's id

    def held_with(lead: str) -> list[str]:
        return [meeting_id for meeting_id in held if lead_of[meeting_id] == lead]

    for event in _log(home).events():
        kind = event.record.get("event")
        lead = name_key(str(event.record.get("lead")))
        if kind == "undone":
            # An early event names no meeting, and means the last.
            meant = event.record.get("meeting") or next(reversed(held_with(lead)), "")
            held.pop(str(meant), None)
        elif kind == "renamed":
            new_name = name_key(str(event.record.get("to")))
            for meeting_id in held_with(lead):
                lead_of[meeting_id] = new_name
        else:
            held[event.id] = _meeting(event)
            lead_of[event.id] = lead
    by_lead: dict[str, list[Meeting]] = {}
    for meeting in held.values():
        by_lead.setdefault(lead_of[meeting.id], []).append(meeting)
    return by_lead


def latest(store: Store) -> dict[str, Meeting]:
    """The last meeting with each lead, by `name_key`."""
    by_lead = _replay(store.home, _log(store.home).signature())
    return {lead: held[-1] for lead, held in by_lead.items()}


def all_with(store: Store, lead: str) -> Sequence[Meeting]:
    """Oldest first."""
    return _replay(store.home, _log(store.home).signature()).get(name_key(lead), [])


def lock(store: Store) -> AbstractContextManager[None]:
    return locked(store.run() / "meetings.lock")


def append(store: Store, event: str, lead: str, **details: object) -> str:
    """Answers the event's id, by which a meeting is known."""
    record = {"ts": stamp(store.now()), "event": event, "lead": lead, **details}
    with lock(store):
        store.place(FOLDER)
        return _log(store.home).append(store.home, record)
