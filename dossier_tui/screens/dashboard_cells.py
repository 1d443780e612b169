"""What each of the dashboard's lines says, column by column."""

from collections.abc import Mapping
from functools import cache

from rich.text import Text

from dossier_core.model.dates import short_date
from dossier_core.model.fields import Fields
from dossier_core.model.listing import Row, Unreadable
from dossier_tui import wording
from dossier_tui.palette import Palette
from dossier_tui.screens.dashboard_lines import Heading, Line
from dossier_tui.screens.topic_list import TopicListPage
from dossier_tui.wording import plain


@cache
def _standing(
    status: str, importance: str, urgency: str, untriaged: bool, palette: Palette
) -> tuple[Text, Text]:
    """Most rows share these two cells with many others."""
    fields = Fields(name="", status=status, importance=importance, urgency=urgency)
    return wording.priority(fields, palette, untriaged), wording.status(status, palette)


class TopicCells:
    def __init__(self, page: TopicListPage) -> None:
        self._page = page
        self.any_waiting = False
        self.short_leads: Mapping[str, str] = {}

    def of(self, line: Line) -> list[Text] | Text:
        palette = self._page.palette
        if isinstance(line, Heading):
            return line.text(palette)
        if isinstance(line, Unreadable):
            return plain(
                f"✗ {line.folder} cannot be read; enter says why, h can restore it", palette.bad
            )
        fields = line.fields
        tone = "" if fields.live else palette.muted
        name = wording.topic_name(line, palette, tone)
        marks = self.marks(line)
        if marks:
            name = marks + name
        if (
            self._page.selection
        ):  # the columns leave no room for it, so that they stay where they are
            name = self._page.selection.mark(line, palette) + name
        priority, status = _standing(
            fields.status, fields.importance, fields.urgency, line.untriaged, palette
        )
        return [
            name,
            priority,
            status,
            plain(self.short_leads.get(fields.lead, fields.lead), tone),
            wording.due(fields, self._page.shell.board.today, palette),
            plain(self.next_action(line), palette.muted),
        ]

    def marks(self, row: Row) -> Text:
        """Each kind of mark has its own cell if any row bears it, so that the names line up."""
        board = self._page.shell.board
        marks = Text()
        if self.any_waiting:
            marks.append(self._waiting_mark(row), f"bold {self._page.palette.warn}")
        if board.changed:
            mark = wording.CHANGED_MARK if row.folder in board.changed else " "
            marks.append(mark, self._page.palette.accent)
        if board.shared:
            mark = wording.SHARED_MARK if row.id in board.shared else " "
            marks.append(mark, self._page.palette.accent)
        if marks:
            marks.append(" ")
        return marks

    def _waiting_mark(self, row: Row) -> str:
        if row.conflicts:
            return wording.CONFLICT_MARK
        if row.folder in self._page.shell.board.gates:
            return wording.GATE_MARK
        return " "

    def next_action(self, row: Row) -> str:
        board = self._page.shell.board
        if row.merged_into:
            names = (other.fields.name for other in board.rows if other.id == row.merged_into)
            survivor = next(names, row.merged_into)
            return f"Merged into {survivor}"
        parts = [row.fields.next_action]
        plan = board.plans.get(row.folder)
        if plan and plan.outcome == "valid" and plan.current == row.fields.next_action:
            parts = [plan.summary]  # which names the step
        elif plan:
            parts.insert(0, plan.summary)
        if row.id in board.snoozed and row.fields.live:
            parts.insert(0, f"Back {short_date(board.snoozed[row.id], board.today)}")
        return " · ".join(part for part in parts if part)
