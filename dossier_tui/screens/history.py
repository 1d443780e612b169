"""A dossier's timeline, with the difference that each change made."""

from rich.text import Text
from textual import getters, on
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from dossier_core.model.date_format import change_text, day_width, moment_text
from dossier_core.model.references import FolderName
from dossier_core.service.history import Event
from dossier_tui.keys import UNDO_KEY, key
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.page import stylesheet
from dossier_tui.widgets.lines import DiffView
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain

_FIRST_PAGE = 50
_MOST_EVENTS = 300


class HistoryScreen(DetailPage):
    DEFAULT_CSS = stylesheet("history")
    AUTO_FOCUS = "Table"
    BINDINGS = [
        key("space", "pin", "compare from", "Compare the others with this revision", show=True),
        key("R", "restore", "restore", "Save this revision as a new one", show=True),
        UNDO_KEY,
        key(
            "tab",
            "focus_next",
            "scroll the diff",
            "Move between the timeline and the diff",
            show=True,
        ),
    ]
    view = getters.query_one(DiffView)

    def __init__(self, folder: FolderName, name: str) -> None:
        super().__init__(folder, name)
        self._pinned: Event | None = None
        when = Column("When", width=day_width() + len(" 00:00"))
        what = Column("What", width=20, stretch=1, wraps=True)
        columns = (when, Column("Who", width=9), what)
        self.table = Table[Event](columns, self._cells, lambda event: (event.ts, event.revision))

    def content(self) -> ComposeResult:
        with Container(id="split"):
            yield self.table
            with Vertical(classes="pane"):
                yield DiffView()

    def _cells(self, event: Event) -> list[Text]:
        pin = Text()
        if event == self._pinned:
            pin.append("◆ ", self.palette.warn)
        return [
            plain(moment_text(event.ts), self.palette.muted),
            plain(event.who),
            pin + plain("; ".join(map(change_text, event.changes))),
        ]

    async def load(self) -> None:
        if not self.table.rows:
            # Events from before format 3 are worked out from their versions, which takes a while.
            self.table.show((await self.service.timeline(self.folder, _FIRST_PAGE)).data)
        events = (await self.service.timeline(self.folder, _MOST_EVENTS)).data
        extent = ""
        if len(events) == _MOST_EVENTS:
            extent = f"latest {_MOST_EVENTS}"
        self.set_title("History", right=plain(extent, self.palette.muted))
        self.table.show(events)

    @on(Table.Highlighted)
    def _highlighted(self) -> None:
        if event := self.table.current:
            self.shell.spawn(self._show_diff(event), self, replacing="diff")

    async def _show_diff(self, event: Event) -> None:
        if self._pinned:
            start = self._pinned.revision
            title = f"From ◆ {moment_text(self._pinned.ts)} to this"
        else:
            start = event.previous_revision
            title = "This change"
        diff = ""
        if event.revision:
            result = await self.service.diff(self.folder, start, event.revision)
            diff = result.data.diff
        *_file_names, hunks = diff.split("\n", 2)
        self.view.show(hunks or "The fields and the text are the same.", keep_place=False)
        self.query_one(".pane").border_title = title

    def action_pin(self) -> None:
        event = self.table.current
        if event and event.revision and event != self._pinned:
            self._pinned = event
        else:
            self._pinned = None
        self.table.show(self.table.rows)

    def action_restore(self) -> None:
        async def restore(revision: str) -> None:
            on_screen = next(event.revision for event in self.table.rows if event.revision)
            result = await self.service.restore(self.folder, revision, on_screen)
            self.shell.saved(result, "Restored that revision")

        event = self.table.current
        if event and event.revision:
            self.shell.doings.begin(restore(event.revision))
        else:
            self.shell.tell("No version was kept for this event.")
