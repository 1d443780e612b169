"""The note to send after a meeting: what was decided, and who does what."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from dossier_core.model.brief_opening import BriefAsk, dates_of
from dossier_core.model.dates import in_full
from dossier_core.model.text import escaped, name_key
from dossier_core.model.wikilinks import unlinked

DECIDED = "Decided"
NOTED = "Note"
DONE = "Done"
DROPPED = "Dropped"
COVERED = "Covered"
_DATE_IN_FRONT = re.compile(r"^\[\d{4}-\d\d-\d\d\] *")


class Minute(NamedTuple):
    """One thing that was noted or closed in a meeting."""

    label: str  # one of the five above
    text: str
    topic_id: str = ""
    topic_name: str = ""


def credit_for(person: str) -> str:
    """How a decision ends that was added from this person's brief."""
    return f"(By: 1:1 with {person})"


def undated(text: str) -> str:
    return _DATE_IN_FRONT.sub("", text)


def minute_text(minute: Minute) -> str:
    if not minute.topic_name:
        return minute.text
    return f"{minute.text} · {escaped(minute.topic_name)}"


def to_markdown(
    minutes: Sequence[Minute], open_asks: Sequence[BriefAsk], *, me: str, person: str, day: date
) -> str:
    """Empty when there is nothing to send. Notes are the user's own, and stay out."""
    sections = {
        "Decided": _labelled(minutes, DECIDED, person),
        "Who does what": [
            _task(ask, day, present=(me, person))
            for ask in sorted(open_asks, key=_by_giver_and_date)
        ],
        "Done": _labelled(minutes, DONE, person),
        "Dropped": _labelled(minutes, DROPPED, person),
    }
    rows = []
    for heading, entries in sections.items():
        if entries:
            rows += ["", f"## {heading}", "", *(f"- {entry}" for entry in entries)]
    if not rows:
        return ""
    title = f"# Recap: {escaped(me)} and {escaped(person)}, {in_full(day)}"
    return unlinked("\n".join([title, *rows, ""]))


def _labelled(minutes: Sequence[Minute], label: str, person: str) -> list[str]:
    credit = f" {credit_for(person)}"
    return [minute_text(minute).replace(credit, "") for minute in minutes if minute.label == label]


def _by_giver_and_date(ask: BriefAsk) -> tuple[str, str]:
    return ask.giver, ask.promised or ask.due or "~"


def _task(ask: BriefAsk, day: date, *, present: Sequence[str]) -> str:
    parts = [f"**{escaped(ask.giver)}:** {ask.text}", *dates_of(ask._replace(raised=""), day)]
    if name_key(ask.taker) not in map(name_key, present):
        parts.append(f"for {escaped(ask.taker)}")
    if ask.topic_name:
        parts.append(escaped(ask.topic_name))
    return " · ".join(parts)
