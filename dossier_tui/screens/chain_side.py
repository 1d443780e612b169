"""The panes beside the canvas: the node, the log, the ledger, the runs and the copilot."""

from typing import TYPE_CHECKING

from textual import getters, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Input

from dossier_core.chains.graph import Node
from dossier_core.service.chain_viewing import ChainView
from dossier_tui.screens import chain_panes
from dossier_tui.screens.chat import Chat
from dossier_tui.widgets.fields import LineField
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.tabs import Tabs

if TYPE_CHECKING:
    from dossier_tui.app import DossierApp

PANES = ("node", "log", "ledger", "runs", "copilot")


class ChainSide(Vertical):
    if TYPE_CHECKING:
        app: DossierApp

    view = getters.query_one(MarkdownView)
    question = getters.query_one(Input)

    class RunPicked(Message):
        def __init__(self, run_id: str) -> None:
            super().__init__()
            self.run_id = run_id

    def __init__(self, folder: str) -> None:
        super().__init__()
        self.pane = "node"
        self._folder = folder
        self._shown: ChainView | None = None
        self._subject: object = None

    def compose(self) -> ComposeResult:
        yield Tabs()
        yield MarkdownView()
        yield LineField(placeholder="Ask, then enter", compact=True)

    @property
    def chatting(self) -> bool:
        return self.pane == "copilot"

    @property
    def chat(self) -> Chat:
        where = (self._folder, self._shown.chain.name if self._shown else "")
        return self.app.chats.setdefault(where, Chat(self.app.service, *where))

    def turn_to(self, pane: str) -> None:
        self.pane = pane
        self.question.display = self.chatting

    async def show(self, shown: ChainView, node: Node | None) -> None:
        self._shown, pane, report = shown, self.pane, shown.report
        run_id = report.run.run_id if report else ""
        if pane == "copilot":
            text = await self.chat.pane()
        elif pane == "node" and node:
            prompt, output = (
                await self.app.service.node_texts(self._folder, run_id, node.id)
                if report
                else ("", "")
            )
            text = chain_panes.node_pane(node, report, prompt, output)
        else:
            texts = {"log": chain_panes.log_pane(report), "ledger": chain_panes.ledger_pane(report)}
            text = texts.get(pane) or chain_panes.runs_pane(shown.runs, run_id)
        self.query_one(Tabs).offer(PANES, pane)
        subject, grew = (pane, node.id if node and pane == "node" else ""), text != self.view.body
        self.view.show(text, keep_place=subject == self._subject)
        if grew and pane in ("log", "copilot"):
            self.view.reveal(range(text.count("\n"), 0))
        self._subject = subject

    @on(MarkdownView.LineClicked)
    def _line_clicked(self, event: MarkdownView.LineClicked) -> None:
        if self.pane == "runs" and self._shown and event.line < len(self._shown.runs):
            self.post_message(self.RunPicked(self._shown.runs[-1 - event.line].run_id))

    @on(Input.Submitted)
    def _asked(self, event: Input.Submitted) -> None:
        app, chat = self.app, self.chat  # this screen may be gone when the answer comes

        async def ask() -> None:
            try:
                await chat.ask(event.value)
                if not (self.is_attached and self.chatting):
                    app.tell(f"The copilot has answered about {app.board.name_of(self._folder)}.")
            finally:
                if app.is_running and (page := app.page):
                    page.reload()

        if chat.thinking:
            app.tell("The copilot is still on your last question; ctrl+x cancels it.")
        elif event.value.strip():
            chat.thinking = True
            self.question.clear()
            app.spawn(ask(), replacing=f"long {id(chat)}")
