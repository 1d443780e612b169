"""Everything that waits for the person, across all topics: conflicts and review gates."""

from collections.abc import Callable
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
    Column("Topic", 24, 1, most=48),
    Column("Waiting for you to", 30, 1, most=60),
    Column("Since", 12),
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
        for found in conflicts:
            what = (
                f"{CONFLICT_MARK} settle {'a merge' if found.is_merge else 'two edits that clash'}"
            )
            items.append(
                Waiting(
                    found.id,
                    found.name,
                    what,
                    found.ts,
                    partial(ConflictScreen, found.slug, found.id),
                )
            )
        for row in self.shell.board.rows:
            for run in self.shell.board.gates.get(row.folder, ()):
                screen = partial(ReviewScreen, row.folder, row.fields.name, run.run_id)
                items.append(
                    Waiting(
                        run.run_id,
                        row.fields.name,
                        f"{GATE_MARK} review chain {run.chain}",
                        run.updated,
                        screen,
                    )
                )
        self.table.show(
            sorted(items, key=lambda item: item.since), "\nNothing needs you. Esc goes back."
        )
        for warning in warnings:
            self.shell.tell(warning, "warning")

    @on(Table.Chosen)
    async def action_choose(self) -> None:
        if item := self.table.current:
            await self.open(item.screen())
