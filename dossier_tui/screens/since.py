"""Asking from when a report should count, with the day read back while it is typed."""

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Static

from dossier_core.model.dates import in_full, local_day, parse_stamp, typed_date
from dossier_core.model.errors import DossierError
from dossier_tui.screens.dialogs import LineDialog
from dossier_tui.wording import plain


class SinceDialog(LineDialog):
    def content(self) -> ComposeResult:
        yield from super().content()
        yield Static(id="since")

    @on(Input.Changed)
    def _read_back(self, event: Input.Changed) -> None:
        self.query_one("#since", Static).update(plain(self._as_understood(event.value)))

    def _as_understood(self, typed: str) -> str:
        if not typed.strip():
            return ""
        moment = parse_stamp(typed)
        if moment and ":" in typed:
            return f"Since {in_full(local_day(moment))}, {moment.astimezone():%H:%M}"
        try:
            return f"Since {in_full(typed_date(typed, self.shell.board.today, past=True))}"
        except DossierError:
            return "Not a date yet"
