"""A page with a topic under the cursor, and the keys that act on it wherever it is shown."""

from typing import Any

from textual import events
from textual.binding import Binding

from dossier_core.model.references import FolderName
from dossier_core.model.wikilinks import unlinked
from dossier_core.service.people.hiding import is_private
from dossier_tui.keys import UNDO_KEY, hint_key, key
from dossier_tui.screens import registry, triage
from dossier_tui.screens.conflict import ConflictScreen
from dossier_tui.screens.delegation import DelegationScreen
from dossier_tui.screens.detail import DetailPage
from dossier_tui.screens.dialogs import Dialog
from dossier_tui.screens.edits import NoteDialog, edit_dialog, with_own_edits
from dossier_tui.screens.external_edit import ExternalEdit
from dossier_tui.screens.history import HistoryScreen
from dossier_tui.screens.page import Page
from dossier_tui.screens.sources import SourcesScreen
from dossier_tui.screens.topic import Topic
from dossier_tui.typed_paths import is_drop


class TopicPage(Page):
    folder: FolderName
    BINDINGS = [
        key("s", "edit('status')", "status", "Set the status", show=True),
        key("p", "edit('priority')", "priority", "Set the priority and the due date", show=True),
        key("l", "edit('lead')", "lead", "Set the lead", show=True),
        key("number_sign", "edit('tags')", "tags", "Set the tags"),
        key("n", "edit('next_action')", "next", "Set the next action", show=True),
        key("r", "edit('name')", "rename", "Rename the topic"),
        key("o", "edit('open_questions')", "questions", "Edit the open questions"),
        key("e", "editor", "edit", "Edit the distilled state in $VISUAL or $EDITOR", show=True),
        UNDO_KEY,
        key("y", "copy", "copy", "Copy as Markdown"),
        key("x", "conflict", "conflict", "Settle this topic's conflict, or answer its review"),
        key("d", "note", "note", "Add a dated note or decision", show=True),
        key("h", "history", "history", "Show the history", show=True),
        key("D", "delegate", "delegate", "Show the note that hands it to a colleague"),
        key("v", "sources", "sources", "List the sources", show=True),
        key("a", "link", "add source", "Archive a file as a source"),
        *(row.binding("on_topic") for row in registry.TOPIC_KEYS),
    ]

    @property
    def topic(self) -> Topic | None:
        raise NotImplementedError

    @property
    def subject(self) -> str:
        if self.topic is None:
            return ""
        return self.topic.folder

    @property
    def person_in_view(self) -> str:
        if self.decided_by or self.topic is None:
            return self.decided_by
        return self.topic.fields.lead

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "on_topic" and parameters == ("share",):
            return self.shell.board.has_team
        return super().check_action(action, parameters)

    def usable_keys(self) -> list[Binding]:
        keys = super().usable_keys()
        if self.shell.board.has_team:
            return keys
        return [binding for binding in keys if binding.id != "share"]

    def required_topic(self) -> Topic | None:
        """The topic under the cursor. If there is none, the person is told."""
        topic = self.topic
        if topic is None:
            self.shell.tell("That key needs a topic under the cursor.")
        return topic

    async def action_on_topic(self, key_id: str) -> None:
        """Act on one of `registry.TOPIC_KEYS`."""
        topic = self.required_topic()
        if topic is None:
            return
        row = next(row for row in registry.TOPIC_KEYS if row.id == key_id)
        if row.opens:
            await self.open(row.opens(topic.folder, topic.fields.name))
        elif row.does:
            screen = await row.does(self.shell, topic)
            if screen is not None:
                await self.open(screen)

    async def _open_detail(self, page: type[DetailPage]) -> None:
        topic = self.required_topic()
        if topic:
            await self.open(page(topic.folder, topic.fields.name))

    async def action_edit(self, field: str) -> None:
        dialog = await self.dialog_to_edit(field)
        if dialog:
            await self.open(dialog)

    async def dialog_to_edit(self, field: str) -> Dialog[Any] | None:
        topic = self.required_topic()
        if topic is None:
            return None
        rows = [row for row in self.shell.board.rows if row.folder == topic.folder]
        if field != "tags":
            topic = topic._replace(untriaged=any(row.untriaged for row in rows))
            topic = await with_own_edits(self.shell, topic, field)
            return edit_dialog(self.shell, topic, field).about(topic.folder, field)
        if not rows:
            self.shell.tell(f"{topic.fields.name} is not in the list of topics yet.")
            return None
        return await triage.dialog_for(self.shell, rows, field)

    def action_copy(self) -> None:
        topic = self.required_topic()
        if topic:
            self.shell.spawn(self._copy(topic))

    async def _copy(self, topic: Topic) -> None:
        state = (await self.service.recall(topic.folder)).data
        if await self.service.run(is_private, topic.folder):
            advice = f"{hint_key('private', 'V')} makes it no longer private."
            self.shell.tell(f"A private topic is not copied. {advice}", "warning")
            return
        await self.shell.copy(unlinked(state.distilled_state), "the distilled state")

    async def action_conflict(self) -> None:
        topic = self.required_topic()
        if topic is None:
            return
        board = self.shell.board
        row = next((row for row in board.rows if row.folder == topic.folder), None)
        gates = board.gates.get(topic.folder)
        if row and row.conflicts:
            await self.open(ConflictScreen(topic.folder, row.conflicts[0]))
        elif gates:
            await self.open(registry.REVIEW(topic.folder, topic.fields.name, gates[0].run_id))
        else:
            self.shell.tell(f"{topic.fields.name} has no open conflict.")

    @property
    def decided_by(self) -> str:
        """Whom a decision that is noted here is credited to."""
        return ""

    async def action_note(self) -> None:
        topic = self.required_topic()
        if topic:
            await self.open(NoteDialog(self.shell, topic, self.decided_by))

    async def action_history(self) -> None:
        await self._open_detail(HistoryScreen)

    async def action_delegate(self) -> None:
        await self._open_detail(DelegationScreen)

    async def action_plan(self) -> None:
        await self.action_on_topic("plan")

    async def action_chain(self) -> None:
        await self.action_on_topic("chain")

    async def action_sources(self) -> None:
        await self._open_detail(SourcesScreen)

    async def action_link(self, dropped: str = "") -> None:
        await self.open(registry.SOURCES_DIALOG(self.shell, "", dropped))

    async def on_paste(self, event: events.Paste) -> None:
        if is_drop(event.text):
            await self.action_link(event.text)

    async def action_merge(self) -> None:
        await self.action_on_topic("merge")

    def action_editor(self) -> None:
        topic = self.required_topic()
        if topic:
            self.shell.spawn(ExternalEdit(self.app, topic.folder, topic.fields.name).begin())
