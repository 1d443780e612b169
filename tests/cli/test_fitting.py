from rich.cells import cell_len

from dossier_tui.cli.fitting import Column, fitted

COLUMNS = (
    Column("SLUG", least=16),
    Column("STATUS"),
    Column("NAME", least=20, drop=2),
    Column("NEXT", least=12, drop=1),
)
LONG_SLUG = "a-slug-that-is-longer-than-its-column"
ROWS = [(LONG_SLUG, "blocked", "価格" * 20, "Call " * 20), ("b", "active", "Short", "Write")]


def test_no_line_passes_the_edge_and_a_slug_is_never_cut():
    for room in range(40, 200, 7):
        text = fitted(COLUMNS, ROWS, room)
        assert max(map(cell_len, text.split("\n"))) <= room
        assert LONG_SLUG in text and "Write" in text


def test_a_column_goes_only_where_there_is_no_room_for_it():
    assert "NAME" not in fitted(COLUMNS, ROWS, 60)
    assert "NAME" in fitted(COLUMNS, ROWS, 61)
    assert "…" not in fitted(COLUMNS, ROWS, 240)
