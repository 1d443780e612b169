"""The topic under the cursor, beside a list on a wide screen."""

import asyncio

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from dossier_core.model.errors import DossierError
from dossier_tui import wording
from dossier_tui.screens import following
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.screens.recent_sessions import session_lines
from dossier_tui.screens.source import SourceScreen
from dossier_tui.widgets.markdown import MarkdownView

_DELAY = 0.06  # so that holding a key down does not read every topic that it passes


class Preview(Vertical):
    DEFAULT_CSS = stylesheet("preview")
    SCOPED_CSS = False

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._folder = ""
        self._facts = Static()
        self._view = MarkdownView()
        self._view.can_focus = False

    def compose(self) -> ComposeResult:
        yield self._facts
        yield self._view

    def place(self, width: int) -> None:
        """Take `width` columns beside the list or, with none, the lines below it."""
        self.set_class(not width, "-below")
        self.styles.width = width or "100%"

    def on_markdown_view_line_clicked(self, event: MarkdownView.LineClicked) -> None:
        event.stop()  # not a line of the page's own text

    def follow(self, folder: str) -> None:
        if self._page.shell.hidden.holds(self._folder):
            self._facts.update("")
            self._view.show("", [])
        if self._page.has_class("-wide"):
            self._page.shell.spawn(self._show(folder), self, replacing="preview")

    async def _show(self, folder: str) -> None:
        await asyncio.sleep(_DELAY)
        shell = self._page.shell
        facts = Text()
        body = ""
        sources = []
        dead_links = set()
        if folder:
            try:
                state = (await shell.service.recall(folder)).data
            except DossierError as error:
                facts = wording.prose(error.message, shell.palette.bad)
            else:
                facts = wording.state_facts(state, shell.board.today, shell.palette)
                sessions = await session_lines(shell, state.frontmatter.id)
                facts = Text("\n").join([facts, *sessions])
                body = state.distilled_state
                sources = [artifact.id for artifact in state.artifacts]
                dead_links = following.dead_keys(state.links)
        self._facts.update(facts)
        self._view.show(body, sources, keep_place=folder == self._folder, dead_links=dead_links)
        self._folder = folder

    async def on_markdown_view_link_clicked(self, event: MarkdownView.LinkClicked) -> None:
        event.stop()
        if self._view.link:
            await following.follow(self._page, self._view.link, self._folder)

    async def on_markdown_view_citation_clicked(self, event: MarkdownView.CitationClicked) -> None:
        event.stop()
        if self._view.citation:
            await self._page.open(SourceScreen(self._folder, self._view.citation))
