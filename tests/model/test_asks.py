from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model.ask import STATES, AskRow
from dossier_core.model.ask_groups import grouped
from dossier_core.model.ask_line import new_line
from dossier_core.model.asks import asks_in, renamed, toggled, understand, with_state
from dossier_core.model.statements import new_statements
from dossier_core.model.text import lines, one_line
from tests.support import refused

TODAY = date(2026, 12, 25)  # a Friday
ME = "Sam Okafor"
PEOPLE = ["Maya Chen", "Priya Nair", "Priya Rao", "Will Marsh", ME]


def read(body):
    return asks_in(body, home="topic", near=TODAY)


@pytest.mark.parametrize(
    "line",
    [
        "- [ ] Send it (from: Maya; due: 2027-01-08)",
        "*   [ ]  Send  it   (Due:8 Jan 2027;FROM:Maya;)  \r\n",
        "\ufeff12) [ ] Send it (from: Maya, due: January 8th, 2027)",
        "- parent\n\t+ [/] Send it (from : Maya) (due: Jan 8)",
        "-\xa0[\xa0]\xa0Send\xa0it\xa0(from:\xa0Maya;\xa0due:\xa02027-01-08)",
        "> - [ ] Send it (from: Maya; effort: small; due: 2027/1/8",
        "- [ ] Send it (from: Maya) ⏳ 2027-01-02 📅 2027-01-08 ^block-1",
    ],
)
def test_an_untidy_line_reads_as_the_tidy_one(line):
    [ask] = read(line)
    [tidy] = read("- [ ] Send it (from: Maya; due: 2027-01-08)")
    assert ask._replace(line=0) == tidy
    assert (ask.text, ask.giver, ask.due) == ("Send it", "Maya", "2027-01-08")


@pytest.mark.parametrize(
    "body",
    [
        "- [ ] buy milk (due: 2027-01-08)",
        "- [ ] write to maya@example.com",
        "- [ ] upgrade @types/node",
        "- [ ] explain `(from: x)` in the docs",
        "- [ ] explain `(from: x)`",
        "- [x](from: Maya)",
        "```\n- [ ] Send it (from: Maya)\n```\n",
        "- item\n  ~~~md\r\n  - [ ] @Maya send it\r\n  ~~~\r\n",
    ],
)
def test_these_are_no_asks(body):
    assert read(body) == ()


def test_the_short_form_is_raised_and_keeps_obsidians_marks_last():
    body = "- [ ] @Maya review the deck 📅 2027-01-04\n"
    [ask] = read(body)
    assert (ask.text, ask.giver, ask.state) == ("review the deck", "@Maya", "raised")
    done = with_state(body, 0, "done", today=TODAY)
    assert done == "- [x] @Maya review the deck (closed: 2026-12-25) 📅 2027-01-04\n"
    assert with_state(done, 0, "open", today=TODAY) == body
    assert read("- [X] @Maya review ✅ 2026-12-20")[0].closed == "2026-12-20"


@pytest.mark.parametrize("day", ["friday", "+3d", "next week", "01/02/2027", "31 Feb 2027"])
def test_a_date_that_a_file_cannot_fix_is_named_and_not_guessed(day):
    [ask] = read(f"- [ ] Send it (from: Maya; due: {day})")
    assert ask.due == ""
    assert day in ask.unread[0]


def test_a_date_without_a_year_is_the_nearest():
    [ask] = read("- [ ] Send it (from: Maya; raised: 1 Dec; due: Jan 8; promised: 20 Dec)")
    assert (ask.raised, ask.due, ask.promised) == ("2026-12-01", "2027-01-08", "2026-12-20")


def test_any_checkbox_toggles_but_not_one_in_code():
    assert toggled("a\r\n1. [ ] milk\r\n", 1) == "a\r\n1. [x] milk\r\n"
    assert toggled("- [-] milk", 0) == "- [ ] milk"
    with refused("invalid_input"):
        toggled("```\n- [ ] milk\n```\n", 1)


PIECES = [
    "a",
    "é",
    "王",
    " ",
    "(",
    ")",
    ";",
    ",",
    ":",
    "\\",
    "`",
    "from:",
    "(to: ",
    "; due:",
    "[x]",
]
phrases = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda parts: "w" + "".join(parts))
phrases = phrases.map(one_line)
margins = st.sampled_from(["- ", "* ", "  + ", "\t- ", "3. ", "> - "])
changes = st.lists(st.sampled_from([*STATES, "open"]), max_size=5)


@given(phrases, phrases, phrases, margins, st.sampled_from(["\n", "\r\n"]), changes)
def test_any_words_and_names_survive_any_changes_of_state(text, giver, taker, margin, end, states):
    written = new_line(text, {"from": giver, "to": taker, "due": "2027-01-08"})
    line = margin + written.removeprefix("- ")
    body = end.join(["# T", line, line, "```", line, "```", ""])
    twin, first = read(body)
    assert twin.id != first.id
    assert (first.text, first.giver, first.taker) == (text, giver, taker)
    changed = body
    for state in states:
        changed = with_state(changed, 2, state, today=TODAY, promised="2027-01-09")
        untouched, ask = read(changed)
        assert untouched == twin
        assert ask[:4] == first[:4] and ask.due == "2027-01-08"
        assert ask.state == state or (state == "open" and not ask.closed)
        rows = lines(changed)
        assert rows[2].startswith(margin) and rows[2].endswith(f"){end}")
        assert rows[:2] + rows[3:] == lines(body)[:2] + lines(body)[3:]


