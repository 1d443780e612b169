"""A dossier's sources."""

from collections.abc import Iterable
from typing import NamedTuple

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult

from dossier_core.model.artifact import Artifact
from dossier_core.model.citations import Citation
from dossier_core.model.date_format import day_text
from dossier_core.model.references import FolderName
from dossier_core.model.text import count
from dossier_tui.keys import hint_key, key
from dossier_tui.screens import registry
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.source import ORIGINAL_KEY, SourceScreen, open_original
from dossier_tui.typed_paths import is_drop
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain

_COLUMNS = (
    Column("", width=5),
    Column("Title", width=16, stretch=1, most=60),
    Column("Type", width=17),
    Column("Origin", width=12, stretch=1, most=70),
    Column("Date", width=10),
)


class NumberedSource(NamedTuple):
    number: int  # as citations of it are shown
    source: Artifact


def numbered(sources: Iterable[Artifact]) -> list[NumberedSource]:
    return [NumberedSource(number, source) for number, source in enumerate(sources, start=1)]


class SourcesScreen(DetailPage):
    AUTO_FOCUS = "Table"
    BINDINGS = [
        key("enter", "choose", "open", "Read the source", show=True),
        key("a", "link", "add source", "Archive a file as a source", show=True),
        ORIGINAL_KEY,
    ]

    def __init__(self, folder: FolderName, name: str) -> None:
        super().__init__(folder, name)
        self.table = Table[NumberedSource](_COLUMNS, self._cells, lambda row: row.source.id)

    def content(self) -> ComposeResult:
        yield self.table

    def _cells(self, row: NumberedSource) -> list[Text]:
        source = row.source
        muted = self.palette.muted
        return [
            plain(f"[{row.number}]", self.palette.violet),
            plain(source.title),
            plain(source.type.replace("_", " "), muted),
            plain(source.origin or "unknown", muted),
            plain(day_text(source.captured_at.astimezone().date()), muted),
        ]

    async def load(self) -> None:
        sources, problems, _ = await self.service.list_sources(self.folder)
        self.set_title("Sources", right=plain(count(len(sources), "source"), self.palette.muted))
        empty = (
            f"\nNo sources yet. Press {hint_key('link', 'a')} to archive a file, or drop one here."
        )
        self.table.show(numbered(sources), empty)
        for problem in problems:
            self.shell.tell(problem, "warning")

    @on(Table.Chosen)
    async def action_choose(self) -> None:
        if row := self.table.current:
            await self.open(SourceScreen(self.folder, Citation(row.source.id)))

    async def action_link(self, dropped: str = "") -> None:
        await self.open(registry.SOURCES_DIALOG(self.shell, self.folder, dropped))

    async def on_paste(self, event: events.Paste) -> None:
        if is_drop(event.text):
            await self.action_link(event.text)

    def action_original(self) -> None:
        row = self.table.current
        if not row:
            self.shell.tell("That key needs a source under the cursor.")
            return
        self.shell.spawn(open_original(self.shell, self.folder, row.source.id))
