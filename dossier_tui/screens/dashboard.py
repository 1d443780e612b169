"""The topics of one lead, or of everyone, in priority order."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text
from textual import events, getters, on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input

from dossier_core.model.arranging import View, sections
from dossier_core.model.filtering import RowFilter
from dossier_core.model.leads import Scope
from dossier_core.model.listing import Row, Unreadable
from dossier_core.model.text import count
from dossier_tui.keys import BRIEF_KEY, hint_key, key
from dossier_tui.screens import arranging, registry
from dossier_tui.screens.arranging import Arrangement
from dossier_tui.screens.dashboard_cells import TopicCells
from dossier_tui.screens.dashboard_lines import (
    FINISHED,
    SNOOZED,
    FilterHint,
    Heading,
    Line,
    SectionName,
    first_topic,
    identity,
    lines_of,
    tally,
)
from dossier_tui.screens.filing import create_dialog
from dossier_tui.screens.history import HistoryScreen
from dossier_tui.screens.page import WIDE, stylesheet
from dossier_tui.screens.preview import Preview
from dossier_tui.screens.recall import RecallScreen
from dossier_tui.screens.renaming_lead import rename_dialog
from dossier_tui.screens.selection import SELECTION_KEYS
from dossier_tui.screens.topic import Topic
from dossier_tui.screens.topic_columns import Needs, dashboard_widths, measure
from dossier_tui.screens.topic_list import TopicListPage
from dossier_tui.status import waiting_for_person
from dossier_tui.widgets.bars import Bar
from dossier_tui.widgets.fields import LineField
from dossier_tui.widgets.table import Table
from dossier_tui.wording import plain


class Divider(NamedTuple):
    """A released name. The dashboard's own lines use `Heading`."""

    finished: int
    folder: str = ""


