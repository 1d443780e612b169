"""One dossier: its fields and its distilled state."""

from rich.text import Text
from textual import getters, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from dossier_core.model import sections
from dossier_core.model.artifact import Artifact
from dossier_core.model.citations import Citation
from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change
from dossier_core.model.sections import Heading
from dossier_core.model.text import lines
from dossier_core.service.reading import Recall
from dossier_tui import wording
from dossier_tui.keys import CITATION_KEYS, key
from dossier_tui.screens.dialogs import Option, PickDialog
from dossier_tui.screens.filing import link_dialog
from dossier_tui.screens.page import stylesheet
from dossier_tui.screens.source import SourceScreen
from dossier_tui.screens.topic import Topic
from dossier_tui.screens.topic_page import TopicPage
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain, prose


class RecallScreen(TopicPage):
    DEFAULT_CSS = stylesheet("recall")
    AUTO_FOCUS = "MarkdownView"
    BINDINGS = [
        *CITATION_KEYS,
        key("enter", "follow", "follow", "Open the citation's source at its lines"),
        key("g", "outline", "go to", "Jump to a heading", show=True),
        key("right_square_bracket", "section(1)", "next section", "Jump to the next heading"),
        key(
            "left_square_bracket", "section(-1)", "previous section", "Jump to the previous heading"
        ),
    ]
    view = getters.query_one(MarkdownView)
    facts = getters.query_one("#facts", Static)

    def __init__(self, folder: str, line: int | None = None) -> None:
        super().__init__()
        self.folder = folder
        self.state: Recall | None = None
        self._line = line  # of the body, from 0, to open at
        self.outline = Table[Heading](
            [Column("Outline", 8, 1)], lambda h: [self._heading(h)], lambda h: h.title, "outline"
        )
        self.sources = Table[tuple[int, Artifact]](
            [Column("Sources", 8, 1)], self._source, lambda row: row[1].id
        )
        for table in (self.outline, self.sources):
            table.can_focus = table.shows_cursor = False

    def content(self) -> ComposeResult:
        with VerticalScroll(id="header", can_focus=False):
            yield Static(id="facts")
        with Horizontal():
            yield MarkdownView()
            with Vertical(id="side"):
                yield self.outline
                yield self.sources

    @property
    def topic(self) -> Topic | None:
        return (
            Topic(self.folder, self.state.revision, self.state.frontmatter.fields)
            if self.state
            else None
        )

    @property
    def subject(self) -> str:
        return self.folder

    def concerns(self, change: Change) -> bool:
        moved_here = (
            self.state
            and change.after
            and not change.before
            and change.after.id == self.state.frontmatter.id
        )
        if moved_here and all(row.folder != self.folder for row in self.shell.board.rows):
            self.folder = change.folder
        return change.folder == self.folder

    async def load(self) -> None:
        result = await self.service.recall(self.folder)
        self.state = state = result.data
        palette = self.palette
        self.set_title(state.frontmatter.name, right=plain(state.tokens, palette.muted))
        notes = [
            prose(warning, palette.warn)
            for warning in result.warnings
            if "open conflict" not in warning
        ]
        self.facts.update(
            Text("\n").join([wording.state_facts(state, self.shell.board.today, palette), *notes])
        )
        self.view.show(state.distilled_state, [artifact.id for artifact in state.artifacts])
        self.outline.show(
            [h for h in sections.headings(lines(state.distilled_state)) if h.level <= 3]
        )
        self.sources.show(list(enumerate(state.artifacts, 1)), "None yet; a adds one.")
        if self._line is not None:
            self.view.reveal(range(self._line, self._line + 1), mark=True)
            self._line = None

    def load_failed(self, error: DossierError) -> None:
        self.set_title(self.state.frontmatter.name if self.state else self.folder)
        advice = "\nNothing is written to it until it is mended; this screen follows the file."
        self.facts.update(
            prose(error.message + (advice if error.code != "not_found" else ""), self.palette.bad)
        )

    def _heading(self, heading: Heading) -> Text:
        return Text("  " * max(0, heading.level - 2)) + plain(
            heading.title, "bold" if heading.level == 1 else ""
        )

    @on(Table.Chosen)
    @on(Table.Clicked)
    async def _side_clicked(self, event: Table.Event) -> None:
        if event.table is self.outline and (heading := self.outline.current):
            self._go_to(heading)
        elif row := self.sources.current:
            await self.open(SourceScreen(self.folder, Citation(row[1].id)))

    def _source(self, row: tuple[int, Artifact]) -> list[Text]:
        return [Text.assemble((f"[{row[0]}] ", self.palette.violet), plain(row[1].title))]

    def on_screen_suspend(self) -> None:
        if self.view.citation:
            self.shell.status.message = ""

    def action_citation(self, step: int) -> None:
        if not (cited := self.view.focus_citation(step)):
            if self.state:
                self.shell.tell("This state cites no sources.")
            return
        title = next(
            (source.title for _, source in self.sources.rows if source.id == cited.artifact_id),
            "A missing source",
        )
        where = (
            f", line {cited.first}"
            if cited.first == cited.last
            else f", lines {cited.first}–{cited.last}"
        )
        self.shell.report(f"{title}{where if cited.first else ''} · enter opens it")

    @on(MarkdownView.CitationClicked)
    async def action_follow(self) -> None:
        if cited := self.view.citation:
            await self.open(SourceScreen(self.folder, cited))
        else:
            self.shell.tell("Tab moves to a citation; enter then opens it.")

    async def action_link(self) -> None:
        await self.open(link_dialog(self.shell, self.folder))

    def _go_to(self, heading: Heading) -> None:
        self.view.reveal(range(heading.line, heading.line + 1))

    async def action_outline(self) -> None:
        async def go(heading: Heading) -> None:
            if heading in self.outline.rows:
                self._go_to(heading)

        await self.open(
            PickDialog("Go to", [Option(h, self._heading(h)) for h in self.outline.rows], go)
        )

    def action_section(self, step: int) -> None:
        ahead = [
            heading
            for heading in self.outline.rows
            if (heading.line - self.view.top_line) * step > 0
        ]
        if ahead:
            self._go_to(ahead[0 if step > 0 else -1])
