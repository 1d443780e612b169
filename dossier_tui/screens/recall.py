"""One dossier: its fields and its distilled state."""

from rich.text import Text
from textual import getters, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from dossier_core.model import sections
from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change
from dossier_core.model.sections import Heading
from dossier_core.model.text import lines
from dossier_core.service.reading import Recall
from dossier_tui import wording
from dossier_tui.keys import key
from dossier_tui.screens.dialogs import Option, PickDialog
from dossier_tui.screens.edits import Topic
from dossier_tui.screens.page import stylesheet
from dossier_tui.screens.topic_page import TopicPage
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain, prose


class RecallScreen(TopicPage):
    DEFAULT_CSS = stylesheet("recall")
    AUTO_FOCUS = "MarkdownView"
    BINDINGS = [
        key("g", "outline", "go to", "Jump to a heading", show=True),
        key("right_square_bracket", "section(1)", "next section", "Jump to the next heading"),
        key("left_square_bracket", "section(-1)", "previous section", "Jump to the previous heading"),
    ]
    view = getters.query_one(MarkdownView)
    facts = getters.query_one("#facts", Static)

    def __init__(self, folder: str, line: int | None = None) -> None:
        super().__init__()
        self.folder = folder
        self.state: Recall | None = None
        self._line = line  # of the body, from 0, to open at
        self.outline = Table[Heading]([Column("Outline", 8, 1)], lambda h: [self._heading(h)], lambda h: h.title)

    def content(self) -> ComposeResult:
        with VerticalScroll(id="header", can_focus=False):
            yield Static(id="facts")
        with Horizontal():
            yield MarkdownView()
            with Vertical(id="side"):
                self.outline.can_focus = False
                yield self.outline

    @property
    def topic(self) -> Topic | None:
        return Topic(self.folder, self.state.revision, self.state.frontmatter.fields) if self.state else None

    def concerns(self, change: Change) -> bool:
        moved_here = self.state and change.after and not change.before and change.after.id == self.state.frontmatter.id
        if moved_here and all(row.folder != self.folder for row in self.app.board.rows):
            self.folder = change.folder
        return change.folder == self.folder

    async def load(self) -> None:
        result = await self.service.recall(self.folder)
        self.state = state = result.data
        palette = self.palette
        self.set_title(state.frontmatter.name, right=plain(state.tokens, palette.muted))
        notes = [prose(warning, palette.warn) for warning in result.warnings if "open conflict" not in warning]
        self.facts.update(Text("\n").join([wording.state_facts(state, self.app.board.today, palette), *notes]))
        self.view.show(state.distilled_state, [artifact.id for artifact in state.artifacts])
        self.outline.show([h for h in sections.headings(lines(state.distilled_state)) if h.level <= 3])
        if self._line is not None:
            self.view.reveal(range(self._line, self._line + 1), mark=True)
            self._line = None

    def load_failed(self, error: DossierError) -> None:
        self.set_title(self.state.frontmatter.name if self.state else self.folder)
        advice = "\nNothing is written to it until it is mended; this screen follows the file."
        self.facts.update(prose(error.message + (advice if error.code != "not_found" else ""), self.palette.bad))

    def _heading(self, heading: Heading) -> Text:
        return Text("  " * max(0, heading.level - 2)) + plain(heading.title, "bold" if heading.level == 1 else "")

    @on(Table.Chosen)
    @on(Table.Clicked)
    def _outline_clicked(self) -> None:
        if heading := self.outline.current:
            self._go_to(heading)

    def _go_to(self, heading: Heading) -> None:
        self.outline.move_to(self.outline.rows.index(heading))
        self.view.reveal(range(heading.line, heading.line + 1))

    async def action_outline(self) -> None:
        async def go(heading: Heading) -> None:
            if heading in self.outline.rows:
                self._go_to(heading)

        await self.open(PickDialog("Go to", [Option(h, self._heading(h)) for h in self.outline.rows], go))

    def action_section(self, step: int) -> None:
        ahead = [heading for heading in self.outline.rows if (heading.line - self.view.top_line) * step > 0]
        if ahead:
            self._go_to(ahead[0 if step > 0 else -1])
