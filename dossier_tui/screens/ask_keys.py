"""The keys that act on an ask or a checkbox, wherever it is shown. `u` undoes each.

A screen that takes `ASK_KEYS` gives each of their actions, and calls the function of its name.
"""

from datetime import date
from functools import partial
from typing import Protocol

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, Static

from dossier_core.model.ask import CLOSED, DONE, DROPPED, OPEN, PROMISED, RAISED, UNRAISED, AskRow
from dossier_core.model.dates import in_full, typed_date
from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.model.text import clip
from dossier_core.service.people import asks
from dossier_tui.doings import Doing
from dossier_tui.keys import hint_key, key
from dossier_tui.screens.dialogs import LineDialog
from dossier_tui.shell import Shell
from dossier_tui.wording import plain

TICK_KEY = key("space", "tick_ask", "tick", "Tick the checkbox or ask, or open it again")
RAISE_KEY = key("plus", "raise_ask", "raised", "Mark the ask as raised, and then as promised")
DROP_KEY = key("minus", "drop_ask", "drop", "Drop the ask, or open it again")
ASK_KEYS = (TICK_KEY, RAISE_KEY, DROP_KEY)
_TITLE_COLUMNS = 50


class ShownAsk(Protocol):
    """An ask as it is on screen."""

    @property
    def id(self) -> str: ...

    @property
    def text(self) -> str: ...

    @property
    def state(self) -> str: ...


def labels_for(ask: ShownAsk) -> dict[str, str]:
    """What each key would do to it, by action, for the footer."""
    if ask.state in CLOSED:
        return {TICK_KEY.action: "reopen"}
    next_step = "raised" if ask.state == UNRAISED else "promised"
    return {TICK_KEY.action: "done", RAISE_KEY.action: next_step, DROP_KEY.action: "drop"}


def note_change(shell: Shell, result: Result[AskRow], what: str) -> None:
    """Say what was done to an ask, and make it the next thing that `u` undoes."""
    changed = result.data
    folder = FolderName(changed.topic)

    async def undo() -> None:
        await shell.service.run(asks.undo_change, changed)
        shell.news.look_again(folder)

    shell.news.look_again(folder)
    if changed.was == changed.now:
        shell.report("Nothing changed", about=folder)
    else:
        shell.doings.add(Doing(what, folder, way_back=undo))
    for warning in result.warnings:
        shell.tell(warning, "warning")


async def _set_state(
    shell: Shell, ask: ShownAsk, state: str, *, what: str, promised: str = ""
) -> None:
    result = await shell.service.run(asks.set_state, ask.id, state, promised=promised)
    note_change(shell, result, what)


def tick_ask(shell: Shell, ask: ShownAsk) -> None:
    if ask.state in CLOSED:
        shell.doings.begin(_set_state(shell, ask, OPEN, what="Reopened the ask"))
    else:
        shell.doings.begin(_set_state(shell, ask, DONE, what="Ticked the ask"))


def drop_ask(shell: Shell, ask: ShownAsk) -> None:
    if ask.state == DROPPED:
        tick_ask(shell, ask)
    else:
        shell.doings.begin(_set_state(shell, ask, DROPPED, what="Dropped the ask"))


def raise_ask(shell: Shell, ask: ShownAsk) -> "PromiseDialog | None":
    """Of one that has been raised already, this answers a dialog for the screen to open."""
    if ask.state in CLOSED:
        shell.tell(f"That ask is {ask.state}; {hint_key(TICK_KEY.action, 'space')} reopens it.")
        return None
    if ask.state == UNRAISED:
        shell.doings.begin(_set_state(shell, ask, RAISED, what="Marked as raised"))
        return None
    return PromiseDialog(shell, ask)


def tick_checkbox(shell: Shell, folder: str, line_text: str, *, occurrence: int = 0) -> None:
    """In a topic. `occurrence` counts the checkboxes above it that read the same."""

    async def tick() -> None:
        result = await shell.service.run(asks.tick, folder, line_text, occurrence=occurrence)
        shell.saved(result, "Changed the checkbox")

    shell.doings.begin(tick())


async def _record_answer(shell: Shell, ask: ShownAsk, typed: str) -> None:
    if not typed.strip():
        await _set_state(shell, ask, RAISED, what="Marked as raised again")
        return
    day = typed_date(typed, shell.board.today)
    what = f"Promised for {in_full(day)}"
    await _set_state(shell, ask, PROMISED, what=what, promised=day.isoformat())


def _reading_of(typed: str, today: date) -> str:
    if not typed.strip():
        return "With no date: raised again today, and any earlier promise lapses."
    try:
        return f"Promised for {in_full(typed_date(typed, today))}"
    except DossierError:
        return "Not a date yet"


class PromiseDialog(LineDialog):
    def __init__(self, shell: Shell, ask: ShownAsk) -> None:
        title = f"Promised for when? · {clip(ask.text, _TITLE_COLUMNS)}"
        super().__init__(title, "", partial(_record_answer, shell, ask), "tue, next friday, 12 Jan")
        self._reading = Static(plain(_reading_of("", shell.board.today)))
        self._reading.styles.margin = (1, 0, 0, 0)
        self.about(ask.id, "promise")

    def content(self) -> ComposeResult:
        yield from super().content()
        yield self._reading

    @on(Input.Changed)
    def _read_back(self, event: Input.Changed) -> None:
        self._reading.update(plain(_reading_of(event.value, self.shell.board.today)))
