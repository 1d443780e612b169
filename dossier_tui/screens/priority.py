"""The 2x2 picker for importance and urgency, with the due date."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import date

from textual import events, getters, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Horizontal
from textual.widgets import Input, Label, Static

from dossier_core.model.date_format import with_year
from dossier_core.model.dates import in_full, typed_date
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import PRIORITY_NAMES, QUADRANTS, Fields
from dossier_tui.screens.dialogs import Dialog
from dossier_tui.widgets.fields import LineField

# Counted from 0, a quadrant's number has one bit for each axis.
_URGENCY = 0b01
_IMPORTANCE = 0b10
_UNPICKED = 0  # for topics whose priorities differ
_NO_DATE = "none"
_ROW_TITLES = {1: "important", 3: "not important"}  # by the quadrant that begins the row


class Matrix(Grid, can_focus=True):
    BINDINGS = [
        *(Binding(str(number), f"pick({number})") for number in QUADRANTS),
        Binding("left,h,right,l", f"flip({_URGENCY})"),
        Binding("up,k,down,j", f"flip({_IMPORTANCE})"),
    ]

    def __init__(self, priority: int) -> None:
        super().__init__()
        self.priority = priority
        self.touched = False

    def compose(self) -> ComposeResult:
        yield from (Label(text, classes="axis") for text in ("", "urgent", "not urgent"))
        for number, name in PRIORITY_NAMES.items():
            if number in _ROW_TITLES:
                yield Label(_ROW_TITLES[number], classes="axis side")
            yield Static(f"{number} {name}", name=str(number), classes="quadrant")

    def on_mount(self) -> None:
        self._show_pick()

    def on_click(self, event: events.Click) -> None:
        if event.widget and event.widget.name:
            self.action_pick(int(event.widget.name))

    def action_pick(self, priority: int) -> None:
        self.priority = priority
        self.touched = True
        self._show_pick()

    def _show_pick(self) -> None:
        for quadrant in self.query(".quadrant"):
            quadrant.set_class(quadrant.name == str(self.priority), "-picked")

    def action_flip(self, axis: int) -> None:
        if self.priority == _UNPICKED:
            self.action_pick(1)
            return
        flipped = (self.priority - 1) ^ axis
        self.action_pick(flipped + 1)


class PriorityDialog(Dialog[Mapping[str, object]]):
    BINDINGS = [Binding("enter", "save")]
    hint = "1-4 or arrows · tab due date · enter save · esc cancel"
    due = getters.query_one(Input)

    def __init__(
        self,
        fields: Fields,
        today: date,
        submit: Callable[[Mapping[str, object]], Awaitable[object]],
        *,
        others: Sequence[Fields] = (),
        title: str = "",
    ) -> None:
        """With `others`, it starts from what they all share, and submits only what is set."""
        super().__init__(title or f"Priority · {fields.name}", submit)
        self._priority = fields.priority
        if any(other.priority != fields.priority for other in others):
            self._priority = _UNPICKED
        self._dates_differ = any(other.due_date != fields.due_date for other in others)
        self._due_date = with_year(fields.due) if fields.due else ""
        self._examples = "fri, +2w, 12 Jan"
        if self._dates_differ:
            self._due_date = ""
            self._examples = f"fri, +2w, {_NO_DATE}"
        self._today = today

    def content(self) -> ComposeResult:
        yield Matrix(self._priority)
        with Horizontal(id="due"):
            yield Label("due", classes="axis side")
            yield self.drafted(LineField(self._due_date, self._examples, compact=True))
            yield Label(id="reading")

    @on(events.Mount)
    @on(Input.Changed)
    def _read_back(self) -> None:
        self.query_one("#reading", Label).update(self._due_as_understood())

    def _due_as_understood(self) -> str:
        typed = self.due.value.strip().lower()
        if not typed and self._dates_differ:
            return "each keeps its own"
        if typed in ("", _NO_DATE):
            return _NO_DATE
        try:
            due = typed_date(self.due.value, self._today)
        except DossierError:
            return "…"
        return in_full(due)

    @on(Input.Submitted)
    def action_save(self) -> None:
        updates = {}
        typed = self.due.value.strip()
        if typed.lower() == _NO_DATE:
            updates["due_date"] = ""
        elif typed != self._due_date:
            updates["due_date"] = typed
        # Someone who only came for the date has not chosen a priority.
        matrix = self.query_one(Matrix)
        if matrix.priority != _UNPICKED and (matrix.touched or not updates):
            updates["importance"], updates["urgency"] = QUADRANTS[matrix.priority]
        self.finish(updates)
