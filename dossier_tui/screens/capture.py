"""Taking a note from anywhere: to a topic, a person or the inbox."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from dossier_core.model.errors import invalid
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.service.outcomes import Candidate
from dossier_core.service.people import capturing
from dossier_core.service.people.capturing import Captured
from dossier_tui.doings import Doing
from dossier_tui.screens.dialogs import Dialog, Option, PickDialog
from dossier_tui.screens.filing import suggested, topic_options
from dossier_tui.shell import Shell
from dossier_tui.widgets.fields import NoteField
from dossier_tui.wording import PRIVATE_MARK, dotted, plain

_PRIVATE = "private"


class Place(NamedTuple):
    """With neither, the inbox."""

    topic: str = ""
    person: str = ""


def note_captured(shell: Shell, result: Result[Captured]) -> None:
    """Say where a note went, and let `u` take it back."""
    captured = result.data

    def show(warnings: Sequence[str]) -> None:
        shell.news.look_again(captured.topic)
        for warning in warnings:
            shell.tell(warning, "warning")

    async def take_back() -> None:
        undone = await shell.service.run(capturing.take_back, captured)
        show(undone.warnings)

    if captured.saved:
        shell.doings.note_save(captured.saved)
    shell.doings.add(Doing(captured.describe(), way_back=take_back))
    show(result.warnings)


def place_dialog(
    shell: Shell,
    title: str,
    submit: Callable[[Place], Awaitable[object]],
    *,
    likeliest: Sequence[Candidate] = (),
    explanation: str = "",
) -> PickDialog[Place]:
    """The likeliest topics, then the people, then every other topic."""

    def as_places(topics: Sequence[Option[str]]) -> list[Option[Place]]:
        return [Option(Place(topic=each.value), each.label, each.note) for each in topics]

    options = as_places(suggested(shell, likeliest))
    person = plain("person", shell.palette.muted)
    for lead in shell.board.leads:
        if lead.scope.lead:
            options.append(Option(Place(person=lead.scope.lead), plain(lead.scope.lead), person))
    options += as_places(topic_options(shell, but=[candidate.slug for candidate in likeliest]))
    return PickDialog(title, options, submit, explanation=explanation)


class CaptureDialog(Dialog[str]):
    BINDINGS = [
        Binding("tab", "place(1)", priority=True),
        Binding("shift+tab", "place(-1)", priority=True),
        Binding("ctrl+p", "private", priority=True),
    ]
    hint = "tab where · ctrl+p private · ctrl+j new line · enter save"

    def __init__(self, shell: Shell, places: Sequence[Place]) -> None:
        super().__init__("Capture", self._capture)
        self._shell = shell
        self._places: list[Place | None] = [*places, None]  # None is to be picked afterwards
        self._chosen = 0
        self._note = NoteField(placeholder="What to remember")
        self._where = Static(id="where")
        # A draft from before the screen was shared must not come up while it is.
        self.about("capture", str(shell.hide_private))

    def content(self) -> ComposeResult:
        yield self.drafted(self._note)
        yield self._where

    def on_mount(self) -> None:
        self._show_choices()

    def _name_of(self, place: Place | None) -> str:
        if place is None:
            return "elsewhere…"
        if place.topic:
            return self._shell.board.name_of(FolderName(place.topic)) or place.topic
        return place.person or "inbox"

    def _show_choices(self) -> None:
        palette = self._shell.palette
        names = []
        for index, place in enumerate(self._places):
            if index == self._chosen:
                names.append(plain(f"▸ {self._name_of(place)}", f"bold {palette.accent}"))
            else:
                names.append(plain(self._name_of(place), palette.muted))
        rows = [Text(), dotted(names, palette)]
        if self.mode == _PRIVATE:
            rows.append(plain(f"{PRIVATE_MARK} Private: only you will see it", palette.violet))
        self._where.update(Text("\n").join(rows))

    def action_place(self, step: int) -> None:
        self._chosen = (self._chosen + step) % len(self._places)
        self._show_choices()

    def action_private(self) -> None:
        if self.mode == _PRIVATE:
            self.set_mode("")
        else:
            self.set_mode(_PRIVATE)

    def set_mode(self, mode: str) -> None:
        super().set_mode(mode)
        self._show_choices()

    @on(NoteField.Submitted)
    def _submitted(self) -> None:
        self.finish(self._note.text)

    async def _capture(self, text: str) -> PickDialog[Place] | None:
        shell = self._shell
        private = self.mode == _PRIVATE

        async def put(place: Place) -> None:
            result = await shell.service.run(
                capturing.capture, text, topic=place.topic, person=place.person, private=private
            )
            note_captured(shell, result)

        if not text.strip():
            raise invalid("There is nothing to note.")
        place = self._places[self._chosen]
        if place is None:
            return place_dialog(shell, "Note it where?", put)
        await put(place)
        return None


def capture_dialog(shell: Shell, *, topic: str = "", person: str = "") -> CaptureDialog:
    """Offers the topic, the person and the inbox, in that order."""
    places = []
    if topic:
        places.append(Place(topic=topic))
    if person:
        places.append(Place(person=person))
    return CaptureDialog(shell, [*places, Place()])
