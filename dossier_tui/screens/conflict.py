"""Settling one conflict, a dispute at a time, with the result in view."""

from rich.text import Text
from textual import events, getters
from textual.app import ComposeResult
from textual.containers import Container, Vertical, VerticalScroll
from textual.widgets import Static

from dossier_core.model import sections
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import label, shown
from dossier_core.model.listing import Change
from dossier_core.model.result import Result
from dossier_core.model.settlement import Settlement, Side
from dossier_core.model.text import count
from dossier_core.service.commit import Saved
from dossier_core.service.conflicts import Comparison, ConflictDetail, Resolution
from dossier_tui import wording
from dossier_tui.keys import key
from dossier_tui.screens.dialogs import LineDialog, TextDialog
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.widgets.bars import Bar
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.wording import plain, prose

_PANES: tuple[Side, Side] = ("current", "proposed")


class Settlements(dict[str, Settlement]):
    """By conflict, the choices made on a screen that was then left."""


class ConflictScreen(Page):
    DEFAULT_CSS = stylesheet("conflict")
    AUTO_FOCUS = "MarkdownView"
    BINDINGS = [
        key("left,right,tab", "switch", "side", "Point at the other side", show=True),
        key("space", "pick", "pick", "Keep the side that is pointed at", show=True),
        key("b", "pick('both')", "both", "Keep both sides", show=True),
        key("e", "edit", "edit", "Write the result yourself", show=True),
        key("j,down", "step(1)", "next", "Go to the next dispute", show=True),
        key("k,up", "step(-1)", "previous", "Go to the previous dispute"),
        key("ctrl+s,enter", "apply", "apply", "Save the result and close the conflict", show=True),
        key("u,z", "undo", "undo", "Undo the last choice", show=True),
        key("X", "discard", "discard", "Keep the dossier as it is and close the conflict"),
    ]
    result = getters.query_one(MarkdownView)

    def __init__(self, folder: str, conflict_id: str) -> None:
        super().__init__()
        self.folder = folder
        self.conflict_id = conflict_id
        self.detail: ConflictDetail | None = None
        self.settlement = Settlement([], {}, [])
        self.index = 0
        self._side: Side = "current"
        self._applying = False

    @property
    def _settlements(self) -> Settlements:
        return self.shell.kept(Settlements)

    def content(self) -> ComposeResult:
        yield Bar(id="dispute")
        with Container(id="sides"):
            for side in _PANES:
                with VerticalScroll(id=side, classes="pane", can_focus=False):
                    yield Static()
        with Vertical(id="result", classes="pane") as pane:
            pane.border_title = "Result"
            yield Static(id="fields")
            yield MarkdownView()

    def concerns(self, change: Change) -> bool:
        return change.folder == self.folder and not self._applying

    async def _compare(self) -> Result[Comparison]:
        return await self.service.compare(self.folder, self.conflict_id)

    async def _resolve(self, resolution: Resolution) -> Result[Saved]:
        return await self.service.resolve(self.folder, self.conflict_id, resolution)

    async def load(self) -> None:
        detail, settlement = (await self._compare()).data
        if not self.detail or detail.revision != self.detail.revision:
            if earlier := self._settlements.get(self.conflict_id):
                settlement.carry_over(earlier)
            if self.detail:
                kept = " What you wrote is still under e." if settlement.drafts else ""
                self.shell.tell(
                    f"The dossier changed meanwhile. This now compares with its new state.{kept}",
                    "warning",
                )
            self.settlement = self._settlements[self.conflict_id] = settlement
            self.index = next(iter(settlement.undecided), 0)
        self.detail = detail
        self._show()

    def load_failed(self, error: DossierError) -> None:
        if self.detail and error.code == "not_found":
            self.shell.tell("This conflict was settled elsewhere.")
        else:
            self.shell.complain(error)
        self.action_back()

    def _show(self) -> None:
        if not (detail := self.detail):
            return
        settlement, palette = self.settlement, self.palette
        total, left = len(settlement.disputes), len(settlement.undecided)
        merging = detail.conflict.is_merge
        progress = (
            plain(f"{left} to decide", palette.warn)
            if left
            else plain("ready: enter applies", palette.good)
        )
        self.set_title(detail.conflict.name, "Merge" if merging else "Conflict", right=progress)
        self.set_class(not total, "-clean")
        heading = plain("Nothing clashes: the two versions merge as shown.")
        if total:
            heading = Text.assemble(
                (f"{self.index + 1} of {total}  ", palette.muted), self._show_dispute(detail)
            )
        dots = (
            "".join("●" if n in settlement.choices else "○" for n in range(total))
            if total <= 20
            else ""
        )
        self.query_one("#dispute", Bar).show(heading, plain(dots, palette.accent))
        changes = [
            Text.assemble((f"{label(k)}: ", palette.muted), plain(shown(v)))
            for k, v in settlement.updates.items()
        ]
        fields = self.query_one("#fields", Static)
        fields.display = bool(changes)
        fields.update(wording.dotted(changes, palette))
        self.result.show(settlement.body, detail.sources)
        # A merge opens on both sides' decisions, which is where the two topics may contradict each other.
        decisions = sections.span(settlement.body, "Decisions") if merging else range(0)
        self.result.reveal(settlement.span(self.index) or decisions, mark=True)

    def _show_dispute(self, detail: ConflictDetail) -> Text:
        dispute, choice = (
            self.settlement.disputes[self.index],
            self.settlement.choices.get(self.index),
        )
        sides = (
            wording.numbered(text.strip("\n"), detail.sources)
            for text in (dispute.current, dispute.proposed)
        )
        texts = wording.word_difference(next(sides), next(sides), self.palette)
        for side, text, title in zip(_PANES, texts, detail.labels, strict=True):
            pane = self.query_one(f"#{side}")
            kept = choice is not None and choice.side in (side, "both")
            pane.border_title = plain(
                f"{'▶ ' if side == self._side else ''}{title}{' ✓ kept' if kept else ''}"
            )
            pane.set_class(side == self._side, "-pointed").set_class(kept, "-kept")
            pane.query_one(Static).update(text or prose("(nothing)", self.palette.muted))
        edited = plain(
            "· your own text" if choice and choice.side == "edited" else "", self.palette.good
        )
        return Text.assemble(
            plain(dispute.title[:1].upper() + dispute.title[1:], "bold"), " ", edited
        )

    def on_click(self, event: events.Click) -> None:
        for side in _PANES:
            if self.query_one(f"#{side}").region.contains_point(event.screen_offset):
                self._side = side
                self.action_pick()

    def action_switch(self) -> None:
        self._side = _PANES[self._side == "current"]
        self._show()

    def action_step(self, step: int) -> None:
        self.index = (self.index + step) % max(1, len(self.settlement.disputes))
        self._show()

    def _advance(self) -> None:
        undecided = self.settlement.undecided
        self.index = next(
            (n for n in undecided if n > self.index), next(iter(undecided), self.index)
        )
        self._show()

    def action_pick(self, side: Side | None = None) -> None:
        if not self.settlement.disputes:
            self.shell.tell("There is nothing to pick. Enter applies the merge.")
            return
        try:
            self.settlement.pick(self.index, side or self._side)
        except DossierError as error:
            self.shell.tell(error.message)
        else:
            self._advance()

    async def action_edit(self) -> None:
        settlement, index = self.settlement, self.index
        if not settlement.disputes:
            self.shell.tell("There is nothing to edit here. Enter applies the merge.")
            return
        dispute, choice = settlement.disputes[index], settlement.choices.get(index)

        async def keep(text: str) -> None:
            if dispute not in self.settlement.disputes:
                raise DossierError(
                    "concurrent_edit",
                    "This part changed while you typed. Esc keeps your text; look again.",
                )
            self.settlement.edit(self.settlement.disputes.index(dispute), text)
            self._advance()

        text = (
            choice.text
            if choice
            else settlement.drafts.get(dispute.title, getattr(dispute, self._side))
        )
        dialog = LineDialog if dispute.field not in ("", "open_questions") else TextDialog
        await self.open(dialog(dispute.title, text, keep).about(self.conflict_id, dispute.title))

    def action_undo(self) -> None:
        if (index := self.settlement.undo()) is None:
            self.shell.tell("There is nothing to undo.")
        else:
            self.index = index
            self._show()

    def action_apply(self) -> None:
        if undecided := self.settlement.undecided:
            self.shell.tell(
                f"{count(len(undecided), 'dispute')} to decide first: space keeps a side, b keeps both."
            )
            self.index = undecided[0]
            self._show()
        elif self.detail:
            self._settle(
                Resolution("", self.settlement.body, self.settlement.updates, self.detail.revision)
            )

    def action_discard(self) -> None:
        self._settle(Resolution("discard"))

    def _settle(self, resolution: Resolution) -> None:
        async def settle() -> None:
            try:
                result = await self._resolve(resolution)
            except DossierError:
                self._applying = False
                self.reload()
                raise
            self._settlements.pop(self.conflict_id, None)
            merged = self.detail and self.detail.conflict.is_merge and resolution.keep != "discard"
            self.shell.settled(
                result, "Merged the other topic in" if merged else "Settled the conflict"
            )
            self.action_back()

        if not self._applying:
            self._applying = True
            self.shell.doings.begin(settle())
