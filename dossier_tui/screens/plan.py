"""A topic's plan, following its file as steps are finished."""

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName
from dossier_core.plans.state import Step
from dossier_core.service.planning import Status
from dossier_tui.keys import hint_key, key
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.page import stylesheet
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain, with_commands

_BAR_COLUMNS = 30


class PlanScreen(DetailPage):
    DEFAULT_CSS = stylesheet("plan")
    AUTO_FOCUS = "Table"
    BINDINGS = [key("y", "copy", "copy prompt", "Copy the prompt for what comes next", show=True)]

    def __init__(self, folder: FolderName, name: str) -> None:
        super().__init__(folder, name)
        self._status = Status("", "")
        self.table = Table[Step](
            [Column("", width=20, stretch=1)], self._cells, lambda step: step.title
        )

    def content(self) -> ComposeResult:
        yield Static(id="about")
        yield self.table

    def _cells(self, step: Step) -> list[Text]:
        palette = self.palette
        looks = {
            "done": ("✓", palette.muted),
            "current": ("▶", f"bold {palette.accent}"),
            "todo": ("○", ""),
        }
        mark, style = looks.get(step.state, ("?", palette.bad))
        row = Text.assemble(" " * step.depth, plain(f"{mark} {step.title}", style))
        if step.state == "done" and step.title in self._status.without_evidence:
            row.append("  no evidence", palette.warn)
        return [row]

    def _progress_bar(self, status: Status) -> Text:
        filled = _BAR_COLUMNS * status.done // max(status.total, 1)
        return Text.assemble(
            ("━" * filled, self.palette.good),
            ("─" * (_BAR_COLUMNS - filled), self.palette.muted),
            f"  {status.progress}",
        )

    async def load(self) -> None:
        status = (await self.service.plan_status(self.folder)).data
        moved_on = status.current != self._status.current
        self._status = status
        palette = self.palette
        self.set_title("Plan", right=plain(status.feature, palette.muted))

        rows = [self._progress_bar(status)]
        phases = [step.phase for step in status.steps if step.state == "current" and step.phase]
        rows += [plain(phase, palette.muted) for phase in phases]
        rows += [plain(f"{status.file}, {error}", palette.bad) for error in status.errors]
        rows += [Text.assemble(("risk ", palette.warn), plain(risk)) for risk in status.risks]
        self.query_one("#about", Static).update(Text("\n").join(rows))

        cursor = None
        states = [step.state for step in status.steps]
        if moved_on and "current" in states:
            cursor = states.index("current")
        advice = f"No steps yet. Press {hint_key('copy', 'y')} to copy the prompt that writes them."
        self.table.show(status.steps, advice, cursor)
        self._set_has_plan(True)

    def load_failed(self, error: DossierError) -> None:
        self.set_title("Plan")
        self.query_one("#about", Static).update(with_commands(error.message, self.palette))
        self.table.show([])
        self._set_has_plan(False)

    def _set_has_plan(self, has_plan: bool) -> None:
        self.set_class(not has_plan, "-empty")
        self.show_keys()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "copy":
            return not self.has_class("-empty")
        return super().check_action(action, parameters)

    def action_copy(self) -> None:
        async def copy() -> None:
            found = (await self.service.plan_prompt("run", self.folder)).data
            if found.kind == "complete":
                self.shell.tell("Every step is done.")
            else:
                await self.shell.copy(found.prompt, f"the {found.kind} prompt")

        self.shell.spawn(copy())
