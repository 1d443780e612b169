"""What needs the user today, and its words."""

from collections.abc import Sequence
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

from dossier_core.model.date_format import weekday_text
from dossier_core.model.dates import short_date
from dossier_core.model.fields import Fields
from dossier_core.model.text import count, one_line
from dossier_core.model.wikilinks import unlinked

_WEEK = 7


class Kind(StrEnum):
    ASK = "ask"
    TOPIC = "topic"
    CONFLICT = "conflict"
    REVIEW = "review"
    CHANGE = "change"
    INBOX = "inbox"


class Matter(NamedTuple):
    """One line of the day."""

    kind: Kind
    id: str  # of the ask, dossier, conflict, run or inbox item
    text: str
    detail: str = ""
    topic: str = ""  # its folder
    page: str = ""  # the person on whose page an ask is
    state: str = ""  # of an ask
    private: bool = False


class Section(NamedTuple):
    title: str
    label: str  # where room is short
    matters: Sequence[Matter]


class Today(NamedTuple):
    day: date
    as_of: datetime
    since: datetime  # the last look
    owed: Sequence[Matter] = ()
    overdue: Sequence[Matter] = ()  # or blocked, or due today
    waiting: Sequence[Matter] = ()
    changed: Sequence[Matter] = ()
    inbox: Sequence[Matter] = ()

    @property
    def sections(self) -> list[Section]:
        """Those with something in them."""
        every = (
            Section("You owe", "You owe", self.owed),
            Section("Overdue or blocked", "Held up", self.overdue),
            Section("Waiting for you", "For you", self.waiting),
            Section("Changed by agents", "By agents", self.changed),
            Section("Inbox", "Inbox", self.inbox),
        )
        return [section for section in every if section.matters]

    def without_private(self) -> "Today":
        return self._replace(
            owed=_public(self.owed),
            overdue=_public(self.overdue),
            waiting=_public(self.waiting),
            changed=_public(self.changed),
            inbox=_public(self.inbox),
        )


def _public(matters: Sequence[Matter]) -> list[Matter]:
    return [matter for matter in matters if not matter.private]


def when(word: str, iso_day: str, today: date) -> str:
    """Such as "due today", "due Tue 12/29" and "was promised 12/20"."""
    if not iso_day:
        return ""
    day = date.fromisoformat(iso_day)
    days_left = (day - today).days
    if days_left < 0:
        return f"was {word} {short_date(day, today)}"
    if not days_left:
        return f"{word} today"
    if days_left < _WEEK:
        return f"{word} {weekday_text(day, today)}"
    return f"{word} {short_date(day, today)}"


def trouble(fields: Fields, today: date) -> str:
    """Why a live topic cannot wait, or nothing."""
    reasons = []
    if fields.due and fields.due < today:
        reasons.append(f"overdue by {count((today - fields.due).days, 'day')}")
    elif fields.due == today:
        reasons.append("due today")
    if fields.status == "blocked":
        reasons.append("blocked")
    return ", ".join(reasons)


def bare(text: str) -> str:
    """On one line, without citations."""
    if "[" in text:
        text = unlinked(text)
    return one_line(text)


def joined(*parts: str) -> str:
    return " · ".join(part for part in parts if part)


def shares(lengths: Sequence[int], room: int) -> list[int]:
    """How many lines each list gets: equal parts, and what a short one leaves goes to the rest."""
    given = [0] * len(lengths)
    shortest_first = sorted(range(len(lengths)), key=lambda index: lengths[index])
    for served, index in enumerate(shortest_first):
        given[index] = min(lengths[index], max(0, room) // (len(lengths) - served))
        room -= given[index]
    return given
