"""Removing a text from everywhere in the store: type it unseen, see where it is, and agree."""

from collections.abc import Sequence

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Static

from dossier_core.model.errors import DossierError
from dossier_core.model.text import count
from dossier_core.service import redacting
from dossier_core.service.redacting import Place, Target
from dossier_tui.keys import TYPING_HELP_KEY, key
from dossier_tui.screens.page import Page, stylesheet
from dossier_tui.widgets.fields import LineField
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain

_COLUMNS = (Column("Place", width=40, stretch=1, most=110), Column("Where", width=16))
_INVITATION = "Enter shows where it is. With no text, it looks for stored secrets."


class RedactScreen(Page):
    DEFAULT_CSS = stylesheet("redact")
    AUTO_FOCUS = "LineField"
    BINDINGS = [
        key("ctrl+s", "remove_text", "remove", "Remove it from these places for good", show=True),
        TYPING_HELP_KEY,
    ]
    _targets: Sequence[Target] = ()  # those whose places are in view

    def content(self) -> ComposeResult:
        # A paste's lines are joined, which does no harm: any white space matches a line's end.
        self.field = LineField(placeholder="The text to remove", password=True, compact=True)
        self.remark = Static(plain(_INVITATION), id="remark")
        self.table = Table[Place](_COLUMNS, self._cells, lambda place: (place.path, place.what))
        self.table.visible = False
        yield self.field
        yield self.remark
        yield self.table

    def _cells(self, place: Place) -> list[Text]:
        if self.shell.hide_private:  # a path may name a topic or a person
            return [plain("(hidden)", self.palette.muted), Text()]
        return [plain(place.path), plain(place.detail, self.palette.muted)]

    async def load(self) -> None:
        self.set_title("Redact")
        self.table.show(self.table.rows)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "remove_text":
            return bool(self._targets)
        return super().check_action(action, parameters)

    def _show(
        self, remark: str, places: Sequence[Place] = (), targets: Sequence[Target] = ()
    ) -> None:
        self._targets = targets
        self.remark.update(plain(remark))
        self.table.show(list(places), "")
        self.table.visible = bool(places)
        self.show_keys()

    @on(Input.Changed)
    def _forget_places(self) -> None:
        if self.field.value or self._targets:
            self._show(_INVITATION)

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self._show("Looking…")
        self.shell.spawn(self._look(self.field.value), owner=self)

    async def _look(self, text: str) -> None:
        try:
            if text:
                targets = [redacting.checked(text)]
            else:
                targets = await self.service.run(redacting.found)
            previewed = await self.service.run(redacting.preview, targets)
        except DossierError as error:
            self._show(error.message)
            return
        if text != self.field.value:
            return
        if not targets:
            self._show("No secrets were found.")
            return
        places = previewed.data.places
        what = "The text is" if text else f"{count(len(targets), 'secret')} found,"
        question = f"{what} in {count(len(places), 'place')}. Remove for good? There is no undo."
        if not places:
            question = "No file holds that text. Removing it still clears the caches."
        self._show("\n".join([question, *previewed.warnings]), places, targets)
        if places:
            self.table.focus()

    def action_remove_text(self) -> None:
        targets = self._targets
        self._show("Removing…")
        self.shell.spawn(self._remove(targets))  # it goes on if the person leaves

    async def _remove(self, targets: Sequence[Target]) -> None:
        try:
            result = await self.service.run(redacting.redact, targets)
        except DossierError as error:
            self.shell.complain(error)
            if self.is_attached:
                self._show("\n".join([error.message, *error.next_actions]))
            return
        done = f"Removed from {count(len(result.data.places), 'place')}"
        self.shell.report(done)
        if self.is_attached:
            self.field.clear()
            self.field.focus()
            self._show("\n".join([f"{done}.", *result.warnings, *result.next_actions]))
