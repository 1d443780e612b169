import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.plans.state import Evidence, finish_step, parse
from tests.support import DATA

CASES = DATA / "plan-cases"


def readings_of_the_handoff_tool():
    """By file, as "outcome done total current"."""
    _header, *rows = (CASES / "expected.tsv").read_text().splitlines()
    readings = {}
    for row in rows:
        case, *columns = row.split("\t")
        readings[case] = " ".join(columns)
    return readings


THEIRS = readings_of_the_handoff_tool()
CORRECTED = {
    "no-current.md": "invalid 1 2 -",
    "fenced-comment.md": "valid 1 2 b",
    "fenced-step.md": "valid 1 3 b",
    "unknown-marker.md": "invalid 1 3 -",
    "plus.md": "valid 1 2 b",
    "numbered-paren.md": "valid 1 2 b",
    "h2-heading.md": "valid 1 3 b",
    "lowercase-heading.md": "valid 1 3 b",
}


@pytest.mark.parametrize("case", THEIRS)
def test_it_agrees_with_the_handoff_tool_except_where_that_is_wrong(case):
    plan = parse((CASES / case).read_bytes().decode())
    current = plan.current.title if plan.current else "-"
    found = f"{plan.outcome} {plan.done} {len(plan.steps)} {current}"
    assert found == CORRECTED.get(case, THEIRS[case])


def test_an_unknown_marker_names_its_line_and_a_link_or_comment_is_no_step():
    plan = parse(
        "## Execution Plan:\n- [x] a\n- [docs](u)\n<!--\n- [>] hidden\n-->\n"
        "## Phase 2\n- [WIP] b\n"
        "## Notes\n- [ ] c\n"
    )
    assert len(plan.steps) == 2
    assert plan.errors == ["line 8: [WIP] is not a marker; use [ ], [>] or [x]"]


def test_finishing_a_step_touches_only_two_markers_and_the_evidence():
    text = (
        "\ufeff# Execution Plan\r\n1) [X] a\r\n2) [>] b [ ] \r\n\t+ [ ] c\r\n\r\n"
        "# Evidence\r\n\r\n"
        "# Risks\r\n- Late"
    )
    evidence = Evidence(files=["x.py"], commands=["make"], result="ok\n# Execution Plan")
    after = finish_step(text, evidence)
    with_entry = (
        "# Evidence\r\n"
        "- Step: b [ ]\r\n"
        "  - Files: x.py\r\n"
        "  - Commands: make\r\n"
        "  - Result: ok # Execution Plan\r\n"
    )
    ticked = text.replace("[>] b", "[x] b").replace("[ ] c", "[>] c")
    assert after == ticked.replace("# Evidence\r\n", with_entry)
    assert parse(after).without_evidence == ["a"]
    assert parse(after).risks == ["Late"]


ROWS = [
    "- [ ] t",
    "  * [x] d",
    "3. [ ]",
    "```",
    "text",
    "",
    "## Phase",
    "# Evidence",
    "# Risks",
    "<!--",
    "-->",
]


@given(st.lists(st.sampled_from(ROWS), max_size=12), st.sampled_from(["\n", "\r\n", "\r"]))
def test_finishing_steps_one_by_one_completes_any_valid_plan(rows, newline):
    text = newline.join(["# Execution Plan", "- [>] first", *rows])
    plan = parse(text)
    for done in range(plan.done, len(plan.steps)):
        assert (parse(text).outcome, parse(text).done) == ("valid", done)
        text = finish_step(text, Evidence(result="ok"))
    assert parse(text).outcome == "complete"


@pytest.mark.parametrize("heading", ["## Notes", "### 📝 Legend:", "**Notes**", "Notes:"])
def test_a_bullet_that_explains_a_marker_is_no_step(heading):
    text = f"# Execution Plan\n- [>] a\n\n{heading}\n- [P] means parallel\n## Phase 2\n- [ ] b\n"
    assert (parse(text).outcome, len(parse(text).steps)) == ("valid", 2)
    assert parse(text + "- [P] c\n").outcome == "invalid"
    assert parse(text.replace(heading, "## Release notes")).outcome == "invalid"
