"""Dates as people type them, and timestamps as the store keeps them."""

import re
from datetime import UTC, date, datetime, timedelta

from dossier_core.model.errors import invalid
from dossier_core.model.text import count

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_FORMS = "2027-01-12, today, tomorrow, a weekday, +3d, +2w, 12 Jan or Jan 12"
_PAST_FORMS = "2026-12-01, yesterday, a weekday, 3d, 2w, 1 Dec or Dec 1"


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def parse_stamp(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def parse_date(text: str, today: date | None = None, *, past: bool = False) -> date:
    """Read a date. Forms that depend on `today` look ahead, or back with `past`; without `today` they are refused."""
    typed = " ".join(text.lower().replace(",", " ").split())
    try:
        found = _absolute(typed) or (today and _relative(typed, today, -1 if past else 1))
    except (ValueError, OverflowError):
        raise invalid(f'"{text}" is not a day in the calendar.') from None
    if found:
        return found
    forms = "YYYY-MM-DD" if not today else _PAST_FORMS if past else _FORMS
    if re.fullmatch(r"\d{1,2}[/.-]\d{1,2}([/.-]\d{2,4})?", typed):
        raise invalid(f'"{text}" is ambiguous: day or month first? Use {forms}.')
    raise invalid(f'"{text}" is not a date. Use {forms}.')


def _absolute(typed: str) -> date | None:
    if found := re.fullmatch(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:[t ]\d\d?:\d\d.*)?", typed):
        return date(*map(int, found.groups()))
    if found := re.fullmatch(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})", typed):
        first, second, year = map(int, found.groups())
        if first == second or max(first, second) > 12:
            return date(year, min(first, second), max(first, second))
    if (found := re.fullmatch(r"(.+)[ -](\d{4})", typed)) and (day := _month_and_day(found[1])):
        return date(int(found[2]), *day)
    return None


def _relative(typed: str, today: date, direction: int) -> date | None:
    if (days := {"today": 0, "tomorrow": 1, "yesterday": -1}.get(typed)) is not None:
        return today + timedelta(days)
    if found := re.fullmatch(r"([+-]?)(\d+) ?([dw])", typed):
        sign = {"+": 1, "-": -1, "": direction}[found[1]]
        return today + timedelta(sign * int(found[2]) * (7 if found[3] == "w" else 1))
    if weekday := _position(typed, _WEEKDAYS):
        return today + timedelta(
            direction * ((direction * (weekday - today.isoweekday())) % 7 or 7)
        )
    if day := _month_and_day(typed):
        passed = day < (today.month, today.day) if direction > 0 else day > (today.month, today.day)
        return date(today.year + direction * passed, *day)
    return None


def _month_and_day(typed: str) -> tuple[int, int] | None:
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", typed).replace(".", " ").replace("-", " ").split()
    if len(words) != 2:
        return None
    number, word = sorted(words)
    month = _position(word, _MONTHS)
    return (month, int(number)) if month and number.isdecimal() else None


def _position(word: str, names: str) -> int | None:
    return next(
        (n for n, name in enumerate(names.split(), 1) if len(word) >= 3 and name.startswith(word)),
        None,
    )


def short_date(day: date, today: date) -> str:
    return f"{day:%m/%d}" if day.year == today.year else f"{day:%m/%d/%y}"


def ago(day: date, today: date) -> str:
    days = (today - day).days
    return "today" if days <= 0 else "yesterday" if days == 1 else f"{count(days, 'day')} ago"


def local_day(moment: datetime) -> date:
    return moment.astimezone().date()
