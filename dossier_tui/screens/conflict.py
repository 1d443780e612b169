"""Settling one conflict, a dispute at a time, with the result in view."""

from rich.text import Text
from textual import events, getters
from textual.app import ComposeResult
from textual.containers import Container, Vertical, VerticalScroll
from textual.widgets import Static

from dossier_core.model import sections
from dossier_core.model.date_format import stored_day_text, with_stamps_respelled
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import label, shown
from dossier_core.model.listing import Change
from dossier_core.model.result import Result
from dossier_core.model.settlement import Settlement, Side, as_shown
from dossier_core.model.text import count
from dossier_core.service.commit import Saved
from dossier_core.service.conflicts import Comparison, ConflictDetail, Resolution
from dossier_tui import wording
from dossier_tui.keys import key
from dossier_tui.screens.dialogs import Dialog, LineDialog, TextDialog
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.widgets.bars import Bar
from dossier_tui.widgets.markdown import MarkdownView
from dossier_tui.wording import plain, prose

_PANES: tuple[Side, Side] = ("current", "proposed")
_MOST_DOTS = 20


def _readable(text: str, detail: ConflictDetail) -> str:
    return with_stamps_respelled(wording.numbered(text.strip("\n"), detail.sources))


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
        key("ctrl+down", "scroll_dispute(3)", "scroll down", "Scroll a long dispute down"),
        key("ctrl+up", "scroll_dispute(-3)", "scroll up", "Scroll a long dispute up"),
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
        with VerticalScroll(id="base", classes="pane", can_focus=False) as base:
            base.border_title = "Both started from"
            yield Static()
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
            earlier = self._settlements.get(self.conflict_id)
            if earlier:
                settlement.carry_over(earlier)
            if self.detail:
                message = "The dossier changed meanwhile. This now compares with its new state."
                if settlement.drafts:
                    message += " What you wrote is still under e."
                self.shell.tell(message, "warning")
            self.settlement = settlement
            self._settlements[self.conflict_id] = settlement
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
        if not self.detail:
            return
        self._show_title(self.detail)
        self._show_dispute(self.detail)
        self._show_result(self.detail)

    def _show_title(self, detail: ConflictDetail) -> None:
        undecided = len(self.settlement.undecided)
        if undecided:
            progress = plain(f"{undecided} to decide", self.palette.warn)
        else:
            progress = plain("ready: enter applies", self.palette.good)
        kind = "Merge" if detail.conflict.is_merge else "Conflict"
        self.set_title(detail.conflict.name, kind, right=progress)

    def _show_result(self, detail: ConflictDetail) -> None:
        settlement = self.settlement
        changes = []
        for field, value in settlement.updates.items():
            text = shown(value)
            if field == "due_date":
                text = stored_day_text(text)
            changes.append(Text.assemble((f"{label(field)}: ", self.palette.muted), plain(text)))
        fields = self.query_one("#fields", Static)
        fields.display = bool(changes)
        fields.update(wording.dotted(changes, self.palette))
        self.result.show(settlement.body, detail.sources)
        marked = settlement.span(self.index)
        if not marked and detail.conflict.is_merge:
            # Both sides' decisions are where the two topics may contradict each other.
            marked = sections.span(settlement.body, "Decisions")
        self.result.reveal(marked or range(0), mark=True)

    def _show_dispute(self, detail: ConflictDetail) -> None:
        bar = self.query_one("#dispute", Bar)
        self.set_class(not self.settlement.disputes, "-clean")
        if not self.settlement.disputes:
            bar.show(plain("Nothing clashes: the two versions merge as shown."), Text())
            return
        dispute = as_shown(self.settlement.disputes[self.index])
        self._show_base(dispute.base, detail)
        current = _readable(dispute.current, detail)
        proposed = _readable(dispute.proposed, detail)
        texts = wording.word_difference(current, proposed, self.palette)
        for side, text, title in zip(_PANES, texts, detail.labels, strict=True):
            self._show_side(side, text, title)
        bar.show(self._heading(dispute.title), self._dots())

    def _show_base(self, base: str | None, detail: ConflictDetail) -> None:
        pane = self.query_one("#base")
        pane.set_class(base is not None, "-known")
        text = _readable(base or "", detail) or "(nothing)"
        pane.query_one(Static).update(prose(text, self.palette.muted))

    def action_scroll_dispute(self, lines: int) -> None:
        for pane in self.query(VerticalScroll):
            pane.scroll_relative(y=lines, animate=False)

    def _show_side(self, side: Side, text: Text, title: str) -> None:
        choice = self.settlement.choices.get(self.index)
        kept = choice is not None and choice.side in (side, "both")
        pointed = side == self._side
        if pointed:
            title = f"▶ {title}"
        if kept:
            title += " ✓ kept"
        pane = self.query_one(f"#{side}")
        pane.border_title = plain(title)
        pane.set_class(pointed, "-pointed")
        pane.set_class(kept, "-kept")
        pane.query_one(Static).update(text or prose("(nothing)", self.palette.muted))

    def _heading(self, title: str) -> Text:
        place = f"{self.index + 1} of {len(self.settlement.disputes)}  "
        capitalised = title[:1].upper() + title[1:]
        heading = Text.assemble((place, self.palette.muted), plain(capitalised, "bold"), " ")
        choice = self.settlement.choices.get(self.index)
        if choice and choice.side == "edited":
            heading.append(plain("· your own text", self.palette.good))
        return heading

    def _dots(self) -> Text:
        """One for each dispute, filled once it is decided."""
        total = len(self.settlement.disputes)
        if total > _MOST_DOTS:
            return Text()
        dots = ["●" if index in self.settlement.choices else "○" for index in range(total)]
        return plain("".join(dots), self.palette.accent)

    def on_click(self, event: events.Click) -> None:
        for side in _PANES:
            if self.query_one(f"#{side}").region.contains_point(event.screen_offset):
                self._side = side
                self.action_pick()

    def action_switch(self) -> None:
        self._side = "proposed" if self._side == "current" else "current"
        self._show()

    def action_step(self, step: int) -> None:
        self.index = (self.index + step) % max(1, len(self.settlement.disputes))
        self._show()

    def _advance(self) -> None:
        undecided = self.settlement.undecided
        later = [index for index in undecided if index > self.index]
        if later:
            self.index = later[0]
        elif undecided:
            self.index = undecided[0]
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
        settlement = self.settlement
        if not settlement.disputes:
            self.shell.tell("There is nothing to edit here. Enter applies the merge.")
            return
        dispute = settlement.disputes[self.index]
        choice = settlement.choices.get(self.index)

        async def keep(text: str) -> None:
            if dispute not in self.settlement.disputes:
                raise DossierError(
                    "concurrent_edit",
                    "This part changed while you typed. Esc keeps your text; look again.",
                )
            self.settlement.edit(self.settlement.disputes.index(dispute), text)
            self._advance()

        if choice:
            text = choice.text
        else:
            pointed_at = getattr(dispute, self._side)
            text = settlement.drafts.get(dispute.title, pointed_at)
        dialog: Dialog[str]
        if dispute.field in ("", "open_questions"):
            dialog = TextDialog(dispute.title, text, keep)
        else:
            dialog = LineDialog(dispute.title, text, keep)
        await self.open(dialog.about(self.conflict_id, dispute.title))

    def action_undo(self) -> None:
        index = self.settlement.undo()
        if index is None:
            self.shell.tell("There is nothing to undo.")
        else:
            self.index = index
            self._show()

    def action_apply(self) -> None:
        undecided = self.settlement.undecided
        if undecided:
            disputes = count(len(undecided), "dispute")
            self.shell.tell(f"{disputes} to decide first: space keeps a side, b keeps both.")
            self.index = undecided[0]
            self._show()
        elif self.detail:
            resolution = Resolution(
                body=self.settlement.body,
                fields=self.settlement.updates,
                revision=self.detail.revision,
            )
            self._settle(resolution)

    def action_discard(self) -> None:
        self._settle(Resolution(keep="discard"))

    def _settle(self, resolution: Resolution) -> None:
        async def settle() -> None:
            try:
                result = await self._resolve(resolution)
            except DossierError:
                self._applying = False
                self.reload()
                raise
            self._settlements.pop(self.conflict_id, None)
            if self.detail and self.detail.conflict.is_merge and resolution.keep != "discard":
                self.shell.settled(result, "Merged the other topic in")
            else:
                self.shell.settled(result, "Settled the conflict")
            self.action_back()

        if not self._applying:
            self._applying = True
            self.shell.doings.begin(settle())
