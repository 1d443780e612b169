"""The topics of one lead, or of everyone, in priority order."""

from bisect import bisect_left
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from rich.text import Text
from textual import events, getters, on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input

from dossier_core.model.fields import Fields
from dossier_core.model.filtering import RowFilter
from dossier_core.model.leads import Scope
from dossier_core.model.listing import Row, Unreadable
from dossier_core.model.text import count
from dossier_core.service.meeting import Renamed
from dossier_tui import wording
from dossier_tui.doings import Doing
from dossier_tui.keys import BRIEF_KEY, key
from dossier_tui.palette import Palette
from dossier_tui.screens.brief import BriefScreen
from dossier_tui.screens.dialogs import LineDialog
from dossier_tui.screens.filing import create_dialog
from dossier_tui.screens.history import HistoryScreen
from dossier_tui.screens.page import stylesheet
from dossier_tui.screens.preview import Preview
from dossier_tui.screens.recall import RecallScreen
from dossier_tui.screens.topic import Topic
from dossier_tui.screens.topic_page import TopicPage
from dossier_tui.widgets.bars import Bar
from dossier_tui.widgets.fields import LineField
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain


class Divider(NamedTuple):
    finished: int
    folder: str = ""


Line: TypeAlias = Row | Unreadable | Divider


@cache
def _standing(status: str, importance: str, urgency: str, palette: Palette) -> tuple[Text, Text]:
    """Most rows share these two cells with many others."""
    fields = Fields("", status, importance=importance, urgency=urgency)
    return wording.priority(fields, palette), wording.status(status, palette)


