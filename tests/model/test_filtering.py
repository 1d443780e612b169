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
