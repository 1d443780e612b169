"""Which course a run takes when two copies of the store have each gone on with it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dossier_core.chains.events import Event, reviews_among
from dossier_core.store import eventlog

_STRICTNESS = {"approve": 0, "changes": 1, "reject": 2}


class Course(NamedTuple):
    events: list[Event]
    set_aside: list[Event]
    other_ends: list[str]


class _Claim(NamedTuple):
    """Of two courses, the one with the greater claim is taken."""

    last_decision: int
    strictest_decision: int
    length: int
    end: str


def choose(logged: Sequence[eventlog.Event]) -> Course:
    """An approval never replaces a rejection that its reviewer had not seen.

    Raises `LookupError` where an event is missing.
    """
    records = {event.id: event.record | {"id": event.id} for event in logged}
    follows = _predecessors(logged)
    followed: set[str] = set()
    for earlier_ids in follows.values():
        followed.update(earlier_ids)
    ends = [event.id for event in logged if event.id not in followed]
    if not ends:
        raise LookupError("the run has no events")
    ancestries = [eventlog.ancestry(follows, [end]) for end in ends]
    known_to_all = set.intersection(*ancestries)
    courses = {end: _course_to(end, records, follows) for end in ends}
    chosen = max(ends, key=lambda end: _claim(courses[end], known_to_all))
    taken = {event["id"] for event in courses[chosen]}
    return Course(
        events=courses[chosen],
        set_aside=[record for record in records.values() if record["id"] not in taken],
        other_ends=[end for end in ends if end != chosen],
    )


def _predecessors(logged: Sequence[eventlog.Event]) -> dict[str, Sequence[str]]:
    """Early events go by their numbers, as two copies of their log may be joined in one file."""
    follows: dict[str, Sequence[str]] = {}
    last_numbered: dict[int, str] = {}
    for event in logged:
        if not event.is_early:
            follows[event.id] = event.follows
            continue
        number = event.record["seq"]
        if number:
            follows[event.id] = [last_numbered[number - 1]]
        else:
            follows[event.id] = []
        last_numbered[number] = event.id
    return follows


def _course_to(
    end: str, records: Mapping[str, Event], follows: Mapping[str, Sequence[str]]
) -> list[Event]:
    """An event continues the first of those that it follows, and sets the others aside."""
    course = [records[end]]
    for _ in range(records[end]["seq"]):
        later = course[-1]
        continued_id = follows[later["id"]][0]
        earlier = records[continued_id]
        if earlier["seq"] != later["seq"] - 1:
            raise LookupError("the run's events are out of step")
        course.append(earlier)
    return course[::-1]


def _claim(course: Sequence[Event], known_to_all: set[str]) -> _Claim:
    own = [event for event in course if event["id"] not in known_to_all]
    strictness = [_STRICTNESS[review["decision"]] for review in reviews_among(own)]
    return _Claim(
        last_decision=strictness[-1] if strictness else 0,
        strictest_decision=max(strictness, default=0),
        length=len(course),
        end=course[-1]["id"],
    )
