"""A review gate: what the chain has made or found, and the person's answer."""

from rich.text import Text
from textual import getters, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from dossier_core.chains.outputs import Fact
from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName
from dossier_core.service.chain_driver import Progress
from dossier_core.service.chain_reports import Gate
from dossier_tui.doings import Doing
from dossier_tui.keys import hint_key, key
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.dialogs import LineDialog
from dossier_tui.screens.page import stylesheet
from dossier_tui.widgets.lines import DiffView, LinesView
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import dotted, plain

_QUESTIONS = {"changes": "What should change?", "reject": "Reject, because (optional)"}

_COLUMNS = (
    Column("", width=9),
    Column("Fact", width=24, stretch=3, most=100, wraps=True),
    Column("Source", width=12, stretch=1, most=50),
    Column("Sure", width=6),
)


class FactMarks(dict[str, dict[str, bool]]):
    """By run and then by fact, whether the person approves it. Kept until the gate is answered."""


def _what_follows(run: Progress) -> str:
    if run.state == "step":
        return f"{run.node} is next: {hint_key('run', 'ctrl+r')} on the chain runs it"
    if run.state == "failed":
        return run.reason
    return f"the run is at: {run.state}"


class ReviewScreen(DetailPage):
    DEFAULT_CSS = stylesheet("review")
    BINDINGS = [
        key("space", "mark", "fact", "Approve or reject the fact under the cursor", show=True),
        key("ctrl+s", "approve", "approve", "Approve, with the facts as marked", show=True),
        key(
            "e",
            "answer('changes')",
            "ask for changes",
            "Have the step redone, with a note",
            show=True,
        ),
        key("X", "answer('reject')", "reject", "Reject the work", show=True),
        key("u", "undo", "undo", "Undo the last mark"),
        key("tab", "focus_next", "scroll the output", "Move between the facts and the output"),
    ]
    diff = getters.query_one("#diff", DiffView)
    text = getters.query_one("#text", LinesView)

    def __init__(self, folder: FolderName, name: str, run_id: str) -> None:
        super().__init__(folder, name)
        self._run_id = run_id
        self._gate: Gate | None = None
        self._undo: list[dict[str, bool]] = []
        self._answering = False
        self.table = Table[Fact](_COLUMNS, self._cells, lambda fact: fact.id)

    def content(self) -> ComposeResult:
        yield self.table
        yield Static(id="fact")
        with Vertical(classes="pane"):
            yield DiffView(id="diff")
            yield LinesView(id="text")

    @property
    def _marked(self) -> dict[str, bool]:
        return self.shell.kept(FactMarks).setdefault(self._run_id, {})

    def _is_approved(self, fact: Fact) -> bool:
        return self._marked.get(fact.id, fact.approval != "rejected")

    def _cells(self, fact: Fact) -> list[Text]:
        palette = self.palette
        if self._is_approved(fact):
            mark = plain("✓ approve", palette.good)
        else:
            mark = plain("✗ reject", palette.bad)
        return [
            mark,
            plain(fact.claim),
            plain(fact.source or "none given", palette.muted),
            plain(fact.confidence, palette.muted),
        ]

    async def load(self) -> None:
        if self._answering:
            return
        first_load = self._gate is None
        gate = await self.service.gate(self.folder, self._run_id)
        self._gate = gate
        self.set_title(gate.report.run.chain, "Review")

        facts = [fact for fact in gate.report.facts if fact.source_type != "user"]
        self.table.display = bool(facts)
        self.table.styles.height = len(facts) + 1
        self.table.show(facts)

        self.diff.display = gate.is_diff
        self.text.display = not gate.is_diff
        view = self.diff if gate.is_diff else self.text
        view.show(gate.text)
        self.query_one(".pane").border_title = plain(gate.subject)
        if first_load:
            self.set_focus(self.table if facts else view)

    def load_failed(self, error: DossierError) -> None:
        self.shell.complain(error)
        self.action_back()

    @on(Table.Chosen)
    def action_mark(self) -> None:
        fact = self.table.current
        if fact:
            self._undo.append(dict(self._marked))
            self._marked[fact.id] = not self._is_approved(fact)
            self.table.show(self.table.rows)
        else:
            self.shell.tell("This review has no facts to judge.")

    def action_undo(self) -> None:
        if self._undo:
            self.shell.kept(FactMarks)[self._run_id] = self._undo.pop()
            self.table.show(self.table.rows)
        else:
            self.shell.tell("There is nothing to undo.")

    @on(Table.Highlighted)
    def _show_whole_fact(self) -> None:
        """The table may cut a claim short, and nobody should approve half of one."""
        fact = self.table.current
        whole = self.query_one("#fact", Static)
        whole.display = fact is not None
        if fact:
            whole.update(
                dotted([plain(fact.claim), plain(fact.source, self.palette.muted)], self.palette)
            )

    async def _answer(self, decision: str, note: str) -> None:
        if not self._gate or self._answering:
            return
        self._answering = True
        events_seen = len(self._gate.report.log)
        shown = {fact.id for fact in self.table.rows}
        marks = {fact_id: mark for fact_id, mark in self._marked.items() if fact_id in shown}
        try:
            result = await self.service.review(
                self.folder, self._run_id, decision, note, marks, events_seen
            )
        except DossierError:
            self._answering = False
            raise
        del self.shell.kept(FactMarks)[self._run_id]
        self.app.clear_notifications()  # that it waits
        what = f"Answered · {_what_follows(result.data)}"
        why_not = "The answer is part of the run's record."
        self.shell.doings.add(Doing(what, self.folder, why_not=why_not))
        self.action_back()

    def on_screen_resume(self) -> None:
        if self._answering:  # from the note's dialog
            self.action_back()

    def action_approve(self) -> None:
        self.shell.doings.begin(self._answer("approve", ""))

    async def action_answer(self, decision: str) -> None:
        title = _QUESTIONS[decision]
        dialog = LineDialog(title, "", lambda note: self._answer(decision, note))
        await self.open(dialog.about(self.folder, self._run_id, decision))
