"""The note that hands a topic to a colleague, and the way in for their reply."""

from datetime import date

from rich.text import Text
from textual import getters
from textual.app import ComposeResult

from dossier_core.model.date_format import with_year
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.references import FolderName
from dossier_core.model.text import escaped
from dossier_core.service.people.replying import Reply, record_reply, understand_reply
from dossier_tui.doings import Doing
from dossier_tui.keys import key
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.dialogs import LineDialog, Option, PickDialog, TextDialog
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.warnings import Warnings


def _keeping_code(message: str) -> str:
    """As Markdown in which only the backticks count."""
    parts = message.split("`")
    parts[::2] = [escaped(words) for words in parts[::2]]
    parts[1::2] = [f"`{code}`" for code in parts[1::2]]
    return " ".join(parts)


class DelegationScreen(DetailPage):
    AUTO_FOCUS = "MarkdownView"
    BINDINGS = [
        key("y", "copy", "copy", "Copy as Markdown", show=True),
        key("i", "paste_reply", "reply", "Paste their reply to the note", show=True),
    ]
    view = getters.query_one(MarkdownView)

    def __init__(self, folder: FolderName, name: str) -> None:
        super().__init__(folder, name)
        self._note = ""

    def content(self) -> ComposeResult:
        yield Warnings()
        yield MarkdownView()

    def show_keys(self) -> None:
        if self._note:
            super().show_keys()
        else:
            self.offer_keys([])

    async def load(self) -> None:
        found, warnings, _ = await self.service.delegate(self.folder)
        self.set_title("Delegation")
        self.query_one(Warnings).show(warnings)
        self._note = found.note
        self.view.show(found.note)
        self.show_keys()

    def load_failed(self, error: DossierError) -> None:
        self.set_title("Delegation")
        self.query_one(Warnings).show([])
        self._note = ""
        self.view.show(_keeping_code(error.message))
        self.show_keys()

    def action_copy(self) -> None:
        if self._note:
            self.shell.spawn(self.shell.copy(self._note, "the note"))
        else:
            self.shell.tell("There is no note to copy yet.")

    async def action_paste_reply(self) -> None:
        dialog = TextDialog("Their reply", "", self._understand, "Paste what they wrote")
        dialog.hint = "ctrl+s read it · esc cancel"
        await self.open(dialog.about(self.folder, "reply"))

    async def _understand(self, text: str) -> PickDialog[Reply | None]:
        reply = (await self.service.run(understand_reply, self.folder, text)).data

        async def promised_for(day: str) -> PickDialog[Reply | None]:
            if not day.strip():
                raise invalid("Give the day by which they will finish.")
            corrected = await self.service.run(understand_reply, self.folder, text, promised=day)
            return confirming(corrected.data)

        async def picked(chosen: Reply | None) -> LineDialog | None:
            if not chosen:
                day = reply.promised and with_year(date.fromisoformat(reply.promised))
                return LineDialog("Promised for", day, promised_for, "friday, 12 Jan…")
            await self._record(chosen)
            return None

        def confirming(shown: Reply) -> PickDialog[Reply | None]:
            return PickDialog(
                "Their reply, as understood", _choices(shown), picked, explanation=shown.describe()
            )

        return confirming(reply)

    async def _record(self, reply: Reply) -> None:
        recorded = await self.service.run(record_reply, reply)
        what = f"Archived the reply from {reply.colleague}"
        if reply.accepted:
            what += ", and recorded the ask"
        self.shell.doings.add(Doing(what, why_not="A source stays. An ask can be dropped."))
        for warning in recorded.warnings:
            self.shell.tell(warning, "warning")


def _choices(reply: Reply) -> list[Option[Reply | None]]:
    """None stands for correcting it."""
    choices: list[Option[Reply | None]] = [
        Option(reply, Text("Archive it and record that")),
        Option(None, Text("They accepted: give the day…")),
    ]
    if reply.accepted or reply.questions:
        choices.append(
            Option(reply._replace(accepted=False, questions=()), Text("Only archive it"))
        )
    return choices