class DashboardScreen(TopicListPage):
    DEFAULT_CSS = stylesheet("dashboard")
    AUTO_FOCUS = "Table"
    BINDINGS = [
        key("enter", "choose", "open", "Open the topic", priority=False),
        BRIEF_KEY,
        key("slash", "filter", "filter", "Filter the list", show=True),
        key("c,ctrl+n", "create", "new", "Create a topic", show=True),
        key("f", "leads", "leads", "Return to the leads"),
        key("L", "rename_lead", "rename lead", "Rename this lead in every topic"),
        key("full_stop", "fold", "finished", "Show or hide resolved and archived topics"),
        key("O", "sort", "sort", "Sort by a column"),
        key("G", "group", "group", "Group by lead, status or tag"),
        *SELECTION_KEYS,
    ]
    typed = getters.query_one(Input)
    preview = getters.query_one(Preview)

    def __init__(self, scope: Scope) -> None:
        table = Table[Line]((), lambda line: self._cells.of(line), identity)
        super().__init__(table)
        self.scope = scope
        self.table = table
        self._filter = RowFilter(())
        self._folded_in_list = {SNOOZED}
        self._folded_in_filter: set[SectionName] = set()
        self._was_selecting = False
        self._needs: Needs | None = None
        self._cells = TopicCells(self)
        self.table.is_heading = lambda line: isinstance(line, Heading)
        self.table.is_minor = lambda line: isinstance(line, Row) and not line.fields.live

    def content(self) -> ComposeResult:
        yield LineField(
            placeholder="Filter by name, status, lead, next action or question", compact=True
        )
        yield FilterHint()
        with Horizontal():
            yield self.table
            yield Preview(self)
        yield Bar(id="next")

    def on_mount(self) -> None:
        self.set_focus(self.table)
        self._take_board()

    @property
    def topic(self) -> Topic | None:
        row = self.table.current
        if not isinstance(row, Row):
            return None
        return Topic(folder=row.folder, revision=row.revision, fields=row.fields)

    @property
    def person_in_view(self) -> str:
        return self._lead_in_view().lead or ""

    async def load(self) -> None:
        self._take_board()

    def _take_board(self) -> None:
        board = self.shell.board
        rows = self.scope.select(board.rows)
        self._filter = RowFilter(self._view.sort.applied(rows), board.known)
        self._cells.any_waiting = waiting_for_person(board) > 0
        self._measure(rows)
        self._show_rows()

    def _measure(self, rows: Sequence[Row]) -> None:
        marks = 0
        if rows:
            marks = self._cells.marks(rows[0]).cell_len
        today = self.shell.board.today
        with_leads = self.scope.lead is None and self._view.group != "lead"
        self._needs = measure(rows, today, marks=marks, with_leads=with_leads)
        self._fit_columns()

    @on(events.Resize)
    def _fit_columns(self) -> None:
        if not self._needs:
            return
        size = self.app.size
        widths = dashboard_widths(self._needs, size, with_preview=size.width >= WIDE)
        self.table.columns = arranging.with_arrow(widths.columns, self._view.sort)
        self._cells.short_leads = widths.short_leads
        self.preview.place(widths.preview)

    def _show_rows(self, *, from_top: bool = False) -> None:
        board = self.shell.board
        filtering = bool(self.typed.value.strip())
        rows, fault = self._filter.filtered(self.typed.value, typing=True)
        found = sections(rows, self._view, board.snoozed)
        if filtering:
            lines = lines_of(found, unreadable=(), folded=self._folded)
            empty = "Nothing matches. Esc clears the filter."
            summary = f"{len(rows):,} of {count(len(self._filter.rows), 'topic')}"
        else:
            # A file that cannot be read has no known lead, so it is shown to everyone.
            lines = lines_of(found, unreadable=board.unreadable, folded=self._folded)
            empty = f"No topics here yet. Press {hint_key('create', 'c')} to create one."
            summary = tally(rows, found)
        cursor = None
        if from_top or not self.table.rows:
            cursor = first_topic(lines)
        self.table.show(lines, empty, cursor)
        self.query_one(FilterHint).explain(fault, self.palette)
        self.selection.drop_those_not_shown()
        right = self.selection.summary(self.palette, otherwise=plain(summary, self.palette.muted))
        self.set_title(self.scope.title, right=right)
        if bool(self.selection) != self._was_selecting:
            self._was_selecting = bool(self.selection)
            self.show_keys()

    def show_selection(self) -> None:
        self._show_rows()

    @property
    def _view(self) -> View:
        return self.shell.kept(Arrangement).view(self.shell)

    @property
    def _folded(self) -> set[SectionName]:
        """What a filter finds is shown, whatever was folded before."""
        if self.typed.value.strip():
            return self._folded_in_filter
        return self._folded_in_list

    @on(Table.Highlighted)
    @on(Table.Resized)
    def _preview_soon(self) -> None:
        self.show_status()
        line = self.table.current
        self.preview.follow(line.folder if line else "")
        self.query_one("#next", Bar).show(self._whole_next_action(line))

    def _whole_next_action(self, line: Line | None) -> Text:
        if not isinstance(line, Row):
            return Text()
        action = self._cells.next_action(line)
        if not action or self.table.shows_current_whole():
            return Text()
        return Text.assemble(("→ ", self.palette.accent), plain(action))

    def created(self, folder: str) -> None:
        self.typed.clear()
        self._take_board()
        self.point_at(folder)

    def point_at(self, folder: str) -> None:
        places = (index for index, line in enumerate(self.table.rows) if line.folder == folder)
        self.table.move_to(next(places, self.table.cursor))

    @on(Table.Chosen)
    async def action_choose(self) -> None:
        line = self.table.current
        if isinstance(line, Heading):
            self._fold(line.name)
        elif line:
            await self.open(RecallScreen(line.folder))

    async def action_history(self) -> None:
        line = self.table.current
        if isinstance(line, Unreadable):
            await self.open(HistoryScreen(line.folder, line.folder))
        else:
            await super().action_history()

    def action_fold(self) -> None:
        self._fold(FINISHED)

    def _fold(self, name: SectionName) -> None:
        self._folded.symmetric_difference_update({name})
        self._show_rows()

    async def action_sort(self) -> None:
        await self.open(arranging.sort_dialog(self.shell, self._view.sort, self._sort_by))

    @on(Table.HeaderClicked)
    async def _header_clicked(self, event: Table.HeaderClicked) -> None:
        column = arranging.sort_of_column(event.title)
        if column:
            await self._sort_by(column)

    async def _sort_by(self, column: str) -> None:
        self._arrange(self._view._replace(sort=self._view.sort.after_choosing(column)))

    async def action_group(self) -> None:
        async def group_by(group: str) -> None:
            self._arrange(self._view._replace(group=group))

        await self.open(arranging.group_dialog(self._view.group, group_by))

    def _arrange(self, view: View) -> None:
        self.shell.kept(Arrangement).choose(self.shell, view)
        self._take_board()
        self.table.move_to(first_topic(self.table.rows))

    def action_filter(self) -> None:
        self._filter.prepare()
        self.add_class("-filtering")
        self.set_focus(self.typed)

    @on(events.DescendantFocus)
    def _hint_while_typing(self) -> None:
        self.set_class(self.focused is self.typed, "-typing")

    @on(Input.Changed)
    def _filtered(self) -> None:
        with self.in_one_frame(self.table):
            self._folded_in_filter.clear()
            self._show_rows(from_top=bool(self.typed.value))

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.set_focus(self.table)
        self.set_class(bool(self.typed.value), "-filtering")

    def on_key(self, event: events.Key) -> None:
        if self.typed.has_focus:
            self.table.steer(event)

    def action_back(self) -> None:
        if self.selection and not self.typed.has_focus:
            self.select_none()
        elif self.has_class("-filtering"):
            self.typed.clear()
            self._leave_filter()
        else:
            super().action_back()

    def _lead_in_view(self) -> Scope:
        """The list's own lead or, among everyone's topics, the lead of the one under the cursor."""
        if self.scope.lead is None and self.topic:
            return Scope(self.topic.fields.lead)
        return self.scope

    async def action_brief(self) -> None:
        await self.open(registry.BRIEF(self._lead_in_view()))

    async def action_rename_lead(self) -> None:
        lead = self._lead_in_view().lead
        if not lead:
            self.shell.tell("There is no lead here to rename.")
            return
        await self.open(rename_dialog(self.shell, lead, self._follow_rename))

    def _follow_rename(self, lead: str) -> None:
        if self.scope.lead:
            self.scope = Scope(lead)
        if self.is_attached:  # it may be gone by the time of an undo
            self._take_board()
            self.keep_message()

    def action_leads(self) -> None:
        super().action_back()

    async def action_create(self) -> None:
        await self.open(create_dialog(self.shell, self.scope.lead or ""))
