"""The topics that the person has selected in a table, and where the cursor goes after an edit."""

from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Any

from rich.text import Text

from dossier_core.model.listing import Row
from dossier_core.model.references import FolderName
from dossier_tui.keys import hint_key, key
from dossier_tui.palette import Palette
from dossier_tui.widgets.table import Table
from dossier_tui.wording import dotted, plain

SELECTED_MARK = "✔"
SELECTION_KEYS = (
    key("space", "select", "select", "Select the topic, to change several at once"),
    key("shift+down,J", "extend(1)", "select down", "Extend the selection down"),
    key("shift+up,K", "extend(-1)", "select up", "Extend the selection up"),
    key("asterisk", "select_all", "select all", "Select every topic that is shown, or none"),
)


def _folders(lines: Sequence[object]) -> set[FolderName]:
    return {line.folder for line in lines if isinstance(line, Row)}


class Selection:
    """It only ever holds topics that are in the table, so nothing hidden is changed."""

    def __init__(self, table: Table[Any]) -> None:
        self._table = table
        self.folders: set[FolderName] = set()
        # A range runs from its anchor to the cursor, on top of what was selected before it.
        self._anchor = 0
        self._range_end: int | None = None
        self._before_range: set[FolderName] = set()

    def __bool__(self) -> bool:
        return bool(self.folders)

    @property
    def rows(self) -> list[Row]:
        """Each once, though the table may have it in several groups."""
        selected = (line for line in self._table.rows if line.folder in self.folders)
        return list({row.folder: row for row in selected}.values())

    def become(self, folders: Collection[FolderName]) -> None:
        self.folders = set(folders)
        self._range_end = None

    def drop_those_not_shown(self) -> None:
        if self.folders:
            self.folders &= _folders(self._table.rows)
            self._before_range &= self.folders

    def switch(self, index: int) -> None:
        """A heading stands for the topics under it."""
        lines = self._table.rows[index : index + 1]
        is_heading = self._table.is_heading
        if lines and is_heading and is_heading(lines[0]):
            below = self._table.rows[index + 1 :]
            lines = list(takewhile(lambda line: isinstance(line, Row), below))
        self._switch(_folders(lines))

    def switch_all(self) -> None:
        self._switch(_folders(self._table.rows))

    def _switch(self, folders: set[FolderName]) -> None:
        if folders <= self.folders:
            self.become(self.folders - folders)
        else:
            self.become(self.folders | folders)

    def extend_to(self, index: int) -> None:
        """Going back over a range shortens it."""
        table = self._table
        if self._range_end != table.cursor:
            self._anchor = table.cursor
            self._before_range = set(self.folders)
        table.move_to(index)
        self._range_end = table.cursor
        first, last = sorted((self._anchor, table.cursor))
        self.folders = self._before_range | _folders(table.rows[first : last + 1])

    def mark(self, row: Row, palette: Palette) -> Text:
        mark = SELECTED_MARK if row.folder in self.folders else " "
        return Text.assemble((mark, f"bold {palette.accent}"), " ")

    def summary(self, palette: Palette, otherwise: Text) -> Text:
        if not self.folders:
            return otherwise
        counted = plain(f"{SELECTED_MARK} {len(self.folders):,} selected", f"bold {palette.accent}")
        advice = plain(f"{hint_key('back', 'esc')} clears", palette.muted)
        return dotted([counted, advice], palette)


def place_after_edit(
    before: Sequence[object], cursor: int, after: Sequence[object], edited: Collection[FolderName]
) -> int | None:
    """The place of the row that came next, if the edit has moved the one under the cursor."""
    row = before[cursor]
    if not isinstance(row, Row) or row.folder not in edited:
        return None
    places: dict[FolderName, list[int]] = {}
    for index, line in enumerate(after):
        if isinstance(line, Row) and line.fields.live == row.fields.live:
            places.setdefault(line.folder, []).append(index)
    if cursor in places.get(row.folder, ()):
        return cursor

    def others(lines: Sequence[object]) -> list[FolderName]:
        return [
            each.folder for each in lines if isinstance(each, Row) and each.folder not in edited
        ]

    wanted = [*others(before[cursor + 1 :]), row.folder, *reversed(others(before[:cursor]))]
    for folder in wanted:
        if folder in places:
            return min(places[folder], key=lambda index: abs(index - cursor))
    return None
