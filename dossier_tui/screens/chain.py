"""A dossier's chain on a canvas, following its run, and the keys that edit and run it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from rich.text import Text
from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Static

from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import AGENT_STEPS, Node
from dossier_core.model.errors import DossierError
from dossier_core.service.chain_reports import Report
from dossier_core.service.chain_viewing import ChainView
from dossier_tui.doings import Doing
from dossier_tui.keys import TYPING_HELP_KEY, UNDO_KEY, key
from dossier_tui.screens import chain_dialogs, chain_panes
from dossier_tui.screens.chain_draft import ChainDraft
from dossier_tui.screens.chain_side import PANES, ChainSide
from dossier_tui.screens.commands import menu
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.dialogs import Dialog, Option, PickDialog
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.screens.review import ReviewScreen
from dossier_tui.widgets.canvas import Canvas
from dossier_tui.wording import plain, prose

_BESIDE_TYPING = ("tab", "shift+tab", "pagedown", "pageup", "escape")
_NODE_ACTIONS = ("edit", "insert", "connect", "context", "remove")


class ChainScreen(DetailPage):
    DEFAULT_CSS = stylesheet("chain")
    AUTO_FOCUS = "Canvas"
    BINDINGS = [
        key("j,down", "step(1)", "next node", "Select the next node"),
        key("k,up", "step(-1)", "previous node", "Select the previous node"),
        key(
            "enter",
            "choose",
            "open",
            "Edit the node, or answer it if it is a waiting review",
            priority=False,
        ),
        key("x", "review", "review", "Answer the waiting review"),
        key("ctrl+r", "run", "run", "Run, resume or retry through headless Claude Code", show=True),
        key("N", "run(True)", "new run", "Leave this run and start a new one"),
        key("ctrl+x", "stop", "stop", "Cancel the step or the question; again, stop the run"),
        key(
            "tab",
            "pane(1)",
            "pane",
            "Show the next pane: node, log, ledger, runs, copilot",
            show=True,
        ),
        key("shift+tab", "pane(-1)", "previous pane", "Show the previous pane"),
        key("pagedown", "page(1)", "scroll down", "Scroll the pane down"),
        key("pageup", "page(-1)", "scroll up", "Scroll the pane up"),
        key("i", "insert", "insert", "Insert a step or a review after the node", show=True),
        key("e", "edit", "edit", "Edit the node", show=True),
        key(
            "greater_than_sign",
            "connect",
            "connect",
            "Connect or disconnect the node; or drag to another",
            show=True,
        ),
        key("a", "context", "add context", "Give the node some context", show=True),
        key("X", "remove", "remove", "Remove the node", show=True),
        key("F", "repair", "repair", "Repair what makes the chain invalid"),
        UNDO_KEY,
        key("ctrl+s", "apply", "apply", "Apply the copilot's proposal"),
        key("left_square_bracket", "other_run(-1)", "earlier run", "Look at the previous run"),
        key("right_square_bracket", "other_run(1)", "later run", "Look at the next run"),
        key("g", "go", "go to", "Go to another of this topic's chains"),
        key("c,ctrl+n", "create", "new", "Make a chain from a template", show=True),
    ]
    canvas = getters.query_one(Canvas)
    side = getters.query_one(ChainSide)
    notices = getters.query_one("#notices", Static)

    def __init__(self, folder: str, name: str) -> None:
        super().__init__(folder, name)
        self.shown: ChainView | None = None
        self._chain_name = ""
        self._run_id = ""  # a run that is being looked at on its own graph
        self._signature: object = None
        self._followed = ""  # the selection follows the run until the person moves it elsewhere

    def content(self) -> ComposeResult:
        with Horizontal():
            yield Canvas()
            yield ChainSide(self.folder)
        yield Static(id="notices")  # below, so that the boxes stay where the mouse left them

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return (
            bool(self.shown)
            or action in ("create", "go")
            or (action != "undo" and hasattr(Page, f"action_{action}"))
        )

    def usable_keys(self) -> list[Binding]:
        keys = super().usable_keys()
        if not self.side.chatting:
            return keys
        # Letters go to the question.
        typed_past = (
            key for key in keys if "ctrl+" in key.key.partition(",")[0] or key.key in _BESIDE_TYPING
        )
        return [
            *(replace(key, show=key.show or key.action == "apply") for key in typed_past),
            TYPING_HELP_KEY,
        ]

    @property
    def draft(self) -> ChainDraft:
        return ChainDraft(self.shell, self.folder, self._chain_name)

    @property
    def node(self) -> Node | None:
        return (
            next((n for n in self.shown.graph.nodes if n.id == self.canvas.selected), None)
            if self.shown
            else None
        )

    def on_mount(self) -> None:
        async def look() -> None:
            with suppress(DossierError):  # the topic has gone, which the next load says
                if (
                    self.is_active
                    and await self.service.chain_files_signature(self.folder) != self._signature
                ):
                    self.reload()

        self.set_interval(1, look)

    async def _view(self) -> ChainView | None:
        asked, waiting = (self.folder, self._chain_name, self._run_id), self.draft.operations
        try:
            return await self.service.view_chain(*asked, list(waiting))
        except DossierError as error:
            if not waiting:
                raise
            shown = await self.service.view_chain(
                *asked
            )  # if the file cannot be read, the edits wait for it
            waiting.clear()
            self.shell.tell(
                f"The chain's file changed, and your unsaved edits no longer fit: {error.message}",
                "warning",
            )
            return shown

    async def load(self) -> None:
        asked, self._signature = (
            self._chain_name,
            await self.service.chain_files_signature(self.folder),
        )
        if not (shown := await self._view()):
            raise DossierError(
                "not_found", "This topic has no chain. Press c to make one from a template."
            )
        if shown.chain.name != asked:
            self._chain_name, self._run_id = shown.chain.name, ""
            if self.draft.operations:  # they were waiting for it
                self.reload()
                return
        before, self.shown = self.shown.report if self.shown else None, shown
        self._show_graph(shown)
        self._follow(shown, before)
        await self.side.show(shown, self.node)

    def _follow(self, shown: ChainView, before: Report | None) -> None:
        another_run = not before or not shown.report or before.run.run_id != shown.report.run.run_id
        if (at := shown.reached) and (another_run or self._followed == self.canvas.selected != at):
            self.canvas.select(at)
            self._followed = at

    def load_failed(self, error: DossierError) -> None:
        self.shown = None
        self.set_title("Chain")
        self.add_class("-empty")
        self.notices.update(prose(error.message))
        self.notices.display = True
        self.show_keys()

    def _show_graph(self, shown: ChainView) -> None:
        report, palette = shown.report, self.palette
        working = report is not None and report.run.run_id in self.shell.runner.tasks
        shown_as = (
            {"step": "working"}
            if working
            else {"failed": "stopped"}
            if report and report.run.stopped
            else {}
        )
        states = {
            node: shown_as.get(state, state)
            for node, state in (report.states if report else {}).items()
        }
        self.canvas.show(
            shown.graph, states, () if shown.past_graph else {p.node for p in shown.chain.problems}
        )
        self.set_title(
            shown.chain.name,
            right=plain(chain_panes.standing(report, working=working), palette.muted),
        )
        faults, notes = chain_panes.notices(shown, unsaved=bool(self.draft.operations))
        rows = [
            *(prose(text, palette.bad) for text in faults),
            *(prose(text, palette.warn) for text in notes),
        ]
        self.remove_class("-empty")
        self.notices.update(Text("\n").join(rows))
        self.notices.display = bool(rows)
        self.show_keys()

    @on(Canvas.Selected)
    def _selected(self) -> None:
        self.reload()

    def action_step(self, by: int) -> None:
        self.canvas.step(by)

    def action_page(self, pages: int) -> None:
        self.side.view.action_page(pages)

    def action_pane(self, by: int) -> None:
        self.action_show(PANES[(PANES.index(self.side.pane) + by) % len(PANES)])

    def action_show(self, pane: str) -> None:
        self.side.turn_to(pane)
        self.set_focus(self.side.question if self.side.chatting else self.canvas)
        self.reload()

    def action_back(self) -> None:
        if self.side.chatting:
            self.action_show("node")
        elif self._run_id:
            self._look_at("")
        else:
            if self.draft.operations:
                self.shell.tell(
                    "The chain is not valid, so these edits are kept only until you quit.",
                    "warning",
                )
            super().action_back()

    def _look_at(self, run_id: str) -> None:
        self._run_id = run_id if self.shown and run_id in self.shown.stops else ""
        self.reload()

    def action_other_run(self, by: int) -> None:
        stops = self.shown.stops if self.shown else [""]
        at = (stops.index(self._run_id) if self._run_id in stops else len(stops) - 1) + by
        if 0 <= at < len(stops):
            self._look_at(stops[at])
        else:
            self.shell.tell(f"There is no {'earlier' if by < 0 else 'later'} run.")

    @on(ChainSide.RunPicked)
    def _run_picked(self, event: ChainSide.RunPicked) -> None:
        self._look_at(event.run_id)

    async def _switch_to(self, name: str) -> None:
        self._chain_name, self._run_id = name, ""

    async def action_go(self) -> None:
        names = (await self.service.chain_overview(self.folder)).data.chains
        await self.open(
            PickDialog(
                "Go to chain", [Option(name, plain(name)) for name in names], self._switch_to
            )
        )

    async def action_create(self) -> None:
        async def create(template: str, goal: str, workspace: str) -> None:
            name = await self.service.unused_chain_name(self.folder, template)
            for warning in (
                await self.service.new_chain(self.folder, name, template, goal, workspace)
            ).warnings:
                self.shell.tell(warning, "warning")
            self._did(f"Created the chain {name}", why_not="It does nothing until it is run.")
            await self._switch_to(name)

        await self.open(chain_dialogs.new_chain(create).about(self.folder, "new chain"))

    def _did(self, what: str, *, why_not: str) -> None:
        self.shell.doings.add(Doing(what, self.folder, why_not=why_not))

    def _in_the_present(self) -> bool:
        if self._run_id:
            self.shell.tell("This is the chain as an earlier run had it. Esc returns to today's.")
        return not self._run_id

    async def _stage(self, operation: Operation) -> None:
        if self._in_the_present():
            await self.draft.add(operation)
            self.reload()

    async def _ask(self, dialog: Callable[[Node, chain_dialogs.Stage], Dialog[Any]]) -> None:
        if (node := self.node) and self._in_the_present():
            where = (self.folder, self._chain_name, node.id, dialog.__name__)
            await self.open(dialog(node, self._stage).about(*where))

    async def action_insert(self) -> None:
        await self._ask(chain_dialogs.insert)

    async def action_edit(self) -> None:
        await self._ask(chain_dialogs.edit)

    async def action_context(self) -> None:
        if self.node and self.node.type not in AGENT_STEPS:
            self.shell.tell(
                "Context goes to a step that an agent does, such as Investigate. Select one first."
            )
        else:
            await self._ask(chain_dialogs.add_context)

    async def action_connect(self) -> None:
        if self.shown:
            await self._ask(partial(chain_dialogs.connect, self.shown.graph))

    @on(Canvas.MenuWanted)
    async def _menu_wanted(self) -> None:
        await self._ask(lambda node, _: menu(self, node.label, _NODE_ACTIONS))

    @on(Canvas.Dragged)
    def _dragged(self, event: Canvas.Dragged) -> None:
        if self.shown:
            self.shell.doings.begin(
                self._stage(
                    chain_dialogs.toggled_edge(self.shown.graph, event.source, event.target)
                )
            )

    def action_remove(self) -> None:
        self.shell.doings.begin(self._stage(Operation("remove", self.canvas.selected)))

    def action_repair(self) -> None:
        if self.shown and self.shown.chain.problems:
            self.shell.doings.begin(self._stage(Operation("repair")))
        else:
            self.shell.tell("The chain is valid: there is nothing to repair.")

    def action_undo(self) -> None:
        self.draft.undo()
        self.reload()

    @on(Canvas.Chosen)
    async def action_choose(self) -> None:
        if (report := self.shown and self.shown.report) and report.states.get(
            self.canvas.selected
        ) == "review":
            await self.action_review()
        else:
            await self.action_edit()

    async def action_review(self) -> None:
        if (report := self.shown and self.shown.report) and report.run.state == "review":
            await self.open(ReviewScreen(self.folder, self.topic_name, report.run.run_id))
        else:
            self.shell.tell("No review is waiting.")

    def action_run(self, afresh: bool = False) -> None:
        async def run(last: str) -> None:
            run = await self.shell.runner.resume(self.folder, self._chain_name, last, afresh=afresh)
            self._followed = self.canvas.selected
            self._did("Ran the chain", why_not="A run stays on record; ctrl+x stops it.")
            self._look_at(self._run_id if run.run_id == last else "")
            if run.state == "review":
                await self.open(ReviewScreen(self.folder, self.topic_name, run.run_id))

        if self.draft.operations:
            self.shell.tell("The chain has to be valid first: u undoes, F repairs.")
        elif shown := self.shown:
            latest = shown.runs[-1].run_id if shown.runs else ""
            self.shell.doings.begin(run(latest if afresh else self._run_id or latest))

    def action_stop(self) -> None:
        async def stop(run_id: str) -> None:
            await self.shell.runner.stop(self.folder, run_id)
            self._did("Stopped the run", why_not="ctrl+r runs the chain again.")

        if self.side.chatting and self.side.chat.thinking:
            self.side.chat.cancel()
        elif self.shown and self.shown.report:
            self.shell.doings.begin(stop(self.shown.report.run.run_id))
        else:
            self.shell.tell("There is no run to stop.")

    def action_apply(self) -> None:
        async def apply() -> None:
            if await self.side.chat.confirm():
                self._did("Applied the proposal", why_not="Edit the chain, or ask the copilot to.")
            else:
                self.shell.report("Checked the proposal again")
            self.reload()

        if self.side.chatting:
            self.shell.doings.begin(apply())
        else:
            self.action_show("copilot")
