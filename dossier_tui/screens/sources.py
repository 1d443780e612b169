"""A dossier's sources."""

from rich.text import Text
from textual import on
from textual.app import ComposeResult

from dossier_core.model.artifact import Artifact
from dossier_core.model.citations import Citation
from dossier_core.model.text import count
from dossier_tui.keys import key
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.filing import link_dialog
from dossier_tui.screens.source import SourceScreen
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain

_COLUMNS = (
    Column("", 5),
    Column("Title", 16, 1, most=60),
    Column("Type", 17),
    Column("Origin", 12, 1, most=70),
    Column("Date", 10),
)


class SourcesScreen(DetailPage):
    AUTO_FOCUS = "Table"
    BINDINGS = [
        key("enter", "choose", "open", "Read the source", show=True),
        key("a", "link", "add source", "Archive a file as a source", show=True),
    ]

    def __init__(self, folder: str, name: str) -> None:
        super().__init__(folder, name)
        self.table = Table[tuple[int, Artifact]](_COLUMNS, self._cells, lambda row: row[1].id)

    def content(self) -> ComposeResult:
        yield self.table

    def _cells(self, row: tuple[int, Artifact]) -> list[Text]:
        number, source = row
        details = (
            source.type.replace("_", " "),
            source.origin or "unknown",
            f"{source.captured_at.astimezone():%F}",
        )
        return [
            plain(f"[{number}]", self.palette.violet),
            plain(source.title),
            *(plain(d, self.palette.muted) for d in details),
        ]

    async def load(self) -> None:
        sources, problems, _ = await self.service.list_sources(self.folder)
        self.set_title("Sources", right=plain(count(len(sources), "source"), self.palette.muted))
        self.table.show(list(enumerate(sources, 1)), "\nNo sources yet. Press a to archive a file.")
        for problem in problems:
            self.shell.tell(problem, "warning")

    @on(Table.Chosen)
    async def action_choose(self) -> None:
        if row := self.table.current:
            await self.open(SourceScreen(self.folder, Citation(row[1].id)))

    async def action_link(self) -> None:
        await self.open(link_dialog(self.shell, self.folder))
