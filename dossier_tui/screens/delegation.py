"""The note that hands a topic to a colleague."""

from textual import getters
from textual.app import ComposeResult

from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName
from dossier_core.model.text import escaped
from dossier_tui.keys import key
from dossier_tui.screens.detail import DetailPage
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.warnings import Warnings


class DelegationScreen(DetailPage):
    AUTO_FOCUS = "MarkdownView"
    BINDINGS = [key("y", "copy", "copy", "Copy as Markdown", show=True)]
    view = getters.query_one(MarkdownView)

    def __init__(self, folder: FolderName, name: str) -> None:
        super().__init__(folder, name)
        self._note = ""

    def content(self) -> ComposeResult:
        yield Warnings()
        yield MarkdownView()

    async def load(self) -> None:
        found, warnings, _ = await self.service.delegate(self.folder)
        self.set_title("Delegation")
        self.query_one(Warnings).show(warnings)
        self._note = found.note
        self.view.show(found.note)

    def load_failed(self, error: DossierError) -> None:
        self.set_title("Delegation")
        self.query_one(Warnings).show([])
        self._note = ""
        self.view.show(escaped(error.message))

    def action_copy(self) -> None:
        if self._note:
            self.shell.spawn(self.shell.copy(self._note, "the note"))
        else:
            self.shell.tell("There is no note to copy yet.")
