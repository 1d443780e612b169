"""The dialogs that edit a topic in place. Each carries the revision that it opened on."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from dossier_core.model import leads, people
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import STATUSES, label
from dossier_core.model.text import one_line
from dossier_core.service.own_edits import Base
from dossier_core.service.people.capturing import capture
from dossier_tui import wording
from dossier_tui.screens.capture import note_captured
from dossier_tui.screens.dialogs import Dialog, LineDialog, Option, PickDialog, TextDialog
from dossier_tui.screens.priority import PriorityDialog
from dossier_tui.screens.topic import Topic as Topic
from dossier_tui.shell import Shell
from dossier_tui.widgets.fields import NoteField
from dossier_tui.wording import plain

_PRIVATE_NOTE = "private note"


async def with_own_edits(app: Shell, topic: Topic, field: str) -> Topic:
    """The topic as on screen, with any of the person's edits that the screen has yet to show."""
    own = await app.doings.saves_of(topic.folder)
    if not own:
        return topic
    keys = ("importance", "urgency", "due_date") if field == "priority" else (field,)
    shown = Base(revision=topic.revision, fields=topic.fields)
    try:
        base = await app.service.edit_base(topic.folder, shown, keys, own)
    except DossierError:  # the save will say why, and keep what was typed
        return topic
    return topic._replace(revision=base.revision, fields=base.fields)


def edit_dialog(app: Shell, topic: Topic, field: str) -> Dialog[Any]:
    fields = topic.fields
    title = f"{label(field).capitalize()} · {fields.name}"

    async def save(updates: Mapping[str, object]) -> None:
        # Only what was changed is sent, so that an agent's change to the rest is no conflict.
        changed = {key: value for key, value in updates.items() if value != fields.value(key)}
        if topic.untriaged and "importance" in updates:  # even the default is a choice
            changed |= {key: updates[key] for key in ("importance", "urgency")}
        if changed:
            result = await app.service.update(topic.folder, changed, topic.revision)
            app.saved(result, f"Saved {label(field)}")

    def save_text(text: str) -> Awaitable[None]:
        return save({field: text})

    match field:
        case "status":
            statuses = [Option(status, wording.status(status, app.palette)) for status in STATUSES]
            return PickDialog(title, statuses, save_text, cursor=STATUSES.index(fields.status))
        case "priority":
            return PriorityDialog(fields, app.board.today, save)
        case "lead":
            return lead_dialog(app, title, fields.lead, save_text)
        case "open_questions":
            listed = "".join(f"{one_line(question)}\n" for question in fields.open_questions)

            async def save_questions(text: str) -> None:
                if text != listed:
                    await save({field: text.split("\n")})

            return TextDialog(title, listed, save_questions, "One question a line")
    return LineDialog(title, str(fields.value(field)), save_text)


def lead_dialog(
    app: Shell, title: str, current: str, submit: Callable[[str], Awaitable[None]]
) -> Dialog[str]:
    names = [lead.scope.lead for lead in app.board.leads if lead.scope.lead]
    options = [Option(name, plain(name)) for name in names]
    options.append(Option("", plain("nobody (unassigned)", app.palette.muted)))
    keys = [leads.lead_key(option.value) for option in options]
    current_key = leads.lead_key(current)
    cursor = keys.index(current_key) if current_key in keys else 0

    def new_lead(name: str) -> Option[str]:
        return Option(name, plain(f"{name} (new lead)"))

    return PickDialog(title, options, submit, cursor=cursor, invent=new_lead, guess=close_to(app))


def close_to(app: Shell) -> Callable[[str], list[str]]:
    """Finds the known names that a typed one may be an alias or a misspelling of."""
    aliases: dict[str, Sequence[str]] = {}
    for lead in app.board.leads:
        if lead.scope.lead:
            aliases[lead.scope.lead] = ()
    aliases.update({page.name: page.aliases for page in app.board.pages.values()})
    return lambda typed: people.similar(typed, aliases)


def _note_hint(mode: str) -> str:
    """Each key is named for what it would make of the text."""
    by_tab = "note" if mode == "decision" else "decision"
    privacy = "not private" if mode == _PRIVATE_NOTE else "private"
    return f"tab {by_tab} · ctrl+p {privacy} · ctrl+j new line · enter save"


class NoteDialog(LineDialog):
    BINDINGS = [
        Binding("tab", "switch", priority=True),
        Binding("ctrl+p", "private", priority=True),
    ]
    hint = _note_hint("")

    def __init__(self, app: Shell, topic: Topic, by: str) -> None:
        async def add(text: str) -> None:
            if self.mode == _PRIVATE_NOTE:
                kept = await app.service.run(capture, text, topic=topic.folder, private=True)
                note_captured(app, kept)
                return
            result = await app.service.add_note(topic.folder, text, decision=self._decision, by=by)
            app.saved(result, f"Added the {self._kind}")

        super().__init__(f"Note · {topic.fields.name}", "", add, "What was said")
        self._topic = topic
        self._note = NoteField(placeholder=self._placeholder)
        # A draft from before the screen was shared must not come up while it is.
        self.about(topic.folder, "note", str(app.hide_private))

    @property
    def _decision(self) -> bool:
        return self.mode == "decision"

    @property
    def _kind(self) -> str:
        return self.mode or "note"

    def content(self) -> ComposeResult:
        yield self.drafted(self._note)

    @on(NoteField.Submitted)
    def _note_submitted(self) -> None:
        self.finish(self._note.text)

    def action_switch(self) -> None:
        if self._decision:
            self.set_mode("")
        else:
            self.set_mode("decision")

    def action_private(self) -> None:
        if self.mode == _PRIVATE_NOTE:
            self.set_mode("")
        else:
            self.set_mode(_PRIVATE_NOTE)

    def set_mode(self, mode: str) -> None:
        super().set_mode(mode)
        title = f"{self._kind.capitalize()} · {self._topic.fields.name}"
        box = self.query_one("#dialog")
        box.border_title = plain(title)
        box.border_subtitle = plain(_note_hint(mode))
