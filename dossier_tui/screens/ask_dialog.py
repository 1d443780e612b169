"""Adding an ask in one line, which is read back while it is typed."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, Static

from dossier_core.model.asks import Understood
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.references import FolderName
from dossier_core.service.people import asks
from dossier_tui.screens.ask_keys import note_change
from dossier_tui.screens.dialogs import LineDialog
from dossier_tui.screens.page import stylesheet
from dossier_tui.screens.topic import Topic
from dossier_tui.shell import Shell
from dossier_tui.wording import plain

_EXAMPLE = "churn model from maya by tue"
_EXAMPLE_WITH_PERSON = "churn model by tue"


class AskDialog(LineDialog):
    """`person` owes it unless the line says otherwise."""

    DEFAULT_CSS = stylesheet("ask_dialog")
    BINDINGS = [
        Binding("tab", "switch_raised", priority=True),
        Binding("ctrl+t", "switch_home", priority=True),
    ]

    def __init__(self, shell: Shell, *, topic: str, person: str) -> None:
        example = _EXAMPLE_WITH_PERSON if person else _EXAMPLE
        super().__init__("Ask", "", self._add, example)
        self._shell = shell
        self._topic = topic
        self._person = person
        self._in_topic = bool(topic)
        self._raised = True
        self._understood: Understood | None = None
        self._reading = Static(id="understood")
        self._choices = Static(id="choices")
        self.about(topic, person, "ask")

    def content(self) -> ComposeResult:
        yield from super().content()
        yield self._reading
        yield self._choices

    def on_mount(self) -> None:
        self._show()

    async def _understand(self, typed: str) -> Understood:
        result = await self._shell.service.run(asks.understand_ask, typed, person=self._person)
        return result.data

    @on(Input.Changed)
    def _typed(self, event: Input.Changed) -> None:
        self.remove_class("-failed")
        self._shell.spawn(self._read_back(event.value), self, replacing="understanding")

    async def _read_back(self, typed: str) -> None:
        understood = None
        try:
            if typed.strip():
                understood = await self._understand(typed)
        except DossierError as error:
            self._show_error(error.message)
        self._understood = understood
        self._show()

    def _show(self) -> None:
        palette = self._shell.palette
        understood = self._understood
        if understood is None:
            reading = plain(self._advice(), palette.muted)
        elif understood.problem:
            reading = plain(understood.problem, palette.warn)
        else:
            reading = plain(understood.describe(), palette.good)
        self._reading.update(reading)
        choices = [plain(self._standing(), palette.muted), plain(self._home(), palette.muted)]
        self._choices.update(choices[0] + "\n" + choices[1])

    def _advice(self) -> str:
        if self._person:
            return f'What {self._person} owes you. Add "from me" if you owe it.'
        return 'Say "from maya" if they owe it, and "to maya" if you do.'

    def _standing(self) -> str:
        if self._raised:
            return "Already raised · tab if it is still to raise"
        return "Still to raise · tab if it has been"

    def _home(self) -> str:
        if self._in_topic:
            name = self._shell.board.name_of(FolderName(self._topic)) or self._topic
            return f"Kept in {name} · ctrl+t for their page"
        if self._topic:
            return "Kept on their page · ctrl+t for the topic"
        return "Kept on their page"

    def action_switch_raised(self) -> None:
        self._raised = not self._raised
        self._show()

    def action_switch_home(self) -> None:
        self._in_topic = bool(self._topic) and not self._in_topic
        self._show()

    async def _add(self, typed: str) -> None:
        understood = await self._understand(typed)
        if understood.problem:
            raise invalid(understood.problem)
        result = await self._shell.service.run(
            asks.add_ask,
            understood.text,
            giver=understood.giver,
            taker=understood.taker,
            topic=self._topic if self._in_topic else "",
            due=understood.due,
            raised=self._raised,
        )
        note_change(self._shell, result, "Added the ask")


def ask_dialog(shell: Shell, *, topic: str = "", person: str = "") -> AskDialog:
    """Without a topic, the ask goes on the page of the person that it concerns."""
    return AskDialog(shell, topic=topic, person=person)


async def begin_ask(shell: Shell, topic: Topic) -> AskDialog:
    return ask_dialog(shell, topic=topic.folder, person=topic.fields.lead)
