"""The week on one page, ready to send."""

from textual import getters
from textual.app import ComposeResult

from dossier_core.model.notices import code_of
from dossier_core.service.people.digest import digest
from dossier_tui.keys import key
from dossier_tui.screens.page import Page
from dossier_tui.screens.since import SinceDialog
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.warnings import Warnings


class DigestScreen(Page):
    AUTO_FOCUS = "MarkdownView"
    BINDINGS = [
        key("y", "copy", "copy", "Copy as Markdown", show=True),
        key("t", "since", "since", "Cover the time since another date", show=True),
    ]
    view = getters.query_one(MarkdownView)

    def __init__(self) -> None:
        super().__init__()
        self._since = ""
        self._markdown = ""

    def content(self) -> ComposeResult:
        yield Warnings()
        yield MarkdownView()

    async def load(self) -> None:
        self.set_title("Today", "Digest")
        found, warnings, _ = await self.service.run(digest, self._since)
        self._markdown = found.markdown
        self.view.show(found.markdown)
        if self.shell.hide_private:  # those watching need not learn that there is any
            warnings = [each for each in warnings if code_of(each) != "private_left_out"]
        self.query_one(Warnings).show(warnings)

    def action_copy(self) -> None:
        if self._markdown:
            self.shell.spawn(self.shell.copy(self._markdown, "the digest"))

    async def action_since(self) -> None:
        async def cover(since: str) -> None:
            await self.service.run(digest, since)  # refuses a bad date while the dialog is open
            self._since = since

        examples = "monday, last week, 1 Dec; empty for seven days"
        dialog = SinceDialog("Cover the time since", self._since, cover, examples)
        await self.open(dialog.about("Digest", "digest since"))