class DashboardScreen(TopicPage):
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
    ]
    typed = getters.query_one(Input)
    preview = getters.query_one(Preview)

    def __init__(self, scope: Scope) -> None:
        super().__init__()
        self.scope = scope
        self.table = Table[Line]((), self._cells, lambda line: line.folder)
        self._filter = RowFilter(())
        self._folded = self._any_waiting = False

    def content(self) -> ComposeResult:
        yield LineField(
            placeholder="Filter by name, status, lead, next action or question", compact=True
        )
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
        return Topic(row.folder, row.revision, row.fields) if isinstance(row, Row) else None

    async def load(self) -> None:
        self._take_board()

    def _take_board(self) -> None:
        self._filter = RowFilter(rows := self.scope.select(self.shell.board.rows))
        self._any_waiting = bool(self.shell.board.gates) or any(
            lead.conflicts for lead in self.shell.board.leads[:1]
        )
        year = str(self.shell.board.today.year)
        other_year = any(row.fields.due_date[:4] not in ("", year) for row in rows)
        longest_name = max((len(row.fields.name) for row in rows), default=0)
        self.table.columns = (
            Column("Topic", min(22, max(12, longest_name + 4)), 4, most=max(12, longest_name + 4)),
            Column("Priority", 10),
            Column("Status", 10),
            Column("Lead", 8, 2, drop=1, most=16)
            if self.scope.lead is None
            else Column("Lead", 16, drop=3),
            Column("Due", 9 if other_year else 6),
            Column("Next action", 11, 3, drop=2),
        )
        self._show_rows()

    def _show_rows(self, cursor: int | None = None) -> None:
        rows, words = self._filter.matching(self.typed.value), self.typed.value.strip()
        split = bisect_left(rows, True, key=lambda row: not row.fields.live)
        live, finished = rows[:split], rows[split:]
        # A file that cannot be read has no known lead, so it is shown to everyone.
        lines: list[Line] = [*live, *(() if words else self.shell.board.unreadable)]
        if finished:
            lines += [Divider(len(finished)), *(() if self._folded and not words else finished)]
        if cursor == 0 and finished and not live:
            cursor = 1
        empty = (
            "Nothing matches. Esc clears the filter."
            if words
            else "No topics here yet. Press c to create one."
        )
        self.table.show(lines, empty, cursor)
        summary = (
            f"{len(rows):,} of {count(len(self._filter.rows), 'topic')}"
            if words
            else f"{len(live):,} live"
        )
        self.set_title(self.scope.title, right=plain(summary, self.palette.muted))

    def _cells(self, line: Line) -> list[Text] | Text:
        palette = self.palette
        if isinstance(line, Divider):
            return plain(
                f"{'▸' if self._folded else '▾'} Resolved and archived ({line.finished})",
                palette.muted,
            )
        if isinstance(line, Unreadable):
            return plain(
                f"✗ {line.folder} cannot be read; enter says why, h can restore it", palette.bad
            )
        fields = line.fields
        tone = "" if fields.live else palette.muted
        return [
            marks + plain(fields.name, tone)
            if (marks := self._marks(line))
            else plain(fields.name, tone),
            *_standing(fields.status, fields.importance, fields.urgency, palette),
            plain(fields.lead, tone),
            wording.due(fields, self.shell.board.today, palette),
            plain(self._next_action(line), palette.muted),
        ]

    def _marks(self, row: Row) -> Text:
        """Each kind of mark has a cell of its own if any row bears it, so that the names line up."""
        board, palette = self.shell.board, self.palette
        if not self._any_waiting and not board.changed:
            return Text()
        waiting = (
            wording.CONFLICT_MARK
            if row.conflicts
            else row.folder in board.gates and wording.GATE_MARK
        )
        kinds = (
            (self._any_waiting, waiting, f"bold {palette.warn}"),
            (board.changed, row.folder in board.changed and wording.CHANGED_MARK, palette.accent),
        )
        marks = Text.assemble(*((mark or " ", style) for in_use, mark, style in kinds if in_use))
        return marks + Text(" ") if marks else marks

    def _next_action(self, row: Row) -> str:
        board, fields = self.shell.board, row.fields
        if survivor := row.merged_into:
            return f"Merged into {next((other.fields.name for other in board.rows if other.id == survivor), survivor)}"
        plan = board.plans.get(row.folder)
        return " · ".join(filter(None, (plan.summary if plan else "", fields.next_action)))

    @on(Table.Highlighted)
    @on(events.Resize)
    def _preview_soon(self) -> None:
        self.show_status()
        self.preview.follow(self.table.current.folder if self.table.current else "")
        action = self._next_action(row) if isinstance(row := self.table.current, Row) else ""
        self.query_one("#next", Bar).show(
            Text.assemble(("→ ", self.palette.accent), plain(action)) if action else Text()
        )

    def created(self, folder: str) -> None:
        self.typed.clear()
        self._take_board()
        self.point_at(folder)

    def point_at(self, folder: str) -> None:
        lines = enumerate(self.table.rows)
        self.table.move_to(
            next((n for n, line in lines if line.folder == folder), self.table.cursor)
        )

    @on(Table.Chosen)
    async def action_choose(self) -> None:
        if isinstance(line := self.table.current, Divider):
            self.action_fold()
        elif line:
            await self.open(RecallScreen(line.folder))

    async def action_history(self) -> None:
        line = self.table.current
        if isinstance(line, Unreadable):
            await self.open(HistoryScreen(line.folder, line.folder))
        else:
            await super().action_history()

    def action_fold(self) -> None:
        self._folded = not self._folded
        self._show_rows()

    def action_filter(self) -> None:
        self._filter.prepare()
        self.add_class("-filtering")
        self.set_focus(self.typed)

    @on(Input.Changed)
    def _filtered(self) -> None:
        with self.in_one_frame(self.table):
            self._show_rows(0 if self.typed.value else None)

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.set_focus(self.table)
        self.set_class(bool(self.typed.value), "-filtering")

    def on_key(self, event: events.Key) -> None:
        if self.typed.has_focus:
            self.table.steer(event)

    def action_back(self) -> None:
        if self.has_class("-filtering"):
            self.typed.clear()
            self._leave_filter()
        else:
            super().action_back()

    def _lead_in_view(self) -> Scope:
        """The list's own lead or, among everyone's topics, the lead of the one under the cursor."""
        topic = self.topic
        return Scope(topic.fields.lead) if self.scope.lead is None and topic else self.scope

    async def action_brief(self) -> None:
        await self.open(BriefScreen(self._lead_in_view()))

    async def action_rename_lead(self) -> None:
        if not (lead := self._lead_in_view().lead):
            self.shell.tell("There is no lead here to rename.")
            return

        app = self.shell  # this screen may be gone by the time of an undo

        async def follow(renamed: Renamed) -> None:
            await app.news.read_board()
            if self.scope.lead:
                self.scope = Scope(renamed.lead)
            if self.is_attached:
                self._take_board()
                self.keep_message()

        async def rename_back(renamed: Renamed) -> None:
            await follow((await app.service.undo_rename(lead, renamed)).data)

        async def rename(name: str) -> None:
            renamed, warnings, _ = await app.service.rename_lead(lead, name)
            for warning in warnings:
                app.tell(warning, "warning")
            await follow(renamed)
            what = f"Renamed {lead} in {count(len(renamed.slugs), 'topic')}"
            app.doings.add(Doing(what, way_back=partial(rename_back, renamed)))

        await self.open(LineDialog(f"Rename {lead} in every topic", lead, rename))

    def action_leads(self) -> None:
        super().action_back()

    async def action_create(self) -> None:
        await self.open(create_dialog(self.shell, self.scope.lead or ""))
