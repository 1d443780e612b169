"""How a date is written for the user to read. Files and JSON have ISO dates, whatever is set.

Like the time zone, the format holds for the whole process: opening a store sets it.
"""

import re
from collections.abc import Callable
from datetime import date, datetime
from typing import NamedTuple

MONTH_FIRST = "MM/DD"
DAY_FIRST = "DD/MM"
ISO = "YYYY-MM-DD"
FORMATS = (MONTH_FIRST, DAY_FIRST, ISO)
NOT_CHOSEN = ""  # which is shown month first
CENTURY = 2000  # of a year in two digits
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_STAMP = rf"(?<=\[){_ISO_DAY}(?=\](?![(\[\]]))|(?<=Last polled: ){_ISO_DAY}"


class _InUse(NamedTuple):
    format: str
    today: Callable[[], date]


_in_use = _InUse(format=NOT_CHOSEN, today=date.today)


def use_format(name: str, *, today: Callable[[], date] = date.today) -> None:
    global _in_use
    _in_use = _InUse(format=name, today=today)


def format_in_use() -> str:
    return _in_use.format


def _without_year(day: date) -> str:
    if _in_use.format == DAY_FIRST:
        return f"{day:%d/%m}"
    return f"{day:%m/%d}"


def with_year(day: date) -> str:
    if _in_use.format == ISO:
        return day.isoformat()
    if CENTURY <= day.year < CENTURY + 100:
        return f"{_without_year(day)}/{day:%y}"
    return f"{_without_year(day)}/{day.year:04}"


def day_text(day: date, today: date | None = None) -> str:
    """With its year only if that is not this one."""
    today = today or _in_use.today()
    if day.year == today.year and _in_use.format != ISO:
        return _without_year(day)
    return with_year(day)


def weekday_text(day: date, today: date | None = None) -> str:
    return f"{day:%a} {day_text(day, today)}"


def moment_text(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{day_text(local.date())} {local:%H:%M}"


def stored_day_text(stored: str) -> str:
    """For an ISO date. Anything else, such as no date at all, stays as it is."""
    try:
        return day_text(date.fromisoformat(stored))
    except ValueError:
        return stored


def with_days_respelled(text: str) -> str:
    """For a sentence of Dossier's own that is stored, or given as JSON, with ISO dates."""
    return re.sub(_ISO_DAY, lambda day: stored_day_text(day[0]), text)


def with_stamps_respelled(text: str) -> str:
    """For a topic's text: only the date of a decision, a note or a monitor's last poll."""
    return re.sub(_STAMP, lambda day: stored_day_text(day[0]), text)


def change_text(change: str) -> str:
    """A line of a topic's history, in which a due date is stored as `due_date "old"→"new"`."""
    return re.sub(r'due_date "[\d-]*"→"[\d-]*"', lambda due: with_days_respelled(due[0]), change)


def day_width() -> int:
    """Of a column that may hold any date of this century."""
    return len(with_year(date(CENTURY, 1, 1)))
