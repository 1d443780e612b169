"""When the next background round is due. Every process of a store goes by the same file."""

import json
import time
from typing import NamedTuple

from dossier_core.store import files, layout
from dossier_core.store.root import Store

_FILE = "sync-schedule.json"
_FIRST_PAUSE = 10  # seconds
_LONGEST_PAUSE = 600


class Schedule(NamedTuple):
    began: float = 0.0  # the last round, in seconds since the epoch
    writes: str = ""  # `mark_of_writes` at that time
    failures: int = 0  # rounds in a row that reached no remote
    ended: float = 0.0

    def is_due(self, *, now: float, writes: str, interval: int) -> bool:
        # A clock that is set back must not hold rounds up.
        elapsed = abs(now - max(self.began, self.ended))
        if self.failures:
            pause = _FIRST_PAUSE * 2 ** (self.failures - 1)
            return elapsed >= min(pause, _LONGEST_PAUSE)
        return writes != self.writes or elapsed >= interval


def mark_of_writes(store: Store) -> str:
    """Differs after any process has written a topic or something personal."""
    journal = files.signature(store.home / layout.RUN / "changes")
    personal = files.signature(store.home / layout.PERSONAL)
    return repr((journal, personal))


def read(store: Store) -> Schedule:
    match files.read_record(store.home / layout.RUN / _FILE):
        case {
            "began": float(began),
            "writes": str(writes),
            "failures": int(failures),
            "ended": float(ended),
        }:
            return Schedule(began=began, writes=writes, failures=failures, ended=ended)
    return Schedule()


def write(store: Store, schedule: Schedule) -> None:
    files.write(store.run() / _FILE, json.dumps(schedule._asdict()), sync=False)


def note_end(store: Store, *, reached: bool) -> None:
    last = read(store)
    failures = 0
    if not reached:
        failures = last.failures + 1
    write(store, last._replace(failures=failures, ended=time.time()))
