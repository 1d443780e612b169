"""The landing screen: pick whose topics to look at."""

import asyncio
import time
from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events, getters, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Static

from dossier_core.model.dates import ago
from dossier_core.model.leads import LeadSummary, lead_key, narrowed
from dossier_core.model.listing import Row
from dossier_core.model.text import count
from dossier_core.model.today import Today
from dossier_tui import wording
from dossier_tui.keys import BRIEF_KEY, key
from dossier_tui.screens import registry
from dossier_tui.screens.day_summary import DaySummary, read_day
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.screens.topic_columns import ACTION_COLUMN, Needs, measure, name_column
from dossier_tui.widgets.fields import LineField
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import CHANGED_MARK, CONFLICT_MARK, dotted, plain

_WIDEST_LEAD = 32
_MARK_CELLS = 2
_LINES_AROUND_LEADS = 2  # the header, and a gap below
_REST = 4  # times as long as reading the day took, while changes keep coming
_NO_SUCH_LEAD = "No lead has that name. @ adds a person, and Esc clears what you typed."
_FIRST_RUN = (
    ("ctrl+n", "create your first topic here"),
    ("@", "add someone you meet with"),
    ("dossier init", "connect Claude Code; then say “make this a dossier”"),
    ("dossier import FILE…", "turn Markdown notes into topics"),
    ("dossier demo", "look around a sample store first"),
)


def _lead_columns(leads: Sequence[LeadSummary]) -> tuple[Column, ...]:
    longest = max((cell_len(lead.scope.title) for lead in leads), default=0)
    return (
        Column("Lead", width=min(_WIDEST_LEAD, max(longest, len("Unassigned")))),
        Column("Live", width=4),
        Column(" All", width=4),
        Column("Last met", width=11),
        Column("", width=16, stretch=1),
    )


def _topic_columns(needs: Needs) -> tuple[Column, ...]:
    status = Column("Status", width=10)
    return name_column(needs), status, Column("Due", width=needs.due), ACTION_COLUMN


class LeadInput(LineField):
    """Leaves to the screen the keys that cannot begin a name."""

    def check_consume_key(self, key: str, character: str | None) -> bool:
        if character == "q" and not self.value:
            return isinstance(self.screen, LeadScreen) and self.screen.has_lead_beginning("q")
        return character not in ("?", "!", "/", "@") and super().check_consume_key(key, character)


