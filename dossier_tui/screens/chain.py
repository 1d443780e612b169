"""The chain screen's keys, and what edits and runs the chain. `chain_page.py` shows it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from textual import on
from textual.binding import Binding

from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import AGENT_STEPS, Node
from dossier_core.service.chain_cards import Applied
from dossier_tui.doings import Doing
from dossier_tui.keys import TYPING_HELP_KEY, UNDO_KEY, hint_key, key
from dossier_tui.screens import chain_dialogs, chain_known
from dossier_tui.screens.chain_page import ChainPage
from dossier_tui.screens.commands import menu
from dossier_tui.screens.dialogs import Dialog
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.screens.review import ReviewScreen
from dossier_tui.widgets.canvas import Canvas

_BESIDE_TYPING = ("tab", "shift+tab", "pagedown", "pageup", "escape")
_NOT_VALID_YET = "The chain has to be valid first: u undoes, F repairs."
_COPILOT_ACTIONS = ("pane", "page", "apply", "stop")
_NODE_ACTIONS = ("edit", "insert", "connect", "context", "remove")


def _works_while_typing(binding: Binding) -> bool:
    first_key, _, _others = binding.key.partition(",")
    return "ctrl+" in first_key or binding.key in _BESIDE_TYPING


class ChainScreen(ChainPage):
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
        key("I", "memory", "goals", "Edit your goals and preferences, which the copilot is told"),
        key("g", "go", "go to", "Go to another of this topic's chains"),
        key("c,ctrl+n", "create", "new", "Make a chain from a template", show=True),
    ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.shown or action in ("create", "go", "memory"):
            return True
        if self.has_no_chain and action in _COPILOT_ACTIONS:
            return action == "pane" or self.side.chatting
        is_on_every_page = hasattr(Page, f"action_{action}")
        return is_on_every_page and action != "undo"

    def usable_keys(self) -> list[Binding]:
        keys = super().usable_keys()
        if not self.side.chatting:
            return [self._offered_if_due(binding) for binding in keys]
        usable = []
        for binding in filter(_works_while_typing, keys):  # letters go to the question
            in_footer = binding.show or binding.action == "apply"
            usable.append(replace(binding, show=in_footer))
        return [*usable, TYPING_HELP_KEY]

    def _offered_if_due(self, binding: Binding) -> Binding:
        report = self.report
        if binding.action == "review" and report and report.run.state == "review":
            return replace(binding, show=True)
        return binding

    async def action_create(self) -> None:
        async def create(template: str, goal: str, workspace: str) -> None:
            name = await self.service.unused_chain_name(self.folder, template)
            result = await self.service.new_chain(self.folder, name, template, goal, workspace)
            for warning in result.warnings:
                self.shell.tell(warning, "warning")
            self._did(f"Created the chain {name}", why_not="It does nothing until it is run.")
            await self._switch_to(name)

        await self.open(chain_dialogs.new_chain(create).about(self.folder, "new chain"))

    async def action_memory(self) -> None:
        await self.open(await chain_known.editor(self.shell, self.folder, saved=self.reload))

    def _did(self, what: str, *, why_not: str) -> None:
        self.shell.doings.add(Doing(what, self.folder, why_not=why_not))

    def _refuses_edits(self) -> bool:
        """Whether an earlier run is in view. If so, the person is told."""
        if self._run_id:
            self.shell.tell("This is the chain as an earlier run had it. Esc returns to today's.")
        return bool(self._run_id)

    async def _stage(self, operation: Operation) -> None:
        if self._refuses_edits():
            return
        await self.draft.add(operation)
        self.reload()

    async def _ask(
        self, what: str, make: Callable[[Node, chain_dialogs.Stage], Dialog[Any]]
    ) -> None:
        """Open a dialog about the selected node. `what` tells its draft from the others'."""
        node = self.node
        if not node or self._refuses_edits():
            return
        dialog = make(node, self._stage)
        await self.open(dialog.about(self.folder, self._chain_name, node.id, what))

    async def action_insert(self) -> None:
        await self._ask("insert", chain_dialogs.insert)

    async def action_edit(self) -> None:
        await self._ask("edit", chain_dialogs.edit)

    async def action_context(self) -> None:
        if self.node and self.node.type not in AGENT_STEPS:
            self.shell.tell(
                "Context goes to a step that an agent does, such as Investigate. Select one first."
            )
        else:
            await self._ask("context", chain_dialogs.add_context)

    async def action_connect(self) -> None:
        if self.shown:
            await self._ask("connect", partial(chain_dialogs.connect, self.shown.graph))

    @on(Canvas.MenuWanted)
    async def _menu_wanted(self) -> None:
        await self._ask("menu", lambda node, _: menu(self, node.label, _NODE_ACTIONS))

    @on(Canvas.Dragged)
    def _dragged(self, event: Canvas.Dragged) -> None:
        if self.shown:
            operation = chain_dialogs.toggled_edge(self.shown.graph, event.source, event.target)
            self.shell.doings.begin(self._stage(operation))

    def action_remove(self) -> None:
        self.shell.doings.begin(self._stage(Operation("remove", self.canvas.selected)))

    async def action_repair(self) -> None:
        if self.shown and self.shown.chain.lost_request:
            await self._ask("repair", partial(chain_dialogs.restore, self.shown.chain.lost_request))
        elif self.shown and self.shown.chain.problems:
            self.shell.doings.begin(self._stage(Operation("repair")))
        else:
            self.shell.tell("The chain is valid: there is nothing to repair.")

    def action_undo(self) -> None:
        self.draft.undo()
        self.reload()

    @on(Canvas.Chosen)
    async def action_choose(self) -> None:
        if self.report and self.report.states.get(self.canvas.selected) == "review":
            await self.action_review()
        else:
            await self.action_edit()

    async def action_review(self) -> None:
        report = self.report
        if report and report.run.state == "review":
            await self.open(ReviewScreen(self.folder, self.topic_name, report.run.run_id))
        else:
            self.shell.tell("No review is waiting.")

    def action_run(self, afresh: bool = False) -> None:
        if self.draft.operations:
            self.shell.tell(_NOT_VALID_YET)
            return
        if not self.shown:
            return
        run_id = ""
        if self._run_id and not afresh:
            run_id = self._run_id
        elif self.shown.runs:
            run_id = self.shown.runs[-1].run_id
        self.shell.doings.begin(self._resume(run_id, afresh=afresh))

    async def _resume(self, run_id: str, *, afresh: bool) -> None:
        run = await self.shell.runner.resume(self.folder, self._chain_name, run_id, afresh=afresh)
        self._followed = self.canvas.selected
        self._did(
            "Ran the chain",
            why_not=f"A run stays on record; {hint_key('stop', 'ctrl+x')} stops it.",
        )
        if run.run_id == run_id:
            self._look_at(self._run_id)
        else:
            self._look_at("")
        if run.state == "review":
            await self.open(ReviewScreen(self.folder, self.topic_name, run.run_id))

    def action_stop(self) -> None:
        async def stop(run_id: str) -> None:
            await self.shell.runner.stop(self.folder, run_id)
            self._did(
                "Stopped the run", why_not=f"{hint_key('run', 'ctrl+r')} runs the chain again."
            )

        if self.side.chatting and self.side.chat.thinking:
            self.side.chat.cancel()
        elif self.report:
            self.shell.doings.begin(stop(self.report.run.run_id))
        else:
            self.shell.tell("There is no run to stop.")

    def action_apply(self) -> None:
        async def apply() -> None:
            applied = await self.side.chat.confirm()
            if applied:
                await self._follow_up(applied)
            else:
                self.shell.report("Checked the proposal again")
            self.reload()

        if not self.side.chatting:
            self.action_show("copilot")
        elif self.draft.operations and self.side.chat.sets_a_run_going:
            self.shell.tell(_NOT_VALID_YET)
        else:
            self.shell.doings.begin(apply())

    async def _follow_up(self, applied: Applied) -> None:
        for warning in applied.warnings:
            self.shell.tell(warning, "warning")
        why_not = applied.why_not
        if applied.built:
            await self._switch_to(applied.built)
        if applied.run:
            why_not = f"A run stays on record; {hint_key('stop', 'ctrl+x')} stops it."
            self._followed = self.canvas.selected
            self._look_at("")
            if applied.run.state == "step":
                self.shell.runner.start(self.folder, applied.run.run_id)
        self._did("Applied the proposal", why_not=why_not)
