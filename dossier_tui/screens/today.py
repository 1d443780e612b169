"""What needs the person today, across all topics and people."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import datetime

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from dossier_core.model.date_format import weekday_text
from dossier_core.model.references import FolderName
from dossier_core.model.today import Kind, Matter, Today
from dossier_core.service.people.capturing import inbox
from dossier_core.service.people.digest import digest
from dossier_core.service.people.today import mark_looked, today
from dossier_tui.keys import UNDO_KEY, hint_key, key
from dossier_tui.screens import ask_keys, registry
from dossier_tui.screens.ask_dialog import ask_dialog
from dossier_tui.screens.conflict import ConflictScreen
from dossier_tui.screens.day_summary import matter_text
from dossier_tui.screens.digest import DigestScreen
from dossier_tui.screens.inbox import file_dialog
from dossier_tui.screens.page import Page
from dossier_tui.screens.review import ReviewScreen
from dossier_tui.widgets.table import Column, Table
from dossier_tui.widgets.warnings import Warnings
from dossier_tui.wording import CHANGED_MARK, CONFLICT_MARK, GATE_MARK, plain

_COLUMNS = (Column("", width=1), Column("", width=40, stretch=1, wraps=True, indent=2))
_MARKS = {
    Kind.ASK: "☐",
    Kind.TOPIC: "■",
    Kind.CONFLICT: CONFLICT_MARK,
    Kind.REVIEW: GATE_MARK,
    Kind.CHANGE: CHANGED_MARK,
    Kind.INBOX: "·",
}


def _identity(row: Matter | str) -> Hashable:
    if isinstance(row, str):
        return row
    return row.kind, row.id, row.topic


def _rows(day: Today) -> list[Matter | str]:
    rows: list[Matter | str] = []
    for section in day.sections:
        rows += ["", section.title, *section.matters]
    return rows


class MatterTable(Table[Matter | str]):
    """The cursor passes over the rows that are only text: headings and gaps."""

    def show(
        self, rows: Sequence[Matter | str], empty: str = "", cursor: int | None = None
    ) -> None:
        super().show(rows, empty, cursor)
        if isinstance(self.current, str):
            self.move_to(self.cursor)

    def move_to(self, index: int) -> None:
        places = [place for place, row in enumerate(self.rows) if isinstance(row, Matter)]
        if not places:
            return
        if index < self.cursor:
            index = max((place for place in places if place <= index), default=places[0])
        else:
            index = min((place for place in places if place >= index), default=places[-1])
        super().move_to(index)
        if index == places[0]:  # its heading is above it
            self.scroll_to(y=0, animate=False, immediate=True)


class TodayScreen(Page):
    AUTO_FOCUS = "MatterTable"
    BINDINGS = [
        key("enter", "choose", "open", "Open it", show=True),
        *ask_keys.ASK_KEYS,
        key("A", "ask", "ask", "Add an ask", show=True),
        key("m", "file", "move", "Move the inbox item to a topic or a person"),
        key("Y", "digest", "digest", "Show the week on one page", show=True),
        key("y", "copy", "copy digest", "Copy the week's digest as Markdown"),
        UNDO_KEY,
    ]
    _since: datetime | None = None  # kept, so that the news stays while it is being read

    def content(self) -> ComposeResult:
        self.table = MatterTable(_COLUMNS, self._cells, _identity)
        self.table.is_heading = lambda row: isinstance(row, str)
        yield Warnings()
        yield self.table

    @property
    def matter(self) -> Matter | None:
        row = self.table.current
        if isinstance(row, Matter):
            return row
        return None

    def _cells(self, row: Matter | str) -> list[Text] | Text:
        palette = self.palette
        if isinstance(row, str):
            return plain(row, f"bold {palette.accent}")
        return [plain(_MARKS[row.kind], palette.muted), matter_text(row, palette)]

    async def load(self) -> None:
        day, warnings, _ = await self.service.run(today, private=True, since=self._since)
        self._since = day.since
        if self.shell.hide_private:
            day = day.without_private()
            warnings = ()  # one may name a private topic
        self.set_title("Today", right=plain(weekday_text(day.day), self.palette.muted))
        advice = (
            f"\nNothing needs you today. {hint_key('digest', 'Y')} shows the week's digest, "
            f"and {hint_key('ask', 'A')} adds an ask."
        )
        self.table.show(_rows(day), advice)
        self.query_one(Warnings).show(warnings)
        if self.is_active:
            await self.service.run(mark_looked, day.as_of)

    def usable_keys(self) -> list[Binding]:
        """The footer offers the keys that fit what is under the cursor."""
        matter = self.matter
        labels = {}
        if matter and matter.kind is Kind.ASK:
            labels = ask_keys.labels_for(matter)
        elif matter and matter.kind is Kind.INBOX:
            labels = {"file": "move"}
        keys = []
        for binding in super().usable_keys():
            if binding.action in labels:
                keys.append(replace(binding, show=True, description=labels[binding.action]))
            else:
                keys.append(binding)
        return keys

    @on(Table.Highlighted)
    def _moved(self) -> None:
        self.show_keys()

    def _required(self, kind: Kind, what: str) -> Matter | None:
        matter = self.matter
        if matter and matter.kind is kind:
            return matter
        self.shell.tell(f"That key needs {what} under the cursor.")
        return None

    def action_tick_ask(self) -> None:
        ask = self._required(Kind.ASK, "an ask")
        if ask:
            ask_keys.tick_ask(self.shell, ask)

    def action_drop_ask(self) -> None:
        ask = self._required(Kind.ASK, "an ask")
        if ask:
            ask_keys.drop_ask(self.shell, ask)

    async def action_raise_ask(self) -> None:
        ask = self._required(Kind.ASK, "an ask")
        if not ask:
            return
        dialog = ask_keys.raise_ask(self.shell, ask)
        if dialog is not None:
            await self.open(dialog)

    @on(Table.Chosen)
    async def action_choose(self) -> None:
        matter = self.matter
        if not matter:
            return
        if matter.kind is Kind.INBOX:
            await self.action_file()
        elif matter.kind is Kind.CONFLICT:
            await self.open(ConflictScreen(matter.topic, matter.id))
        elif matter.kind is Kind.REVIEW:
            await self.open(ReviewScreen(FolderName(matter.topic), matter.text, matter.id))
        elif matter.page:
            await self.open(registry.PERSON(matter.page))
        else:
            await self.open(registry.RECALL(matter.topic))

    async def action_ask(self) -> None:
        await self.open(ask_dialog(self.shell))

    async def action_file(self) -> None:
        matter = self._required(Kind.INBOX, "an inbox item")
        if not matter:
            return
        for item in (await self.service.run(inbox)).data:
            if item.id == matter.id:
                await self.open(await file_dialog(self.shell, item))
                return
        self.shell.tell("That has been filed already.")
        self.reload()

    async def action_digest(self) -> None:
        await self.open(DigestScreen())

    def action_copy(self) -> None:
        self.shell.spawn(self._copy_digest())

    async def _copy_digest(self) -> None:
        found = await self.service.run(digest)
        await self.shell.copy(found.data.markdown, "the digest")
