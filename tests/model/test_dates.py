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
        ("soon", "not a date"),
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
        parse_date("last week", FRIDAY, past=True)
