import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dossier_core.model import citations, sections
from dossier_core.model.errors import DossierError
from dossier_core.model.sections import SectionEdit

PIECES = [
    "## A",
    "## a",
    "## B ##",
    "# T",
    "### C",
    "```",
    "~~~",
    "- x",
    "  y",
    "text",
    "\n",
    "\n",
    "\r\n",
    " ",
    "é",
]
markdown = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join)


@given(markdown)
def test_sections_add_up_to_the_body_and_have_distinct_keys(body):
    found = sections.split(body)
    assert "".join(section.text for section in found) == body
    assert len({section.key for section in found}) == len(found)


@given(markdown)
@example("## A\n  ## A")
def test_an_append_can_be_found_in_its_section(body):
    try:
        appended = sections.apply(body, [SectionEdit("A", "- added")])
    except DossierError as error:
        assert "is indented" in error.message
        assert any(section.text.startswith("  ") for section in sections.split(body)[1:])
    else:
        assert "- added" in sections.find(appended, "a").content


@pytest.mark.parametrize("following", ["  ## Risks\n", "   # Risks\n", "  Risks\n  -----\n"])
def test_a_list_that_would_swallow_an_indented_heading_is_refused_with_that_cause(following):
    body = f"## Findings\n\n{following}Churn.\n"
    with pytest.raises(DossierError, match='The heading "Risks" is indented'):
        sections.apply(body, [SectionEdit("Findings", "- added")])
    with_prose = sections.apply(body, [SectionEdit("Findings", "Added.")])
    assert with_prose == f"## Findings\n\nAdded.\n\n{following}Churn.\n"


@given(
    st.lists(
        st.sampled_from(["[src:", "art_1", "#L", "4", "-L", "9" * 30, "]", "`", "\n", "@"]),
        max_size=20,
    )
)
def test_found_citations_read_back_as_themselves(pieces):
    found = citations.find_all("".join(pieces) + "\n\n[src:art_z#L4-L9]")
    assert found[-1] == ("art_z", 4, 9)
    assert [citations.parse(str(citation)) for citation in found] == found


def test_a_heading_in_fenced_code_is_not_a_section():
    body = "## A\n````md\n```\n## B\n```\n````\n## C\n```\n## D\n"
    assert [section.heading for section in sections.split(body)] == ["", "A", "C", "D"]


def test_appending_joins_a_list_replaces_a_placeholder_and_creates_in_order():
    body = "# T\n\n## Situation\nNone.\n\n## Findings\n- a\n\n## Next Steps\nWait"
    edits = [
        ("situation", "New."),
        ("## FINDINGS", "- b"),
        ("Decisions", "- d"),
        ("Next Steps", "Then go."),
    ]
    assert sections.apply(body, [SectionEdit(*edit) for edit in edits]) == (
        "# T\n\n## Situation\nNew.\n\n## Decisions\n- d\n\n"
        "## Findings\n- a\n- b\n\n## Next Steps\nWait\n\nThen go.\n"
    )


def test_entries_keep_their_continuation_lines_and_code():
    content = "- a\n  more\n- b\n\nText\nwrapped\n\n```\nx\n\n- y\n```\n"
    assert sections.entries(content) == [
        "- a\n  more",
        "- b",
        "Text\nwrapped",
        "```\nx\n\n- y\n```",
    ]
