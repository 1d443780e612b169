"""Snoozing topics, with the day read back while it is typed."""

from collections.abc import Sequence
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Static

from dossier_core.model.dates import in_full
from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName
from dossier_core.model.text import count
from dossier_core.service import snoozing
from dossier_tui.doings import Doing
from dossier_tui.screens.dialogs import LineDialog
from dossier_tui.screens.topic import Topic
from dossier_tui.shell import Shell
from dossier_tui.wording import plain

_USUAL = "monday"


async def begin_snooze(shell: Shell, topic: Topic) -> "SnoozeDialog":
    return SnoozeDialog(shell, [topic.folder])


class SnoozeDialog(LineDialog):
    """Enter alone snoozes until Monday or, if they are snoozed, brings them back."""

    def __init__(self, shell: Shell, folders: Sequence[FolderName]) -> None:
        board = shell.board
        subject = count(len(folders), "topic")
        if len(folders) == 1:
            subject = board.name_of(folders[0])
        placeholder = "Until when: tomorrow, fri, +2w, 12 Jan, or off"
        super().__init__(f"Snooze · {subject}", "", self._snooze, placeholder)
        self._folders = folders
        self._shell = shell  # the dialog may be gone by the time of an undo
        ends = {row.folder: board.snoozed[row.id] for row in board.rows if row.id in board.snoozed}
        self._usual = _USUAL
        self._waking = "Back in your lists now"
        if ends.keys() >= set(folders):
            self._usual = "off"
            self._waking += f", instead of on {in_full(min(ends[folder] for folder in folders))}"

    def content(self) -> ComposeResult:
        yield from super().content()
        yield Static(plain(self._as_understood("")), id="until")

    @on(Input.Changed)
    def _read_back(self, event: Input.Changed) -> None:
        self.query_one("#until", Static).update(plain(self._as_understood(event.value)))

    def _as_understood(self, typed: str) -> str:
        try:
            day = snoozing.day_of_return(typed.strip() or self._usual, self._shell.board.today)
        except DossierError:
            return "Not a day to come yet"
        if day is None:
            return self._waking
        return f"Back in your lists on {in_full(day)}"

    async def _snooze(self, typed: str) -> None:
        shell = self._shell
        until = typed.strip() or self._usual
        changes, warnings, _ = await shell.service.run(snoozing.snooze, self._folders, until)
        await shell.news.read_board()
        for warning in warnings:
            shell.tell(warning, "warning")
        if all(change.until == change.was_until for change in changes):
            shell.report("Nothing changed")
            return
        day = changes[0].until
        what = f"Snoozed until {in_full(day)}" if day else "No longer snoozed"
        way_back = partial(shell.service.run, snoozing.undo_snooze, changes)
        if len(changes) == 1:
            shell.doings.add(Doing(what, self._folders[0], way_back=way_back))
        else:
            what = f"{count(len(changes), 'topic')}: {what}"
            shell.doings.add(Doing(what, way_back=way_back, several=set(self._folders)))
