"""Which topics are snoozed, and until when: a personal log, so that no teammate's list changes."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from datetime import date
from functools import lru_cache
from pathlib import Path

from dossier_core.model.dates import stamp
from dossier_core.store import files, layout
from dossier_core.store.locks import locked
from dossier_core.store.root import Store


def current(store: Store) -> dict[str, date]:
    """By id, the day on which each topic that is still snoozed comes back."""
    if not (store.home / layout.SNOOZES).exists():
        return {}  # every list asks, and need not import the log
    today = store.today()
    from dossier_core.store.eventlog import EventLog

    ends = _ends(EventLog(store.home / layout.SNOOZES).signature())
    return {topic_id: until for topic_id, until in ends.items() if until > today}


def lock(store: Store) -> AbstractContextManager[None]:
    return locked(store.run() / "snoozes.lock")


def append(store: Store, topic_id: str, until: date | None) -> None:
    """None wakes the topic. The caller holds the lock."""
    record = {"ts": stamp(store.now()), "event": "woken", "topic_id": topic_id}
    if until:
        record |= {"event": "snoozed", "until": until.isoformat()}
    from dossier_core.store.eventlog import EventLog

    EventLog(store.place(layout.SNOOZES)).append(store.home, record)


@lru_cache(maxsize=4)
def _ends(signature: tuple[tuple[Path, files.Signature | None], ...]) -> Mapping[str, date]:
    ends = {}
    from dossier_core.store import eventlog

    for event in eventlog.interleave(eventlog.read_file(path) for path, _ in signature):
        topic_id = str(event.record.get("topic_id"))
        try:
            ends[topic_id] = date.fromisoformat(str(event.record.get("until")))
        except ValueError:  # woken, or damaged: either way the topic is in view
            ends.pop(topic_id, None)
    return ends
