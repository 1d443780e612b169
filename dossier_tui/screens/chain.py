"""A dossier's chain on a canvas, following its run, with panes for the node, log, ledger, runs and copilot."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rich.style import Style
from rich.text import Text
from textual import getters, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Static

from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import Node
from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Change
from dossier_core.service.chain_editing import Chain
from dossier_core.service.chain_reports import Report, RunLine
from dossier_tui.keys import key
from dossier_tui.screens import chain_dialogs, chain_panes
from dossier_tui.screens.chat import Chat
from dossier_tui.screens.dialogs import Dialog, Option, PickDialog
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.screens.review import ReviewScreen
from dossier_tui.widgets.bars import Bar
from dossier_tui.widgets.canvas import Canvas
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.wording import dotted, plain, prose

_PANES = ("node", "log", "ledger", "runs", "copilot")


class ChainScreen(Page):
    DEFAULT_CSS = stylesheet("chain")
    AUTO_FOCUS = "Canvas"
    BINDINGS = [
        key("j,down", "step(1)", "next node", "Select the next node"),
        key("k,up", "step(-1)", "previous node", "Select the previous node"),
        key("enter", "choose", "open", "Open the waiting review, or edit the node", priority=False),
        key("ctrl+r", "run", "run", "Run, resume or retry through headless Claude Code", show=True),
        key("ctrl+x", "stop", "stop", "Cancel the step in progress; again, stop the run"),
        key("tab", "pane(1)", "pane", "Show the next pane: node, log, ledger, runs, copilot", show=True),
        key("shift+tab", "pane(-1)", "previous pane", "Show the previous pane"),
        key("pagedown", "page(1)", "scroll down", "Scroll the pane down"),
        key("pageup", "page(-1)", "scroll up", "Scroll the pane up"),
        key("i", "insert", "insert", "Insert a step or a review after the node", show=True),
        key("e", "edit", "edit", "Edit the node", show=True),
        key("greater_than_sign", "connect", "connect", "Connect or disconnect the node; or drag to another", show=True),
        key("a", "context", "add context", "Give the node some context", show=True),
        key("X", "remove", "remove", "Remove the node", show=True),
        key("F", "repair", "repair", "Repair what makes the chain invalid"),
        key("u", "undo", "undo", "Undo your last edit"),
        key("ctrl+s", "apply", "apply", "Apply the copilot's proposal"),
        key("left_square_bracket", "other_run(-1)", "earlier run", "Look at the previous run"),
        key("right_square_bracket", "other_run(1)", "later run", "Look at the next run"),
        key("g", "go", "go to", "Go to another of this topic's chains"),
        key("c", "create", "new", "Make a chain from a template", show=True),
    ]
    canvas = getters.query_one(Canvas)
    view = getters.query_one(MarkdownView)
    question = getters.query_one(Input)

    def __init__(self, folder: str, name: str) -> None:
        super().__init__()
        self.folder = folder
        self._topic_name = name
        self._names: list[str] = []
        self._chain_name = ""
        self.chain: Chain | None = None
        self.report: Report | None = None
        self._runs: list[RunLine] = []
        self._run_id = ""  # an earlier run that is being looked at
        self._draft: list[Operation] = []  # edits that wait until they add up to a valid chain
        self._pane = "node"
        self._shown: object = None
        self._chats: dict[str, Chat] = {}

    def content(self) -> ComposeResult:
        yield Static(id="problems")
        with Horizontal():
            yield Canvas()
            with Vertical(id="side"):
                yield Bar(id="tabs")
                yield MarkdownView()
                yield Input(placeholder="Ask, then enter", compact=True)

    def concerns(self, change: Change) -> bool:
        return change.folder == self.folder

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.chain) or action in ("create", "go") or hasattr(Page, f"action_{action}")

    @property
    def chat(self) -> Chat:
        return self._chats.setdefault(self._chain_name, Chat(self.service, self.folder, self._chain_name))

    async def load(self) -> None:
        names, runs = (await self.service.chain_overview(self.folder)).data
        self._names = list(names)
        if first := self._chain_name not in names:
            self._chain_name = next((run.chain for run in reversed(runs) if run.chain in names), next(iter(names), ""))
        if not names:
            raise DossierError("not_found", "This topic has no chain. Press c to make one from a template.")
        chain = (await self.service.simulate_chain(self.folder, self._chain_name, list(self._draft))).data
        self._runs = [run for run in runs if run.chain == chain.name]
        run_id = self._run_id or (self._runs[-1].run_id if self._runs else "")
        self.chain, self.report = chain, (await self.service.run_report(self.folder, run_id)).data if run_id else None
        self._show_graph(chain, self.report)
        if first and self.report and self.report.run.node:
            self.canvas.select(self.report.run.node)
        await self._show_pane()

    def load_failed(self, error: DossierError) -> None:
        if self._draft:  # the file has changed under it
            self._draft.clear()
            self.app.complain(error)
            self.reload()
            return
        self.chain = None
        self.set_title(self._topic_name, "Chain")
        self.set_class(True, "-empty").query_one("#problems", Static).update(prose(error.message))
        self.show_keys()

    def _show_graph(self, chain: Chain, report: Report | None) -> None:
        palette = self.palette
        working = report and report.run.run_id in self.app.runner.tasks
        states = (
            {n: "working" if state == "step" and working else state for n, state in report.states.items()}
            if report
            else {}
        )
        self.canvas.show(chain.graph, states, {problem.node for problem in chain.problems})
        standing = {"step": "waiting for an agent", "review": "waiting for you"}
        state = (
            "not run yet" if not report else "working" if working else standing.get(report.run.state, report.run.state)
        )
        notes = [
            "an earlier run" * bool(self._run_id),
            state,
            f"${report.cost_usd:.2f}" if report and report.cost_usd else "",
        ]
        self.set_title(
            self._topic_name, chain.name, right=dotted((plain(note, palette.muted) for note in notes), palette)
        )
        faults = [*map(str, chain.problems), *["Not saved until it is valid; u undoes, F repairs."] * bool(self._draft)]
        self.set_class(False, "-empty").set_class(bool(faults), "-faulty")
        self.query_one("#problems", Static).update(prose("\n".join(faults), palette.bad))
        self.show_keys()

    @property
    def node(self) -> Node | None:
        return next((n for n in self.chain.graph.nodes if n.id == self.canvas.selected), None) if self.chain else None

    async def _show_pane(self) -> None:
        pane, report, node, palette = self._pane, self.report, self.node, self.palette
        run_id = report.run.run_id if report else ""
        if pane == "copilot":
            text = await self.chat.pane()
        elif pane == "node" and node:
            prompt, output = await self.service.node_texts(self.folder, run_id, node.id) if report else ("", "")
            text = chain_panes.node_pane(node, report, prompt, output)
        else:
            texts = {"log": chain_panes.log_pane(report), "ledger": chain_panes.ledger_pane(report)}
            text = texts.get(pane) or chain_panes.runs_pane(self._runs, run_id)
        looks = {
            name: Style.parse(f"bold underline {palette.accent}" if name == pane else palette.muted) for name in _PANES
        }
        tabs = (
            Text.assemble((name, look + Style(meta={"@click": f"screen.show('{name}')"})))
            for name, look in looks.items()
        )
        self.query_one("#tabs", Bar).show(Text(" ").join(tabs))
        subject, grew = (pane, node.id if node and pane == "node" else ""), text != self.view.body
        self.view.show(text, keep_place=subject == self._shown)
        if grew and pane in ("log", "copilot"):
            self.view.reveal(range(text.count("\n"), 0))
        self._shown = subject

    @on(Canvas.Selected)
    def _selected(self) -> None:
        self.reload()

    def action_step(self, by: int) -> None:
        self.canvas.step(by)

    def action_page(self, pages: int) -> None:
        self.view.action_page(pages)

    def action_pane(self, by: int) -> None:
        self.action_show(_PANES[(_PANES.index(self._pane) + by) % len(_PANES)])

    def action_show(self, pane: str) -> None:
        self._pane = pane
        self.set_class(pane == "copilot", "-chatting")
        self.set_focus(self.question if pane == "copilot" else self.canvas)
        self.reload()

    def action_back(self) -> None:
        if self._pane == "copilot":
            self.action_show("node")
        else:
            if self._draft:
                self.app.tell("The edits that left the chain invalid were not saved.", "warning")
            super().action_back()

    def action_other_run(self, by: int) -> None:
        if self.report:
            ids = [run.run_id for run in self._runs]
            wanted = ids[max(0, min(ids.index(self.report.run.run_id) + by, len(ids) - 1))]
            self._run_id = "" if wanted == ids[-1] else wanted
            self.reload()

    async def _switch_to(self, name: str) -> None:
        self._chain_name, self._run_id, self._draft = name, "", []

    async def action_go(self) -> None:
        await self.open(PickDialog("Go to chain", [Option(name, plain(name)) for name in self._names], self._switch_to))

    async def action_create(self) -> None:
        async def create(template: str, goal: str, workspace: str) -> None:
            name = template if template not in self._names else f"{template}-{len(self._names) + 1}"
            await self._switch_to(
                (await self.service.new_chain(self.folder, name, template, goal, workspace)).data.name
            )

        await self.open(chain_dialogs.new_chain(create))

    async def _stage(self, operation: Operation) -> None:
        where, operations = (self.folder, self._chain_name), [*self._draft, operation]
        before = (await self.service.simulate_chain(*where, [])).data
        tried = (await self.service.simulate_chain(*where, operations)).data
        self._draft = operations if tried.problems else []
        if not tried.problems:
            after = (await self.service.edit_chain(*where, operations, before.revision)).data
            self.app.undoable.append(partial(self.service.put_chain_back, *where, before.graph, after.revision))
            self.app.report("Saved the chain · u undoes it")
        self.reload()

    async def _ask(self, dialog: Callable[[Node, chain_dialogs.Stage], Dialog[Any]]) -> None:
        if node := self.node:
            await self.open(dialog(node, self._stage))

    async def action_insert(self) -> None:
        await self._ask(chain_dialogs.insert)

    async def action_edit(self) -> None:
        await self._ask(chain_dialogs.edit)

    async def action_context(self) -> None:
        await self._ask(chain_dialogs.add_context)

    async def action_connect(self) -> None:
        if self.chain:
            await self._ask(partial(chain_dialogs.connect, self.chain.graph))

    @on(Canvas.Dragged)
    def _dragged(self, event: Canvas.Dragged) -> None:
        if self.chain:
            self.app.spawn(self._stage(chain_dialogs.toggled_edge(self.chain.graph, event.source, event.target)))

    def action_remove(self) -> None:
        self.app.spawn(self._stage(Operation("remove", self.canvas.selected)))

    def action_repair(self) -> None:
        self.app.spawn(self._stage(Operation("repair")))

    def action_undo(self) -> None:
        if self._draft:
            self._draft.pop()
            self.reload()
        else:
            self.app.undo()

    @on(Canvas.Chosen)
    async def action_choose(self) -> None:
        if self.report and self.report.states.get(self.canvas.selected) == "review":
            await self.open(ReviewScreen(self.folder, self._topic_name, self.report.run.run_id))
        else:
            await self.action_edit()

    def action_run(self) -> None:
        async def run(last: RunLine | None) -> None:
            if not last or last.state == "done":
                run_id, self._run_id = (await self.service.start_run(self.folder, self._chain_name)).data.run_id, ""
            elif last.state == "review":
                await self.open(ReviewScreen(self.folder, self._topic_name, last.run_id))
                return
            else:
                run_id = (
                    (await self.service.retry_run(self.folder, last.run_id)).data.run_id
                    if last.state == "failed"
                    else last.run_id
                )
            self.app.runner.start(self.folder, run_id)
            self.reload()

        self.app.spawn(run(self.report.run if self.report else None))

    def action_stop(self) -> None:
        if not self.report:
            self.app.tell("There is no run to stop.")
        elif task := self.app.runner.tasks.get(self.report.run.run_id):
            task.cancel()
        else:
            self.app.spawn(self.service.stop_run(self.folder, self.report.run.run_id))

    @on(Input.Submitted)
    def _asked(self, event: Input.Submitted) -> None:
        async def ask(chat: Chat) -> None:
            try:
                await chat.ask(event.value)
            finally:
                self.store_changed([Change(self.folder, None, None)])

        if event.value.strip() and not self.chat.thinking:
            self.chat.thinking = True
            self.question.clear()
            self.app.spawn(ask(self.chat), self, replacing="long")

    def action_apply(self) -> None:
        async def apply() -> None:
            if await self.chat.confirm():
                self.app.report("Applied the proposal")
            self.reload()

        if self._pane == "copilot":
            self.app.spawn(apply())
        else:
            self.action_show("copilot")
