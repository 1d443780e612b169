"""A dossier's chain on a canvas, following its run. `chain.py` adds editing and running."""

from contextlib import suppress

from rich.text import Text
from textual import getters, on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from dossier_core.chains.graph import Node
from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName
from dossier_core.service.chain_reports import Report
from dossier_core.service.chain_viewing import ChainView
from dossier_tui.keys import hint_key
from dossier_tui.screens import chain_panes
from dossier_tui.screens.chain_draft import ChainDraft
from dossier_tui.screens.chain_side import PANES, ChainSide
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.dialogs import Option, PickDialog
from dossier_tui.widgets.canvas import Canvas
from dossier_tui.wording import plain, prose

_LOOK_SECONDS = 1


def _node_states(report: Report | None, *, working: bool) -> dict[str, str]:
    """Each node's state, as the canvas is to draw it."""
    if not report:
        return {}
    drawn_as = {}
    if working:
        drawn_as["step"] = "working"
    elif report.run.stopped:
        drawn_as["failed"] = "stopped"
    return {node: drawn_as.get(state, state) for node, state in report.states.items()}


class ChainPage(DetailPage):
    canvas = getters.query_one(Canvas)
    side = getters.query_one(ChainSide)
    notices = getters.query_one("#notices", Static)

    def __init__(self, folder: FolderName, name: str) -> None:
        super().__init__(folder, name)
        self.shown: ChainView | None = None
        self.has_no_chain = False  # as against one that cannot be read
        self._chain_name = ""
        self._run_id = ""  # a run that is being looked at on its own graph
        self._signature: object = None
        self._followed = ""  # the selection follows the run until the person moves it elsewhere

    def content(self) -> ComposeResult:
        with Horizontal():
            yield Canvas()
            yield ChainSide(self.folder)
        yield Static(id="notices")  # below, so that the boxes stay where the mouse left them

    @property
    def draft(self) -> ChainDraft:
        return ChainDraft(self.shell, self.folder, self._chain_name)

    @property
    def node(self) -> Node | None:
        if not self.shown:
            return None
        nodes = self.shown.graph.nodes
        return next((node for node in nodes if node.id == self.canvas.selected), None)

    @property
    def report(self) -> Report | None:
        """Of the run in view."""
        if not self.shown:
            return None
        return self.shown.report

    def on_mount(self) -> None:
        self.set_interval(_LOOK_SECONDS, self._follow_files)

    async def _follow_files(self) -> None:
        if not self.is_active:
            return
        with suppress(DossierError):  # the topic has gone, which the next load says
            signature = await self.service.chain_files_signature(self.folder)
            if signature != self._signature:
                self.reload()

    async def _view(self) -> ChainView | None:
        """The chain with the unsaved edits, which are dropped if they no longer fit."""
        chain = self._chain_name
        run_id = self._run_id
        unsaved = self.draft.operations
        try:
            return await self.service.view_chain(self.folder, chain, run_id, list(unsaved))
        except DossierError as error:
            if not unsaved:
                raise
            # If the file cannot be read, this raises too, and the edits wait for it.
            shown = await self.service.view_chain(self.folder, chain, run_id)
            unsaved.clear()
            problem = "The chain's file changed, and your unsaved edits no longer fit"
            self.shell.tell(f"{problem}: {error.message}", "warning")
            return shown

    async def load(self) -> None:
        asked_for = self._chain_name
        self._signature = await self.service.chain_files_signature(self.folder)
        shown = await self._view()
        self.has_no_chain = not shown
        if not shown and self.side.chatting:
            await self._show_copilot_alone()
            return
        if not shown:
            self._show_only(_no_chain())
            return
        if shown.chain.name != asked_for:
            await self._switch_to(shown.chain.name)
            if self.draft.operations:  # they were waiting for it
                self.reload()
                return
        before = self.report
        self.shown = shown
        self._show_graph(shown)
        self._follow(shown, before)
        await self.side.show(shown, self.node)

    async def _show_copilot_alone(self) -> None:
        self.shown = None
        self.set_title("Chain")
        self.remove_class("-empty")
        self.canvas.display = False
        self.notices.display = False
        self.set_focus(self.side.question)
        self.show_keys()
        await self.side.show(None, None)

    def _follow(self, shown: ChainView, before: Report | None) -> None:
        """Select the node that the run has reached, unless the person has selected another."""
        if not shown.reached:
            return
        same_run = before and shown.report and before.run.run_id == shown.report.run.run_id
        selected = self.canvas.selected
        left_behind = selected == self._followed and selected != shown.reached
        if left_behind or not same_run:
            self.canvas.select(shown.reached)
            self._followed = shown.reached

    def load_failed(self, error: DossierError) -> None:
        self.has_no_chain = False
        self._show_only(error.message)

    def _show_only(self, message: str) -> None:
        self.shown = None
        self.set_title("Chain")
        self.add_class("-empty")
        self.notices.update(prose(message))
        self.notices.display = True
        self.show_keys()

    def _show_graph(self, shown: ChainView) -> None:
        report = shown.report
        palette = self.palette
        working = report is not None and report.run.run_id in self.shell.runner.tasks
        faulty: set[str] = set()
        if not shown.past_graph:
            faulty = {problem.node for problem in shown.chain.problems}
        self.canvas.show(shown.graph, _node_states(report, working=working), faulty)
        standing = chain_panes.standing(report, working=working)
        self.set_title(shown.chain.name, right=plain(standing, palette.muted))

        faults, notes = chain_panes.notices(shown, unsaved=bool(self.draft.operations))
        rows = [prose(fault, palette.bad) for fault in faults]
        rows += [prose(note, palette.warn) for note in notes]
        self.remove_class("-empty")
        self.canvas.display = True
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
        if self.has_no_chain:
            self.action_show("node" if self.side.chatting else "copilot")
            return
        index = PANES.index(self.side.pane) + by
        self.action_show(PANES[index % len(PANES)])

    def action_show(self, pane: str) -> None:
        self.side.turn_to(pane)
        if self.side.chatting:
            self.set_focus(self.side.question)
        else:
            self.set_focus(self.canvas)
        self.reload()

    def action_back(self) -> None:
        if self.side.chatting:
            self.action_show("node")
            return
        if self._run_id:
            self._look_at("")
            return
        if self.draft.operations:
            message = "The chain is not valid, so these edits are kept only until you quit."
            self.shell.tell(message, "warning")
        super().action_back()

    def _look_at(self, run_id: str) -> None:
        """Show a run on its own graph or, given none, today's chain."""
        if self.shown and run_id in self.shown.stops:
            self._run_id = run_id
        else:
            self._run_id = ""
        self.reload()

    def action_other_run(self, by: int) -> None:
        stops = self.shown.stops if self.shown else [""]
        here = len(stops) - 1
        if self._run_id in stops:
            here = stops.index(self._run_id)
        if 0 <= here + by < len(stops):
            self._look_at(stops[here + by])
        elif by < 0:
            self.shell.tell("There is no earlier run.")
        else:
            self.shell.tell("There is no later run.")

    @on(ChainSide.RunPicked)
    def _run_picked(self, event: ChainSide.RunPicked) -> None:
        self._look_at(event.run_id)

    async def _switch_to(self, name: str) -> None:
        self._chain_name = name
        self._run_id = ""

    async def action_go(self) -> None:
        overview = await self.service.chain_overview(self.folder)
        options = [Option(name, plain(name)) for name in overview.data.chains]
        await self.open(PickDialog("Go to chain", options, self._switch_to))


def _no_chain() -> str:
    return (
        f"This topic has no chain. Press {hint_key('create', 'c')} to make one from a template, "
        f"or {hint_key('pane(1)', 'tab')} to tell the copilot what you want made."
    )
