import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model.date_format import (
    FORMATS,
    change_text,
    day_text,
    use_format,
    with_stamps_respelled,
    with_year,
)
from dossier_core.model.dates import parse_date, typed_date
from dossier_core.store import config
from tests.support import Cli, create, refused, save

TODAY = date(2026, 12, 29)


@pytest.mark.parametrize(
    ("name", "this_year", "next_year"),
    [
        ("MM/DD", "03/04", "03/04/27"),
        ("DD/MM", "04/03", "04/03/27"),
        ("YYYY-MM-DD", "2026-03-04", "2027-03-04"),
    ],
)
def test_a_date_has_its_year_unless_that_is_this_one(name, this_year, next_year):
    use_format(name)
    assert day_text(date(2026, 3, 4), TODAY) == this_year
    assert day_text(date(2027, 3, 4), TODAY) == next_year


@given(st.sampled_from(FORMATS), st.dates())
def test_a_date_typed_as_it_is_shown_is_that_date(name, day):
    use_format(name)
    assert typed_date(with_year(day), TODAY) == day


def test_typed_numbers_follow_the_format_and_those_in_a_file_do_not():
    use_format("DD/MM")
    assert typed_date("03/04", TODAY) == date(2027, 4, 3)
    assert typed_date("03/04", TODAY, past=True) == date(2026, 4, 3)
    assert typed_date("12/30", TODAY) == date(2026, 12, 30)
    with refused("invalid_input", "not a day in the calendar"):
        typed_date("31/02", TODAY)
    with refused("invalid_input", "ambiguous"):
        typed_date("1.5", TODAY)
    with refused("invalid_input", "ambiguous"):
        parse_date("03/04/2027", TODAY)
    use_format("YYYY-MM-DD")
    with refused("invalid_input", "ambiguous"):
        typed_date("03/04", TODAY)


@pytest.mark.parametrize("typed", ["03/04", "3/4", "03/04/2027", "3.4.2027"])
def test_day_or_month_first_is_not_guessed_until_a_format_is_chosen(ctx, typed):
    create(ctx)
    with refused("invalid_input", "ambiguous"):
        save(ctx, fields={"due_date": typed})
    use_format("MM/DD")
    assert typed_date(typed, TODAY) == date(2027, 3, 4)


@pytest.mark.parametrize(("typed", "day"), [("03/24", 24), ("24/03", 24), ("03/04/27", 4)])
def test_a_date_that_is_clear_or_whole_needs_no_chosen_format(typed, day):
    assert typed_date(typed, TODAY) == date(2027, 3, day)


def test_only_the_dates_that_dossier_wrote_are_respelled():
    use_format("DD/MM", today=lambda: TODAY)
    own = "build 2026-12-01, [2026-12-01](url), [[2026-12-01]], [2026-13-45]"
    assert with_stamps_respelled(f"[2026-12-01] {own}") == f"[01/12] {own}"
    change = 'name "a"→"2026-12-01"; due_date ""→"2026-12-01"'
    assert change_text(change) == 'name "a"→"2026-12-01"; due_date ""→"01/12"'


def test_commands_follow_the_setting_while_files_and_json_stay_iso(ctx, home):
    run = Cli(home)
    config.update(ctx.store.config_path, {"date_format": "dd/mm"})
    create(ctx, lead="Maya")
    save(ctx, fields={"due_date": "2099-04-03"})
    run("ask", "add", "Deck", "--from", "Maya", "--topic", "pricing", "--due", "03/04/99")
    for command in ("ls", "show pricing", "ask ls", "history pricing", "brief --lead Maya"):
        text = run(*command.split()).stdout.partition("# Pricing\n")[0]
        assert "03/04/99" in text, command
        assert not re.search(r"\d{4}-\d\d-\d\d", text), command
    assert run.data("ask", "ls")[0]["due"] == "2099-04-03"
    assert "due: 2099-04-03" in (home / "pricing/dossier.md").read_text()


def test_an_unknown_format_is_refused_with_the_known_ones(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("date_format: swiss\n")
    with refused("invalid_input", "line 1: date_format must be one of MM/DD, DD/MM, YYYY-MM-DD"):
        config.read(path)
