"""The panes beside the canvas: the node, the log, the ledger, the runs and the copilot."""

from textual import getters, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Input

from dossier_core.chains.graph import Node
from dossier_core.model.references import FolderName
from dossier_core.service.chain_reports import known_about
from dossier_core.service.chain_viewing import ChainView
from dossier_tui.keys import hint_key
from dossier_tui.messages import CopilotFinished
from dossier_tui.screens import chain_known, chain_panes
from dossier_tui.screens.chat import Chat
from dossier_tui.shell import shell_of
from dossier_tui.widgets.fields import LineField
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.widgets.tabs import Tabs

PANES = ("node", "log", "ledger", "runs", "copilot")


class Chats(dict[tuple[str, str], Chat]):
    """By folder and chain."""


class UnsentQuestions(dict[FolderName, str]):
    """What was typed for the copilot of each topic. It is kept until the app quits."""


class ChainSide(Vertical):
    view = getters.query_one(MarkdownView)
    question = getters.query_one(Input)

    class RunPicked(Message):
        def __init__(self, run_id: str) -> None:
            super().__init__()
            self.run_id = run_id

    def __init__(self, folder: FolderName) -> None:
        super().__init__()
        self.pane = "node"
        self._folder = folder
        self._shown: ChainView | None = None
        self._subject: object = None

    def compose(self) -> ComposeResult:
        yield Tabs()
        yield MarkdownView()
        unsent = shell_of(self).kept(UnsentQuestions).get(self._folder, "")
        yield LineField(unsent, placeholder="Ask, then enter", select_on_focus=False, compact=True)

    @property
    def chatting(self) -> bool:
        return self.pane == "copilot"

    @property
    def chat(self) -> Chat:
        shell = shell_of(self)
        chain = self._shown.chain.name if self._shown else ""
        fresh = Chat(shell.service, self._folder, chain)
        return shell.kept(Chats).setdefault((self._folder, chain), fresh)

    def turn_to(self, pane: str) -> None:
        self.pane = pane
        self.question.display = self.chatting

    async def show(self, shown: ChainView | None, node: Node | None) -> None:
        """With no chain to show, there is only the copilot."""
        self._shown = shown
        pane = self.pane
        text = await self._text_of(pane, shown, node)
        self.query_one(Tabs).offer(PANES if shown else ("copilot",), pane)
        subject = (pane, "")
        if node and pane == "node":
            subject = (pane, node.id)
        grew = text != self.view.body
        self.view.show(text, keep_place=subject == self._subject)
        if grew and pane in ("log", "copilot"):
            last_line = text.count("\n")
            self.view.reveal(range(last_line, 0))
        self._subject = subject

    async def _text_of(self, pane: str, shown: ChainView | None, node: Node | None) -> str:
        if not shown:
            return await self.chat.pane()
        report = shown.report
        run_id = report.run.run_id if report else ""
        if pane == "copilot":
            conversation = await self.chat.pane()
            if report and report.run.state == "review":
                return f"{conversation}\n\n{chain_panes.review_reminder()}"
            return conversation
        if pane == "log":
            return chain_panes.log_pane(report)
        if pane == "ledger":
            known = await shell_of(self).service.run(known_about, self._folder, "")
            return f"{chain_panes.ledger_pane(report)}\n\n{chain_known.pane(known)}"
        if pane == "node" and node:
            prompt = output = ""
            if report:
                service = shell_of(self).service
                prompt, output = await service.node_texts(self._folder, run_id, node.id)
            return chain_panes.node_pane(node, report, prompt, output)
        return chain_panes.runs_pane(shown.runs, run_id)

    @on(MarkdownView.LineClicked)
    def _line_clicked(self, event: MarkdownView.LineClicked) -> None:
        if self.pane == "runs" and self._shown and event.line < len(self._shown.runs):
            self.post_message(self.RunPicked(self._shown.runs[-1 - event.line].run_id))

    @on(Input.Changed)
    def _typed(self, event: Input.Changed) -> None:
        shell_of(self).kept(UnsentQuestions)[self._folder] = event.value

    @on(Input.Submitted)
    def _asked(self, event: Input.Submitted) -> None:
        # This screen may be gone when the answer comes.
        shell = shell_of(self)
        chat = self.chat

        async def ask() -> None:
            try:
                await chat.ask(event.value)
                if not (self.is_attached and self.chatting):
                    name = shell.board.name_of(self._folder)
                    shell.tell(f"The copilot has answered about {name}.")
            finally:
                shell.post_message(CopilotFinished())

        if chat.thinking:
            stop_key = hint_key("stop", "ctrl+x")
            shell.tell(f"The copilot is still on your last question; {stop_key} cancels it.")
        elif event.value.strip():
            chat.thinking = True
            self.question.clear()
            shell.spawn(ask(), replacing=f"long {id(chat)}")
