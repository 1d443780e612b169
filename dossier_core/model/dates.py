"""Dates as people type them, and timestamps as the store keeps them."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from dossier_core.model.date_format import (
    CENTURY,
    DAY_FIRST,
    ISO,
    NOT_CHOSEN,
    day_text,
    format_in_use,
    with_year,
)
from dossier_core.model.errors import invalid
from dossier_core.model.text import count

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SHORTEST_NAME = 3  # letters of a month or a weekday
_NAMED_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1}
_FRIDAY = 5
_STEPS = {"last": -1, "this": 0, "next": 1}
_DAYS_IN = {"d": 1, "day": 1, "w": 7, "week": 7, "fortnight": 14}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SHORTHANDS = {
    "eod": "today",
    "end of day": "today",
    "eow": "end of week",
    "eom": "end of month",
    "eoq": "end of quarter",
    "eoy": "end of year",
}
_AHEAD = 1
_BACK = -1
_FORMS = {
    _AHEAD: "2027-01-12, today, tomorrow, a weekday, +3d, +2w, 12 Jan, next friday or end of month",
    _BACK: "2026-12-01, yesterday, a weekday, 3d, 2w, 1 Dec or last week",
}
_YEAR_FIRST = r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:[t ]\d\d?:\d\d.*)?"
_YEAR_LAST = r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})"
_WITH_SLASHES = r"(\d{1,2})/(\d{1,2})(?:/(\d\d))?"
_DAY_AND_MONTH_AS_NUMBERS = r"\d{1,2}[/.-]\d{1,2}([/.-]\d{2,4})?"
_OFFSET = (
    r"(?P<before>in |[+-]|)(?P<number>\d+ ?|[a-z]+ )"
    r"(?P<unit>d|w|(?:day|week|fortnight|month|year)s?)(?P<ago> ago)?"
)
_PERIOD = (
    r"(?:(?P<edge>end|start|beginning) of )?(?:(?P<step>last|this|next) )?"
    r"(?P<unit>week|month|quarter|year)"
)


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


def typed_date(text: str, today: date, *, past: bool = False) -> date:
    """As `parse_date`, for what the user types: "03/04" is read as the screen would show it.

    Until a format is chosen, a date that reads both ways must be whole, as in "03/04/27".
    Never for a file or a colleague's words, whose writer may have another format.
    """
    typed = text.strip()
    numbers = re.fullmatch(_WITH_SLASHES, typed) or re.fullmatch(_YEAR_LAST, typed)
    if not numbers or format_in_use() == ISO:
        return parse_date(text, today, past=past)
    first, second, year = numbers.groups()
    wanted = _in_order(int(first), int(second))
    is_whole_as_shown = year is not None and len(year) == 2
    reads_both_ways = wanted.day != wanted.month and 1 <= wanted.day <= len(_MONTHS)
    if format_in_use() == NOT_CHOSEN and reads_both_ways and not is_whole_as_shown:
        raise invalid(
            f'"{text}" is ambiguous: day or month first? Name the month, or set date_format.'
        )
    try:
        if not year:
            return _nearest_day_of_year(wanted, today, _BACK if past else _AHEAD)
        if len(year) == 2:
            return wanted.in_year(CENTURY + int(year))
        return wanted.in_year(int(year))
    except ValueError:
        raise invalid(f'"{text}" is not a day in the calendar.') from None


def _in_order(first: int, second: int) -> _DayOfYear:
    """That of the format in use, unless only the other gives a month."""
    month, day = first, second
    if format_in_use() == DAY_FIRST:
        month, day = second, first
    if month > len(_MONTHS):
        month, day = day, month
    return _DayOfYear(month=month, day=day)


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
    typed = " ".join(word for word in typed.split() if word != "the")
    typed = _SHORTHANDS.get(typed, typed)
    if typed in _NAMED_DAYS:
        return today + timedelta(days=_NAMED_DAYS[typed])
    for read in (_offset, _period, _weekday, _end_of_named_month):
        found = read(typed, today, direction)
        if found:
            return found
    day_of_year = _day_of_year(typed)
    if day_of_year:
        return _nearest_day_of_year(day_of_year, today, direction)
    return None


def _offset(typed: str, today: date, direction: int) -> date | None:
    """Such as "+3d", "in 2 weeks" and "a month ago"."""
    offset = re.fullmatch(_OFFSET, typed)
    if not offset or (offset["before"] and offset["ago"]):
        return None
    number = _amount(offset["number"].strip())
    if number is None:
        return None
    if offset["ago"] or offset["before"] == "-":
        direction = _BACK
    elif offset["before"]:
        direction = _AHEAD
    unit = offset["unit"].removesuffix("s")
    if unit in _DAYS_IN:
        return today + timedelta(days=direction * number * _DAYS_IN[unit])
    months = direction * number * _MONTHS_IN[unit]
    last = _first_of_month(today, months + 1) - timedelta(days=1)
    return last.replace(day=min(today.day, last.day))


def _amount(word: str) -> int | None:
    if word.isdecimal():
        return int(word)
    if word == "a":
        return 1
    if word in _NUMBER_WORDS:
        return _NUMBER_WORDS.index(word) + 1
    return None


def _period(typed: str, today: date, direction: int) -> date | None:
    """Such as "last week" and "end of month".

    A period stands for its first day, except that what is due "this week" is due by its end.
    """
    period = re.fullmatch(_PERIOD, typed)
    if not period or not (period["edge"] or period["step"]):
        return None
    unit = period["unit"]
    step = _STEPS[period["step"] or "this"]
    is_due_within = not period["edge"] and not step and direction == _AHEAD
    wants_end = period["edge"] == "end" or is_due_within
    first, last = _bounds(unit, today, step)
    if not wants_end:
        return first
    if not period["step"] and direction == _BACK and last > today:
        return _bounds(unit, today, _BACK)[1]
    if not step and direction == _AHEAD and last < today:  # said at the weekend
        return _bounds(unit, today, _AHEAD)[1]
    return last


def _bounds(unit: str, today: date, step: int) -> tuple[date, date]:
    """The first and last day of the period `step` away from today's. A week is Monday to Friday."""
    if unit == "week":
        return _in_week(1, today, step), _in_week(_FRIDAY, today, step)
    length = _MONTHS_IN[unit]
    months = step * length - (today.month - 1) % length
    following = _first_of_month(today, months + length)
    return _first_of_month(today, months), following - timedelta(days=1)