@given(st.lists(st.sampled_from([*PIECES, "@M", "📅", "2027-01-08", "\n- [ ] ", "(from: M"])))
def test_whatever_is_read_as_an_ask_can_be_closed(pieces):
    body = "- [ ] " + "".join(pieces)
    for ask in read(body):
        closed = read(with_state(body, ask.line, "done", today=TODAY))
        assert [(each.id, each.state) for each in closed if each.line == ask.line] == [
            (ask.id, "done")
        ]


def test_renaming_changes_the_names_and_nothing_else():
    body = (
        "Maya Chen said so.\r\n"
        "- [ ] Tell Maya Chen (to: maya chen; from: Will)\r\n"
        "- [ ] @Maya review 📅 2027-01-04\r\n"
        "- [ ] @Maya Chen: sign\r\n"
        "- [ ] @Maya Rao call\r\n"
    )
    after = renamed(body, "Maya Chen", "Mia (Legal)")
    assert lines(after)[:4] == [
        "Maya Chen said so.\r\n",
        "- [ ] Tell Maya Chen (to: Mia (Legal); from: Will)\r\n",
        "- [ ] review (from: Mia (Legal); raised: yes) 📅 2027-01-04\r\n",
        "- [ ] sign (from: Mia (Legal); raised: yes)\r\n",
    ]
    assert [ask.id for ask in read(after)][:2] == [ask.id for ask in read(body)][:2]
    beside_a_namesake = lines(renamed(body, "Maya Chen", "Mia", others=["Maya Rao"]))
    assert beside_a_namesake[2::2] == lines(body)[2::2]
    assert lines(renamed(body, "Maya Chen", "Mia", mentions=["Maya Chen"]))[2] == lines(body)[2]
    assert lines(renamed(body, "Maya Chen", "Maya Li"))[2] == lines(body)[2]


@pytest.mark.parametrize(
    ("typed", "person", "meant"),
    [
        ("churn model from maya by tue", "", ("churn model", "Maya Chen", ME, "2026-12-29")),
        ("churn model by 8 jan from Maya Chen", "", ("churn model", "Maya Chen", ME, "2027-01-08")),
        ("@maya review the deck", "", ("review the deck", "Maya Chen", ME, "")),
        ("feedback to will, due by tomorrow", "", ("feedback", ME, "Will Marsh", "2026-12-26")),
        ("I owe maya a budget", "", ("a budget", ME, "Maya Chen", "")),
        ("maya owes me the synthesis", "", ("the synthesis", "Maya Chen", ME, "")),
        (
            "export from Looker by region",
            "Maya Chen",
            ("export from Looker by region", "Maya Chen", ME, ""),
        ),
        ("plan for mar, cut by 10", "Maya Chen", ("plan for mar, cut by 10", "Maya Chen", ME, "")),
        ("budget from me", "Maya Chen", ("budget", ME, "Maya Chen", "")),
        ("contract from Lena Voss by tue", "", ("contract", "Lena Voss", ME, "2026-12-29")),
        ("contract from Lena Voss", "Maya Chen", ("contract from Lena Voss", "Maya Chen", ME, "")),
    ],
)
def test_one_typed_line_is_understood(typed, person, meant):
    understood = understand(typed, me=ME, people=PEOPLE, today=TODAY, person=person)
    assert understood[:4] == meant
    assert not understood.problem


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("deck from priya", "Priya Nair or Priya Rao"),
        ("deck", "Say who"),
        ("from maya", "Say what"),
        ("deck from maya by 31/2", "not a day in the calendar"),
    ],
)
def test_a_line_that_is_not_enough_says_why(typed, said):
    understood = understand(typed, me=ME, people=PEOPLE, today=TODAY)
    assert understood.problem and said in understood.describe()


@pytest.mark.parametrize(
    ("facts", "group"),
    [
        ({"giver": ME, "taker": "Maya Chen", "state": "unraised"}, "owe"),
        ({"state": "unraised"}, "to_raise"),
        ({"raised": "2026-12-22"}, "to_chase"),
        ({"raised": "2026-12-23"}, "on_its_way"),
        ({"raised": "2026-12-23", "due": "2026-12-24"}, "to_chase"),
        ({"raised": "2026-12-25", "due": "2026-12-24"}, "on_its_way"),
        ({"state": "promised", "raised": "2026-11-01", "promised": "2026-12-25"}, "on_its_way"),
        ({"state": "promised", "promised": "2026-12-24"}, "to_chase"),
        ({"state": "done", "closed": "2026-12-18"}, "delivered"),
        ({"state": "done", "closed": "2026-12-17"}, None),
        ({"state": "dropped", "closed": "2026-12-20"}, None),
        ({"giver": "Will Marsh"}, None),
    ],
)
def test_each_ask_falls_in_one_group(facts, group):
    row = AskRow(id="a", text="t", giver="Maya Chen", taker=ME, state="raised")._replace(**facts)
    groups = grouped(
        [row], me=ME, person="maya chen", today=TODAY, since=date(2026, 12, 18), chase_days=3
    )
    assert next((name for name, rows in groups._asdict().items() if rows), None) == group


def test_asks_are_not_repeated_as_changes():
    before = "# T\n\n## Findings\n- One.\n"
    with_ask = before + "\n## Asks\n- [ ] Send it (from: Maya)\n"
    assert new_statements(before, with_ask) == []
    assert new_statements(with_ask, toggled(with_ask, 6)) == []
    [said] = new_statements(before, with_ask + "- [ ] buy milk\n")
    assert said.text.endswith("buy milk")
