"""Everything that waits for the person, across all topics."""

from rich.text import Text
from textual import on
from textual.app import ComposeResult

from dossier_core.model.dates import ago, local_day
from dossier_core.service.conflicts import ConflictSummary
from dossier_tui.keys import key
from dossier_tui.screens.conflict import ConflictScreen
from dossier_tui.screens.page import Page
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import CONFLICT_MARK, plain

_COLUMNS = (Column("Topic", 24, 1, most=48), Column("Waiting for you to", 30, 1, most=60), Column("Since", 12))


class NeedsYouScreen(Page):
    AUTO_FOCUS = "Table"
    BINDINGS = [key("enter", "choose", "open", "Open it", show=True)]

    def content(self) -> ComposeResult:
        self.table = Table[ConflictSummary](_COLUMNS, self._cells, lambda item: (item.slug, item.id))
        yield self.table

    def _cells(self, item: ConflictSummary) -> list[Text]:
        what = f"{CONFLICT_MARK} settle {'a merge' if 'merge' in item.kind else 'two edits that clash'}"
        since = ago(local_day(item.ts), self.app.board.today)
        return [plain(item.name), plain(what, self.palette.warn), plain(since, self.palette.muted)]

    async def load(self) -> None:
        self.set_title("Needs you")
        result = await self.service.list_conflicts()
        self.table.show(result.data, "\nNothing needs you. Esc goes back.")
        for warning in result.warnings:
            self.app.tell(warning, "warning")

    @on(Table.Chosen)
    async def action_choose(self) -> None:
        if item := self.table.current:
            await self.open(ConflictScreen(item.slug, item.id))
