"""One source, with the cited lines highlighted."""

import asyncio

from textual import getters
from textual.app import ComposeResult
from textual.widgets import Static

from dossier_core.model.citations import Citation
from dossier_core.model.date_format import day_text
from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change
from dossier_core.service.sources import Excerpt
from dossier_tui import desktop
from dossier_tui.keys import key
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.shell import Shell
from dossier_tui.widgets.lines import LinesView
from dossier_tui.wording import dotted, plain

ORIGINAL_KEY = key("ctrl+e", "original", "original", "Open the document itself", show=True)


async def open_original(app: Shell, folder: str, artifact_id: str) -> None:
    found = await app.service.original_of(folder, artifact_id)
    path = found.data.path
    if not desktop.is_safe_to_open(path):
        cause = f"Opening a {path.suffix} file might run it."
    elif await asyncio.to_thread(desktop.show, path):
        app.report("Opened the original")
        return
    else:
        cause = "Nothing here can open the original."
    app.tell(f"{cause} It is at {path}")
    await app.copy(str(path), "its path")


def show_excerpt(view: LinesView, excerpt: Excerpt, citation: Citation) -> None:
    view.first_line = excerpt.first_line
    view.show(excerpt.content, keep_place=False)
    if citation.first is not None:
        last = citation.last or citation.first
        cited_rows = range(citation.first - excerpt.first_line, last + 1 - excerpt.first_line)
        view.reveal(cited_rows, mark=True)


class SourceScreen(Page):
    DEFAULT_CSS = stylesheet("source")
    AUTO_FOCUS = "LinesView"
    BINDINGS = [
        key("y", "copy", "copy citation", "Copy the citation", show=True),
        ORIGINAL_KEY,
        key(
            "right_square_bracket",
            "part(1)",
            "later lines",
            "Show the next part of a long source",
            show=True,
        ),
        key(
            "left_square_bracket",
            "part(-1)",
            "earlier lines",
            "Show the previous part of a long source",
            show=True,
        ),
    ]
    view = getters.query_one(LinesView)

    def __init__(self, folder: str, citation: Citation) -> None:
        super().__init__()
        self.folder = folder
        self.citation = citation
        self._line = citation.first or 1
        self._excerpt: Excerpt | None = None

    def content(self) -> ComposeResult:
        yield Static(id="about")
        yield LinesView()

    def concerns(self, change: Change) -> bool:
        return change.folder == self.folder

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        shown = self._excerpt
        if action == "original":
            return shown is not None and shown.original is not None
        if action != "part":
            return True
        return shown is not None and shown.last_line - shown.first_line + 1 < shown.total_lines

    async def load(self) -> None:
        excerpt = await self.service.read_around(self.folder, self.citation.artifact_id, self._line)
        palette = self.palette
        cited = self.citation
        if excerpt != self._excerpt:
            show_excerpt(self.view, excerpt, cited)
            if self._line != (cited.first or 1):
                self.view.reveal(range(self._line - excerpt.first_line, 0))
        self._excerpt = excerpt
        span = f"lines {excerpt.first_line:,}–{excerpt.last_line:,} of {excerpt.total_lines:,}"
        self.set_title(excerpt.title, right=plain(span, palette.muted))
        facts = [
            excerpt.type.replace("_", " "),
            day_text(excerpt.captured_at.astimezone().date()),
            *excerpt.provenance.values(),
        ]
        parts = [plain(fact, palette.muted) for fact in facts]
        if cited.last and cited.last > excerpt.total_lines:
            parts.append(plain("the citation points past the end", palette.bad))
        self.query_one("#about", Static).update(dotted(parts, palette))
        self.show_keys()

    def load_failed(self, error: DossierError) -> None:
        self.shell.complain(error)
        self.action_back()

    def action_part(self, step: int) -> None:
        if not self._excerpt:
            return
        if step > 0:
            self._line = self._excerpt.last_line + 1
        else:
            self._line = max(1, self._excerpt.first_line - 1)
        self.reload()

    def action_original(self) -> None:
        self.shell.spawn(open_original(self.shell, self.folder, self.citation.artifact_id))

    def action_copy(self) -> None:
        self.shell.spawn(self.shell.copy(str(self.citation), "the citation"))