def _first_of_month(today: date, months_on: int) -> date:
    years, month = divmod(today.month - 1 + months_on, len(_MONTHS))
    return date(today.year + years, month + 1, 1)


def _in_week(weekday: int, today: date, weeks_on: int) -> date:
    return today + timedelta(weeks=weeks_on, days=weekday - today.isoweekday())


def _end_of_named_month(typed: str, today: date, direction: int) -> date | None:
    if not typed.startswith("end of "):
        return None
    month = _number_of(typed.removeprefix("end of "), _MONTHS)
    if not month:
        return None
    months_on = (month - today.month) % len(_MONTHS)
    if direction == _BACK:
        months_on -= len(_MONTHS)
    return _first_of_month(today, months_on + 1) - timedelta(days=1)


def _weekday(typed: str, today: date, direction: int) -> date | None:
    """Such as "tue", "last friday" and "friday next week". "Next friday" is next week's."""
    said = re.fullmatch(r"(?:(last|this|next) )?([a-z]+)\.?(?: (last|this|next) week)?", typed)
    if not said:
        return None
    which, name, week = said.groups()
    weekday = _number_of(name, _WEEKDAYS)
    if not weekday or (which and week):
        return None
    if week or which == "next":
        return _in_week(weekday, today, _STEPS[week or which])
    if which == "last":
        return _nearest_weekday(weekday, today, _BACK)
    if which == "this" and weekday == today.isoweekday():
        return today
    return _nearest_weekday(weekday, today, direction)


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
    return day_text(day, today)


def in_full(day: date) -> str:
    """How a typed date is shown back: the weekday is what gives a misreading away."""
    return f"{day:%a} {with_year(day)}"


def ago(day: date, today: date) -> str:
    days = (today - day).days
    if days <= 0:
        return "today"
    if days == 1:
        return "yesterday"
    return f"{count(days, 'day')} ago"


def local_day(moment: datetime) -> date:
    return moment.astimezone().date()