class LeadScreen(Page):
    DEFAULT_CSS = stylesheet("leads")
    AUTO_FOCUS = "Input"
    BINDINGS = [
        key("enter", "choose", "open", "Open this lead's topics", show=True),
        BRIEF_KEY,
        key("ctrl+g", "person", "person", "Open this person's page", show=True),
        key("ctrl+f", "search", "search", "Search every topic and source", show=True),
        key("ctrl+n", "create", "new topic", "Create a topic", show=True),
        key("ctrl+q,q", "quit", "quit", "Quit", show=True),
        Binding("escape,slash", "clear", priority=True),
    ]
    typed = getters.query_one(Input)
    _day: Today | None = None
    _day_is_stale = False
    _reading_day = False

    def content(self) -> ComposeResult:
        self.table = Table[LeadSummary]((), self._cells, lambda lead: lead.scope)
        self.table.can_focus = False
        yield LeadInput(
            placeholder="Whose topics? Type a name…", compact=True, select_on_focus=False
        )
        self.topics = Table[Row]((), self._topic_cells, lambda row: row.folder, id="topics")
        self.topics.can_focus = self.topics.shows_cursor = False
        self.day = DaySummary()
        with Horizontal():
            with Vertical(id="leads"):
                yield self.table
                yield self.day
            yield self.topics
        yield Static(id="first-run")

    @property
    def subject(self) -> str:
        return ""

    @property
    def person_in_view(self) -> str:
        lead = self.table.current
        if not lead:
            return ""
        return lead.scope.lead or ""

    @property
    def _is_empty(self) -> bool:
        board = self.shell.board
        has_people = any(lead.scope.lead for lead in board.leads)
        return not (board.rows or board.unreadable or has_people)

    def _cells(self, lead: LeadSummary) -> list[Text]:
        palette = self.palette
        board = self.shell.board
        last_met = board.last_met.get(lead_key(lead.scope.lead or ""))
        since_met = ""
        changed = 0
        if last_met:
            since_met = ago(last_met, board.today)
            changed = sum(row.folder in board.changed for row in lead.rows)

        notes = []
        if changed:
            notes.append(plain(f"{CHANGED_MARK} {changed} changed", palette.accent))
        if lead.blocked:
            notes.append(plain(f"{lead.blocked} blocked", palette.muted))
        if lead.snoozed:
            notes.append(plain(f"{lead.snoozed} snoozed", palette.muted))
        if lead.conflicts:
            notes.append(plain(f"{CONFLICT_MARK} {lead.conflicts}", palette.warn))
        name_style = "" if lead.scope.lead else f"italic {palette.accent}"
        return [
            plain(lead.scope.title, name_style),
            Text(f"{lead.live:>4}"),
            Text.assemble((f"{len(lead.rows):>4}", palette.muted)),
            plain(since_met, palette.muted),
            dotted(notes, palette),
        ]

    def _topic_cells(self, row: Row) -> list[Text]:
        board = self.shell.board
        palette = self.palette
        fields = row.fields
        mark = CHANGED_MARK if row.folder in board.changed else " "
        return [
            Text.assemble((f"{mark} ", palette.accent), wording.topic_name(row, palette)),
            wording.status(fields.status, palette),
            wording.due(fields, board.today, palette),
            plain(fields.next_action, palette.muted),
        ]

    @on(Table.Highlighted)
    @on(events.Resize)
    def _show_topics(self, event: Table.Highlighted | events.Resize) -> None:
        if not self.has_class("-wide"):
            return
        if isinstance(event, Table.Highlighted) and event.table is not self.table:
            return
        live = []
        if self.table.current:
            live = [row for row in self.table.current.rows if row.fields.live]
        snoozed = self.shell.board.snoozed
        live = [row for row in live if row.id not in snoozed]
        needs = measure(live, self.shell.board.today, marks=_MARK_CELLS, with_leads=False)
        self.topics.columns = _topic_columns(needs)
        self.topics.show(sorted(live, key=Row.order), "No live topics.", cursor=0)

    async def load(self) -> None:
        board = self.shell.board
        palette = self.palette
        summary = []
        if board.unreadable:
            summary.append(plain(f"{len(board.unreadable)} unreadable, under All", palette.bad))
        summary.append(plain(count(len(board.rows), "topic"), palette.muted))
        self.set_title("Leads", right=dotted(summary, palette))
        self.set_class(self._is_empty, "-empty")
        self.query_one("#first-run", Static).update(self._welcome())
        self.table.columns = _lead_columns(board.leads)
        self._narrow(to_best_match=False)
        if self.shell.hide_private and self._day:
            self._day = self._day.without_private()
            self._show_day()
        if not board.unread:
            self.call_after_refresh(self._renew_day)

    def _renew_day(self) -> None:
        self._day_is_stale = True
        if not self._reading_day:
            self._reading_day = True
            self.shell.spawn(self._read_day_until_fresh(), owner=self)

    async def _read_day_until_fresh(self) -> None:
        """One at a time, with rests, or a busy agent's calls would queue behind the readings."""
        try:
            while self._day_is_stale:
                self._day_is_stale = False
                began = time.monotonic()
                await self._read_day()
                if self._day_is_stale:
                    await asyncio.sleep(_REST * (time.monotonic() - began))
        finally:
            self._reading_day = False

    async def _read_day(self) -> None:
        day = await self.service.run(read_day)
        if day and self.shell.hide_private:
            day = day.without_private()
        self._day = day
        self._show_day()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_day)

    def _show_day(self) -> None:
        """It gets the room that all the leads leave, so that it stays put while a name is typed."""
        height = self.query_one("#leads").size.height
        self.day.fill(self._day, room=height - len(self.shell.board.leads) - _LINES_AROUND_LEADS)

    def _welcome(self) -> Text:
        rows = [
            plain("No topics yet.", "bold"),
            plain("A dossier keeps what you and your agents know about one topic."),
            Text(),
        ]
        for step, effect in _FIRST_RUN:
            rows.append(Text.assemble((f"{step:<22}", f"bold {self.palette.accent}"), effect))
        return Text("\n").join(rows)

    def _narrow(self, *, to_best_match: bool) -> None:
        leads, best = narrowed(self.shell.board.leads, self.typed.value)
        cursor = best if to_best_match else None
        empty = _NO_SUCH_LEAD
        if self.shell.board.unread:
            empty = "No lead has that name among the topics read so far."
        self.table.show(leads, empty, cursor)

    def has_lead_beginning(self, letter: str) -> bool:
        return any(
            f" {letter}" in f" {lead.scope.title.lower()}" for lead in self.shell.board.leads
        )

    def show_keys(self) -> None:
        """Only those that have something to open."""
        idle = set()
        if not self.shell.board.pages:
            idle.add("person")
        if self._is_empty:
            idle.update(("choose", "brief", "search"))
        usual = [binding for binding in self.usable_keys() if binding.show]
        self.offer_keys([binding for binding in usual if binding.id not in idle])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("back", "undo")

    @on(Input.Changed)
    def _typed(self) -> None:
        self._narrow(to_best_match=True)

    def on_key(self, event: events.Key) -> None:
        self.table.steer(event)

    def action_clear(self) -> None:
        self.typed.clear()

    async def action_choose(self) -> None:
        lead = self.table.current
        if lead:
            await self.open(registry.DASHBOARD(lead.scope))

    async def action_brief(self) -> None:
        lead = self.table.current
        if lead:
            await self.open(registry.BRIEF(lead.scope))

    @on(Table.Chosen)
    @on(Table.Clicked)
    async def _clicked(self, event: Table.Event) -> None:
        if event.table is self.day:
            await self.action_open_page("today")
        elif event.table is self.topics and self.topics.current:
            await self.open(registry.RECALL(self.topics.current.folder))
        elif isinstance(event, Table.Chosen):
            await self.action_choose()

    async def action_create(self) -> None:
        await self.open(registry.CREATE_DIALOG(self.shell, ""))
