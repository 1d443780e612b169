import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model.fields import Fields
from dossier_core.model.filtering import RowFilter
from dossier_core.model.listing import Row

NAMES = ("Zoë's budget", "Zone map", "Budget zoo", "Other")


def row_named(name):
    return Row(
        folder=name,
        id="",
        stored_slug="",
        fields=Fields(name),
        touched=0,
        revision="",
        digest=0,
        conflicts=(),
        notes=(),
        holds=(),
    )


ROWS = [row_named(name) for name in NAMES]


def test_every_word_has_to_be_there_in_any_case_and_accent():
    assert [row.folder for row in RowFilter(ROWS).matching("BUD zoe")] == ["Zoë's budget"]


@given(st.lists(st.text("zoëbud ", max_size=5), max_size=8))
def test_what_was_typed_before_never_changes_the_answer(queries):
    typing = RowFilter(ROWS)
    for query in queries:
        assert typing.matching(query) == RowFilter(ROWS).matching(query)


TAGGED = [
    ROWS[0]._replace(tags=("a", "b"), fields=Fields("One", lead="Maya Chen", status="blocked")),
    ROWS[1]._replace(tags=("a", "side projects"), fields=Fields("Two", lead="Sam O'Neil")),
    ROWS[2]._replace(tags=("side",), fields=Fields("blocked", next_action="1,000 projects")),
]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("LEAD: maya", ["One"]),
        ("lead:@maya", ["One"]),
        ("lead:'Maya Chen' #A", ["One"]),
        ("lead:o'neil", ["Two"]),
        ("lead:'Sam O'Neil'", ["Two"]),
        ("tags: a, b", ["One"]),
        ("tags: a, b, lead:maya", ["One"]),
        ("#a, #b", ["One"]),
        ("#a,b", ["One"]),
        ("#a,lead:sam", ["Two"]),
        ("blocked,", ["One"]),
        ("'blocked'", ["One", "blocked"]),
        ("#Side Projects two", ["Two"]),
        ("#side-projects", ["Two"]),
        ('#side "projects"', ["blocked"]),
        ("1,000", ["blocked"]),
    ],
)
def test_a_filter_is_understood_as_people_type_it(typed, expected):
    assert [row.fields.name for row in RowFilter(TAGGED).matching(typed)] == expected


@given(st.lists(st.sampled_from([*"#,:'\" ab", "tags:", "lead:", "side"]), max_size=9).map("".join))
def test_any_filter_gives_rows_or_a_reason(typed):
    for typing in (True, False):
        rows, fault = RowFilter(TAGGED).filtered(typed, typing=typing)
        assert all(row in TAGGED for row in rows)
        assert fault is None or fault.code == "invalid_input"
