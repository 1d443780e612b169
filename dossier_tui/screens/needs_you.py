"""Everything that waits for the person, across all topics: conflicts and review gates."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual import on
from textual.app import ComposeResult

from dossier_core.model.dates import ago, local_day
from dossier_tui.keys import key
from dossier_tui.screens.conflict import ConflictScreen
from dossier_tui.screens.page import Page
from dossier_tui.screens.review import ReviewScreen
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import CONFLICT_MARK, GATE_MARK, plain

_COLUMNS = (
    Column("Topic", width=24, stretch=1, most=48),
    Column("Waiting for you to", width=30, stretch=1, most=60),
    Column("Since", width=12),
)


class Waiting(NamedTuple):
    id: str
    topic: str
    what: str
    since: datetime
    screen: Callable[[], Page]


class NeedsYouScreen(Page):
    AUTO_FOCUS = "Table"
    BINDINGS = [key("enter", "choose", "open", "Open it", show=True)]

    def content(self) -> ComposeResult:
        self.table = Table[Waiting](_COLUMNS, self._cells, lambda item: (item.topic, item.id))
        yield self.table

    def _cells(self, item: Waiting) -> list[Text]:
        since = ago(local_day(item.since), self.shell.board.today)
        return [
            plain(item.topic),
            plain(item.what, self.palette.warn),
            plain(since, self.palette.muted),
        ]

    async def load(self) -> None:
        self.set_title("Needs you")
        conflicts, warnings, _ = await self.service.list_conflicts()
        items = []
        for conflict in conflicts:
            if self.shell.hidden.holds(conflict.slug):
                continue
            kind = "a merge" if conflict.is_merge else "two edits that clash"
            item = Waiting(
                id=conflict.id,
                topic=conflict.name,
                what=f"{CONFLICT_MARK} settle {kind}",
                since=conflict.ts,
                screen=partial(ConflictScreen, conflict.slug, conflict.id),
            )
            items.append(item)
        items.extend(self._gates())
        items.sort(key=lambda item: item.since)
        self.table.show(items, "\nNothing needs you. Esc goes back.")
        for warning in warnings:
            self.shell.tell(warning, "warning")

    def _gates(self) -> Iterator[Waiting]:
        board = self.shell.board
        for row in board.rows:
            for run in board.gates.get(row.folder, ()):
                yield Waiting(
                    id=run.run_id,
                    topic=row.fields.name,
                    what=f"{GATE_MARK} review chain {run.chain}",
                    since=run.updated,
                    screen=partial(ReviewScreen, row.folder, row.fields.name, run.run_id),
                )

    @on(Table.Chosen)
    async def action_choose(self) -> None:
        if self.table.current:
            await self.open(self.table.current.screen())
