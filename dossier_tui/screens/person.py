"""One person: what to bring up, who owes what, their topics and your meetings."""

from collections.abc import Sequence
from functools import partial

from textual import on
from textual.app import ComposeResult

from dossier_core.model.ask import AskRow
from dossier_core.model.errors import DossierError
from dossier_core.model.leads import Scope
from dossier_core.service.people import capturing, privacy
from dossier_core.service.people.person_view import PersonView, show_person
from dossier_core.service.people.privacy import PrivateNote
from dossier_tui.doings import Doing
from dossier_tui.keys import BRIEF_KEY, UNDO_KEY, hint_key, key
from dossier_tui.screens import ask_keys, person_edits, registry
from dossier_tui.screens.ask_dialog import ask_dialog
from dossier_tui.screens.capture import capture_dialog
from dossier_tui.screens.cursor_keys import offer_first
from dossier_tui.screens.page import Page
from dossier_tui.screens.person_lines import Line, PersonLines, wrapped
from dossier_tui.widgets.table import Column, Table
from dossier_tui.widgets.warnings import Warnings
from dossier_tui.wording import dotted, plain

_CLOCK_SECONDS = 30


class PersonScreen(Page):
    AUTO_FOCUS = "Table"
    BINDINGS = [
        BRIEF_KEY,
        key("i,d", "agenda", "agenda", "Add an agenda item or a private note", show=True),
        key("A", "ask", "ask", "Add an ask", show=True),
        key("e", "editor", "edit", "Edit their page in $VISUAL or $EDITOR", show=True),
        key("r", "aliases", "aliases", "Set the other names that they go by", show=True),
        key("T", "timezone", "zone", "Set their time zone", show=True),
        key("enter", "choose", "open", "Open the topic", priority=False),
        *ask_keys.ASK_KEYS,
        UNDO_KEY,
    ]

    def __init__(self, name: str) -> None:
        super().__init__()
        self._view = PersonView(name=name, topics=(), asks_from=(), asks_to=(), meetings=())
        self._lines: Sequence[Line] = ()
        self.table = Table[Line](
            [Column("", width=20, stretch=1)], lambda line: line.text, lambda line: line.key
        )

    def content(self) -> ComposeResult:
        yield Warnings()
        yield self.table

    def on_mount(self) -> None:
        self.set_interval(_CLOCK_SECONDS, self._follow_their_clock)

    def _follow_their_clock(self) -> None:
        if self.is_active and self._view.local_time:
            self.reload()

    @property
    def person_in_view(self) -> str:
        return self._view.name

    @property
    def subject(self) -> str:
        line = self.table.current
        if line is None or line.ask:
            return ""
        return line.topic

    async def load(self) -> None:
        shell = self.shell
        private = not shell.hide_private
        view, warnings, _ = await self.service.run(show_person, self._view.name, private=private)
        notes = []
        if private:
            notes = await self.service.run(privacy.private_notes, person=view.name)
        if private and shell.hide_private:  # hidden since this began, so another load follows
            return
        self._view = view
        me = self.service.context.author
        lines = PersonLines(view, me=me, today=shell.board.today, palette=self.palette)
        self._lines = lines.all(notes)
        self.query_one(Warnings).show(warnings if private else ())
        self._show_title()
        self._show_lines()

    def load_failed(self, error: DossierError) -> None:
        self.set_title(self._view.name)
        self._lines = ()
        self.table.show([], error.message)

    def _show_title(self) -> None:
        view = self._view
        muted = self.palette.muted
        facts = []
        if view.aliases:
            facts.append(plain(f"also {', '.join(view.aliases)}", muted))
        if view.local_time:
            facts.append(plain(f"{view.local_time:%a %H:%M} in {view.timezone}", muted))
        self.set_title(view.name, right=dotted(facts, self.palette))

    def _show_lines(self) -> None:
        cursor = None
        if not self.table.rows:
            cursor = 1  # under the first heading
        lines = wrapped(self._lines, self.app.console, self.app.size.width - 2)
        self.table.show(lines, cursor=cursor)

    @on(Table.Highlighted)
    def show_keys(self) -> None:
        line = self.table.current
        labels = {}
        if line and line.ask:
            labels = ask_keys.labels_for(line.ask)
        elif line and line.note:
            labels = {ask_keys.DROP_KEY.action: ""}
        elif line and line.topic:
            labels = {"choose": ""}
        offer_first(self, labels)

    def on_resize(self) -> None:
        if self._lines:
            self._show_lines()

    @on(Table.Chosen)
    async def action_choose(self) -> None:
        line = self.table.current
        if line and line.topic:
            await self.open(registry.RECALL(line.topic))

    async def action_person(self) -> None:
        await self.action_people()

    async def action_brief(self) -> None:
        await self.open(registry.BRIEF(Scope(self._view.name)))

    async def action_agenda(self) -> None:
        await self.open(capture_dialog(self.shell, person=self._view.name))

    async def action_ask(self) -> None:
        await self.open(ask_dialog(self.shell, topic=self.subject, person=self._view.name))

    def action_editor(self) -> None:
        self.shell.spawn(person_edits.PageEdit(self.app, self._view.name).begin())

    async def action_aliases(self) -> None:
        view = self._view
        await self.open(person_edits.aliases_dialog(self.shell, view.name, view.aliases))

    async def action_timezone(self) -> None:
        view = self._view
        await self.open(person_edits.timezone_dialog(self.shell, view.name, view.timezone))

    def _required_ask(self) -> AskRow | None:
        line = self.table.current
        if line and line.ask:
            return line.ask
        self.shell.tell(f"That key needs an ask under the cursor; {hint_key('ask', 'A')} adds one.")
        return None

    def action_tick_ask(self) -> None:
        ask = self._required_ask()
        if ask:
            ask_keys.tick_ask(self.shell, ask)

    async def action_raise_ask(self) -> None:
        ask = self._required_ask()
        if not ask:
            return
        dialog = ask_keys.raise_ask(self.shell, ask)
        if dialog:
            await self.open(dialog)

    def action_drop_ask(self) -> None:
        line = self.table.current
        if line and line.note:
            self.shell.doings.begin(self._drop_note(line.note))
            return
        ask = self._required_ask()
        if ask:
            ask_keys.drop_ask(self.shell, ask)

    async def _drop_note(self, note: PrivateNote) -> None:
        shell = self.shell
        await shell.service.run(capturing.drop_item, note.id)
        way_back = partial(shell.service.run, capturing.restore_item, note.id)
        shell.doings.add(Doing("Dropped the note", way_back=way_back))
