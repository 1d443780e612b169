"""A topic's plan, following its file as steps are finished."""

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static

from dossier_core.model.errors import DossierError
from dossier_core.plans.state import Step
from dossier_core.service.planning import Status
from dossier_tui.keys import key
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.page import stylesheet
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain, prose

_BAR = 30


class PlanScreen(DetailPage):
    DEFAULT_CSS = stylesheet("plan")
    AUTO_FOCUS = "Table"
    BINDINGS = [key("y", "copy", "copy prompt", "Copy the prompt for what comes next", show=True)]

    def __init__(self, folder: str, name: str) -> None:
        super().__init__(folder, name)
        self._status = Status("", "")
        self.table = Table[Step]([Column("", 20, 1)], self._cells, lambda step: step.title)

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
        unproven = (
            "  no evidence"
            if step.state == "done" and step.title in self._status.without_evidence
            else ""
        )
        return [
            Text.assemble(
                " " * step.depth, plain(f"{mark} {step.title}", style), (unproven, palette.warn)
            )
        ]

    async def load(self) -> None:
        earlier, palette = self._status, self.palette
        self._status = found = (await self.service.plan_status(self.folder)).data
        self.set_title("Plan", right=plain(found.feature, palette.muted))
        full = _BAR * found.done // max(found.total, 1)
        rows = [
            Text.assemble(
                ("━" * full, palette.good),
                ("─" * (_BAR - full), palette.muted),
                f"  {found.progress}",
            )
        ]
        rows += [plain(f"STATE.md, {error}", palette.bad) for error in found.errors]
        rows += [Text.assemble(("risk ", palette.warn), plain(risk)) for risk in found.risks]
        self.query_one("#about", Static).update(Text("\n").join(rows))
        current = next((n for n, step in enumerate(found.steps) if step.state == "current"), None)
        advice = "No steps yet. Press y to copy the prompt that writes them."
        self.table.show(found.steps, advice, current if found.current != earlier.current else None)

    def load_failed(self, error: DossierError) -> None:
        self.set_title("Plan")
        self.query_one("#about", Static).update(prose(error.message))
        self.table.show([])

    def action_copy(self) -> None:
        async def copy() -> None:
            found = (await self.service.plan_prompt("run", self.folder)).data
            if found.kind == "complete":
                self.shell.tell("Every step is done.")
            else:
                await self.shell.copy(found.prompt, f"the {found.kind} prompt")

        self.shell.spawn(copy())
