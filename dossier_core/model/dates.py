"""Dates as people type them, and timestamps as the store keeps them."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from dossier_core.model.errors import invalid
from dossier_core.model.text import count

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SHORTEST_NAME = 3  # letters of a month or a weekday
_NAMED_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1}
_DAYS_IN = {"d": 1, "w": 7}
_AHEAD = 1
_BACK = -1
_FORMS = {
    _AHEAD: "2027-01-12, today, tomorrow, a weekday, +3d, +2w, 12 Jan or Jan 12",
    _BACK: "2026-12-01, yesterday, a weekday, 3d, 2w, 1 Dec or Dec 1",
}
_YEAR_FIRST = r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:[t ]\d\d?:\d\d.*)?"
_YEAR_LAST = r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})"
_DAY_AND_MONTH_AS_NUMBERS = r"\d{1,2}[/.-]\d{1,2}([/.-]\d{2,4})?"


class _DayOfYear(NamedTuple):
    month: int
    day: int

    def in_year(self, year: int) -> date:
        return date(year, self.month, self.day)


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def parse_stamp(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        if not moment.tzinfo:
            return moment.replace(tzinfo=UTC)
        return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def parse_date(text: str, today: date | None = None, *, past: bool = False) -> date:
    """Read a date.

    Forms that depend on `today` look ahead, or back with `past`. Without `today` they are refused.
    """
    typed = " ".join(text.lower().replace(",", " ").split())
    direction = _BACK if past else _AHEAD
    try:
        found = _absolute(typed)
        if not found and today:
            found = _relative(typed, today, direction)
    except (ValueError, OverflowError):
        raise invalid(f'"{text}" is not a day in the calendar.') from None
    if found:
        return found
    forms = _FORMS[direction] if today else "YYYY-MM-DD"
    if re.fullmatch(_DAY_AND_MONTH_AS_NUMBERS, typed):
        raise invalid(f'"{text}" is ambiguous: day or month first? Use {forms}.')
    raise invalid(f'"{text}" is not a date. Use {forms}.')


def _absolute(typed: str) -> date | None:
    year_first = re.fullmatch(_YEAR_FIRST, typed)
    if year_first:
        year, month, day = map(int, year_first.groups())
        return date(year, month, day)
    year_last = re.fullmatch(_YEAR_LAST, typed)
    if year_last:
        first, second, year = map(int, year_last.groups())
        month, day = sorted((first, second))
        if month == day or day > len(_MONTHS):
            return date(year, month, day)
    in_words = re.fullmatch(r"(?P<day>.+)[ -](?P<year>\d{4})", typed)
    if not in_words:
        return None
    day_of_year = _day_of_year(in_words["day"])
    if not day_of_year:
        return None
    return day_of_year.in_year(int(in_words["year"]))


def _relative(typed: str, today: date, direction: int) -> date | None:
    if typed in _NAMED_DAYS:
        return today + timedelta(days=_NAMED_DAYS[typed])
    offset = re.fullmatch(r"(?P<sign>[+-]?)(?P<number>\d+) ?(?P<unit>[dw])", typed)
    if offset:
        sign = {"+": _AHEAD, "-": _BACK, "": direction}[offset["sign"]]
        return today + timedelta(days=sign * int(offset["number"]) * _DAYS_IN[offset["unit"]])
    weekday = _number_of(typed, _WEEKDAYS)
    if weekday:
        return _nearest_weekday(weekday, today, direction)
    day_of_year = _day_of_year(typed)
    if day_of_year:
        return _nearest_day_of_year(day_of_year, today, direction)
    return None


def _nearest_weekday(weekday: int, today: date, direction: int) -> date:
    """Never today: "friday", said on a Friday, is a week away."""
    day = today + timedelta(days=direction)
    while day.isoweekday() != weekday:
        day += timedelta(days=direction)
    return day


def _nearest_day_of_year(wanted: _DayOfYear, today: date, direction: int) -> date:
    now = _DayOfYear(today.month, today.day)
    if direction == _AHEAD and wanted < now:
        return wanted.in_year(today.year + 1)
    if direction == _BACK and wanted > now:
        return wanted.in_year(today.year - 1)
    return wanted.in_year(today.year)


def _day_of_year(typed: str) -> _DayOfYear | None:
    without_ordinal = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", typed)
    words = without_ordinal.replace(".", " ").replace("-", " ").split()
    if len(words) != 2:
        return None
    number, name = sorted(words)  # digits sort before letters
    month = _number_of(name, _MONTHS)
    if not month or not number.isdecimal():
        return None
    return _DayOfYear(month=month, day=int(number))


def _number_of(word: str, names: Sequence[str]) -> int | None:
    """Counted from 1, of the name that begins with this word."""
    if len(word) < _SHORTEST_NAME:
        return None
    for number, name in enumerate(names, start=1):
        if name.startswith(word):
            return number
    return None


def short_date(day: date, today: date) -> str:
    if day.year == today.year:
        return f"{day:%m/%d}"
    return f"{day:%m/%d/%y}"


def ago(day: date, today: date) -> str:
    days = (today - day).days
    if days <= 0:
        return "today"
    if days == 1:
        return "yesterday"
    return f"{count(days, 'day')} ago"


def local_day(moment: datetime) -> date:
    return moment.astimezone().date()
