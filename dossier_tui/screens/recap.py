"""What to send after a meeting, to be copied or written to a file."""

from collections.abc import Awaitable, Callable

from textual import getters
from textual.app import ComposeResult

from dossier_core.model.ids import slugify
from dossier_core.model.result import Result
from dossier_core.service.people.recap import recap
from dossier_tui.doings import Doing
from dossier_tui.keys import UNDO_KEY, key
from dossier_tui.screens.dialogs import LineDialog
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.shell import Shell
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.wording import plain

Outgoing = Callable[[], Awaitable[Result[str]]]  # made when it is sent, by what is private then


def _tell_warnings(shell: Shell, outgoing: Result[str]) -> None:
    if shell.hide_private:  # that something was left out is itself not for a shared screen
        return
    for warning in outgoing.warnings:
        shell.tell(warning, "warning")


async def copy_out(shell: Shell, make: Outgoing, *, what: str) -> None:
    outgoing = await make()
    await shell.copy(outgoing.data, f"the {what}")
    _tell_warnings(shell, outgoing)


def write_dialog(shell: Shell, make: Outgoing, *, what: str, name: str) -> LineDialog:
    async def write(path: str) -> None:
        outgoing = await make()
        written = await shell.service.export(path, outgoing.data)
        shell.doings.add(Doing(f"Wrote {written.name}", why_not="Dossier deletes no file."))
        shell.tell(f"Wrote {written}")
        _tell_warnings(shell, outgoing)

    suggested = f"{slugify(name)}-{shell.board.today}.md"
    return LineDialog(f"Write the {what} to", suggested, write).about(name, f"{what} file")


class RecapScreen(Page):
    DEFAULT_CSS = stylesheet("recap")
    AUTO_FOCUS = "MarkdownView"
    BINDINGS = [
        key("y", "copy", "copy", "Copy as Markdown", show=True),
        key("w", "write", "write", "Write it to a Markdown file", show=True),
        UNDO_KEY,
    ]
    view = getters.query_one(MarkdownView)

    def __init__(self, lead: str) -> None:
        super().__init__()
        self._lead = lead

    def content(self) -> ComposeResult:
        yield MarkdownView()

    async def _outgoing(self) -> Result[str]:
        made = await self.service.run(recap, self._lead)
        return Result(made.data.markdown, made.warnings)

    async def load(self) -> None:
        outgoing = await self._outgoing()
        self.set_title(self._lead, "Recap", right=plain("to send", self.palette.muted))
        self.view.show(outgoing.data or "Nothing was decided today, and nobody owes anything.")

    def action_copy(self) -> None:
        self.shell.spawn(copy_out(self.shell, self._outgoing, what="recap"))

    async def action_write(self) -> None:
        name = f"{self._lead} recap"
        await self.open(write_dialog(self.shell, self._outgoing, what="recap", name=name))
