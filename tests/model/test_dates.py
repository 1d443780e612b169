from datetime import date

import pytest

from dossier_core.model.dates import parse_date, short_date
from tests.support import refused

FRIDAY = date(2026, 12, 25)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *(
            (form, "2027-01-12")
            for form in ("2027-01-12", "2027/1/12", "12 Jan", "Jan 12", "january 12th, 2027")
        ),
        ("12-Jan-2027", "2027-01-12"),
        ("2027-01-12T09:00:00Z", "2027-01-12"),
        ("31.01.2027", "2027-01-31"),
        ("Today", "2026-12-25"),
        ("25 dec", "2026-12-25"),
        ("tomorrow", "2026-12-26"),
        ("mon", "2026-12-28"),
        ("Friday", "2027-01-01"),
        ("+3d", "2026-12-28"),
        ("+2w", "2027-01-08"),
    ],
)
def test_due_dates_read_as_meant(typed, meant):
    assert parse_date(typed, FRIDAY).isoformat() == meant


@pytest.mark.parametrize(
    ("typed", "meant"), [("mon", "2026-12-21"), ("2w", "2026-12-11"), ("30 Dec", "2025-12-30")]
)
def test_a_since_date_looks_back(typed, meant):
    assert parse_date(typed, FRIDAY, past=True).isoformat() == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("03/04", "ambiguous"),
        ("03/04/2027", "ambiguous"),
        ("30 Feb", "calendar"),
        ("+9999999999d", "calendar"),
        ("in 99999 years", "calendar"),
        ("soon", "not a date"),
        ("week", "not a date"),
        ("next", "not a date"),
        ("in some weeks", "not a date"),
        ("in 2 weeks ago", "not a date"),
    ],
)
def test_other_dates_are_refused_with_the_cause(typed, cause):
    with refused("invalid_input", cause):
        parse_date(typed, FRIDAY)


def test_the_year_is_shown_only_when_it_is_another():
    assert [short_date(day, FRIDAY) for day in (date(2026, 3, 4), date(2027, 3, 4))] == [
        "03/04",
        "03/04/27",
    ]


def test_a_bad_date_in_the_past_is_answered_with_forms_that_look_back():
    with refused("invalid_input", "yesterday, a weekday, 3d, 2w"):
        parse_date("a while back", FRIDAY, past=True)


@pytest.mark.parametrize(
    ("today", "typed", "meant"),
    [
        ("2026-12-21", "fri", "2026-12-25"),
        ("2026-12-21", "this friday", "2026-12-25"),
        ("2026-12-21", "Next Friday", "2027-01-01"),
        ("2026-12-21", "tues next week", "2026-12-29"),
        ("2026-12-26", "next friday", "2027-01-01"),
        ("2026-12-25", "this friday", "2026-12-25"),
        ("2026-12-21", "end of week", "2026-12-25"),
        ("2026-12-25", "EOW", "2026-12-25"),
        ("2026-12-26", "end of the week", "2027-01-01"),
        ("2026-12-21", "this week", "2026-12-25"),
        ("2026-12-23", "next week", "2026-12-28"),
        ("2026-12-23", "end of next week", "2027-01-01"),
        ("2028-02-03", "end of month", "2028-02-29"),
        ("2026-12-23", "next month", "2027-01-01"),
        ("2026-12-23", "end of next month", "2027-01-31"),
        ("2026-12-23", "end of feb", "2027-02-28"),
        ("2026-08-23", "end of quarter", "2026-09-30"),
        ("2026-08-23", "end of year", "2026-12-31"),
        ("2026-12-23", "in 2 weeks", "2027-01-06"),
        ("2026-12-23", "in three days", "2026-12-26"),
        ("2027-01-31", "in a month", "2027-02-28"),
    ],
)
def test_dates_in_words_look_ahead(today, typed, meant):
    assert parse_date(typed, date.fromisoformat(today)).isoformat() == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("last week", "2026-12-14"),
        ("this week", "2026-12-21"),
        ("last month", "2026-11-01"),
        ("start of the month", "2026-12-01"),
        ("end of month", "2026-11-30"),
        ("end of november", "2026-11-30"),
        ("last quarter", "2026-07-01"),
        ("last friday", "2026-12-18"),
        ("last tue", "2026-12-22"),
        ("2 weeks ago", "2026-12-11"),
        ("10 days", "2026-12-15"),
    ],
)
def test_dates_in_words_look_back(typed, meant):
    assert parse_date(typed, FRIDAY, past=True).isoformat() == meant
