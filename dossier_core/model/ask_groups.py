"""Asks sorted by what there is to do about them."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from dossier_core.model.ask import DONE, UNRAISED, AskRow
from dossier_core.model.leads import lead_key


class Groups(NamedTuple):
    owe: list[AskRow]
    to_raise: list[AskRow]
    to_chase: list[AskRow]
    on_its_way: list[AskRow]
    delivered: list[AskRow]


def soonest_first(row: AskRow) -> tuple[bool, str]:
    """Open before closed, and those with no date last."""
    return not row.is_open, min(row.due or "~", row.promised or "~")


def involves(row: AskRow, person: str) -> bool:
    return lead_key(person) in (lead_key(row.giver), lead_key(row.taker))


def grouped(
    rows: Iterable[AskRow],
    *,
    me: str,
    person: str = "",
    today: date,
    since: date | None,
    chase_days: int,
) -> Groups:
    """The asks from or to `person`, or everyone's. `delivered` counts from the day `since`."""
    groups = Groups(owe=[], to_raise=[], to_chase=[], on_its_way=[], delivered=[])
    for row in sorted(rows, key=soonest_first):
        if person and not involves(row, person):
            continue
        if not row.is_open:
            if row.state == DONE and since and row.closed >= since.isoformat():
                groups.delivered.append(row)
        elif lead_key(row.giver) == lead_key(me):
            groups.owe.append(row)
        elif row.state == UNRAISED:
            groups.to_raise.append(row)
        elif needs_chasing(row, today=today, chase_days=chase_days):
            groups.to_chase.append(row)
        else:
            groups.on_its_way.append(row)
    return groups


def needs_chasing(row: AskRow, *, today: date, chase_days: int) -> bool:
    """Past the date that they gave or, with no answer, overdue or raised `chase_days` ago."""
    if row.promised:
        return row.promised < today.isoformat()
    if row.due and max(row.due, row.raised) < today.isoformat():
        return True
    waited_since = today - timedelta(days=chase_days)
    return bool(row.raised) and row.raised <= waited_since.isoformat()
