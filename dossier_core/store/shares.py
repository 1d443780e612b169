"""Which topics are shared with which team: a personal log, so that one's own machines agree."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.dates import stamp
from dossier_core.store import eventlog, files, layout
from dossier_core.store.eventlog import Event, EventLog
from dossier_core.store.locks import locked

SHARED = "shared"
ARRIVED = "arrived"  # someone else shared it
STOPPED = "stopped"


class Share(NamedTuple):
    event: str
    topic_id: str
    team_id: str  # the remote's own, since each machine may call the team something else
    team: str  # its name where this was written
    since: tuple[str, ...] = ()  # the audit events from which on the topic goes
    transcripts: bool = False
    earlier_conflicts: tuple[str, ...] = ()

    @property
    def is_on(self) -> bool:
        return self.event != STOPPED

    def stopped(self) -> "Share":
        return Share(event=STOPPED, topic_id=self.topic_id, team_id=self.team_id, team=self.team)


Shares = Mapping[tuple[str, str], Share]  # by the topic's id and the team's


def read(home: Path) -> Shares:
    """How each stands now, with those that were stopped."""
    return _standing(EventLog(home / layout.SHARES).signature())


def lock(home: Path) -> AbstractContextManager[None]:
    return locked(files.make_folder(home / layout.RUN) / "shares.lock")


def add(home: Path, share: Share, now: datetime) -> None:
    files.make_folder(home / layout.PERSONAL)
    folder = files.make_folder(home / layout.SHARES)
    record = {key: value for key, value in share._asdict().items() if value}
    with lock(home):
        EventLog(folder).append(home, record | {"ts": stamp(now)})


@lru_cache(maxsize=4)
def _standing(signature: tuple[tuple[Path, files.Signature | None], ...]) -> Shares:
    events = eventlog.interleave(eventlog.read_file(path) for path, _ in signature)
    follows = {event.id: event.follows for event in events}
    standing: dict[tuple[str, str], Share] = {}
    stops: dict[tuple[str, str], set[str]] = {}
    for event in events:
        share = _share(event)
        key = (share.topic_id, share.team_id)
        if share.event == STOPPED:
            stops.setdefault(key, set()).add(event.id)
            standing[key] = share
        elif share.event == ARRIVED:
            standing.setdefault(key, share)
        elif share.event == SHARED:
            # Whatever the clocks said, a stop holds until someone who knew of it shares again.
            unheard_of = stops.get(key, set())
            if unheard_of:
                unheard_of = unheard_of - eventlog.ancestry(follows, event.follows)
            if not unheard_of:
                standing[key] = share
    return standing


def _share(event: Event) -> Share:
    record = event.record
    return Share(
        event=str(record.get("event", "")),
        topic_id=str(record.get("topic_id", "")),
        team_id=str(record.get("team_id", "")),
        team=str(record.get("team", "")),
        since=_texts(record.get("since")),
        transcripts=record.get("transcripts") is True,
        earlier_conflicts=_texts(record.get("earlier_conflicts")),
    )


def _texts(value: object) -> tuple[str, ...]:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return tuple(map(str, value))
    return ()
