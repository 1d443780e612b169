"""A page with a topic under the cursor, and the keys that act on it wherever it is shown."""

from dossier_tui.keys import UNDO_KEY, key
from dossier_tui.screens.conflict import ConflictScreen
from dossier_tui.screens.delegation import DelegationScreen
from dossier_tui.screens.edits import NoteDialog, Topic, edit_dialog, with_own_edits
from dossier_tui.screens.external_edit import ExternalEdit
from dossier_tui.screens.filing import likeliest_duplicates, link_dialog, merge_dialog
from dossier_tui.screens.history import HistoryScreen
from dossier_tui.screens.page import Page
from dossier_tui.screens.plan import PlanScreen
from dossier_tui.screens.review import ReviewScreen
from dossier_tui.screens.sources import SourcesScreen


class TopicPage(Page):
    BINDINGS = [
        key("s", "edit('status')", "status", "Set the status", show=True),
        key("p", "edit('priority')", "priority", "Set the priority and the due date", show=True),
        key("l", "edit('lead')", "lead", "Set the lead", show=True),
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
        key("m", "merge", "merge", "Merge with another topic", show=True),
        key("P", "plan", "plan", "Show the step plan"),
        key("C", "chain", "chain", "Show the agent chain"),
    ]

    @property
    def topic(self) -> Topic | None:
        raise NotImplementedError

    @property
    def subject(self) -> str:
        return self.topic.folder if self.topic else ""

    def required_topic(self) -> Topic | None:
        if not (topic := self.topic):
            self.app.tell("That key needs a topic under the cursor.")
        return topic

    async def action_edit(self, field: str) -> None:
        if topic := self.required_topic():
            topic = await with_own_edits(self.app, topic, field)
            await self.open(edit_dialog(self.app, topic, field).about(topic.folder, field))

    def action_copy(self) -> None:
        if topic := self.required_topic():
            self.app.spawn(self._copy(topic))

    async def _copy(self, topic: Topic) -> None:
        state = (await self.service.recall(topic.folder)).data
        await self.app.copy(state.distilled_state, "the distilled state")

    async def action_conflict(self) -> None:
        if topic := self.required_topic():
            if conflicts := next(
                (row.conflicts for row in self.app.board.rows if row.folder == topic.folder), ()
            ):
                await self.open(ConflictScreen(topic.folder, conflicts[0]))
            elif gates := self.app.board.gates.get(topic.folder):
                await self.open(ReviewScreen(topic.folder, topic.fields.name, gates[0].run_id))
            else:
                self.app.tell(f"{topic.fields.name} has no open conflict.")

    @property
    def decided_by(self) -> str:
        """Whom a decision that is noted here is credited to."""
        return ""

    async def action_note(self) -> None:
        if topic := self.required_topic():
            await self.open(NoteDialog(self.app, topic, self.decided_by))

    async def action_history(self) -> None:
        if topic := self.required_topic():
            await self.open(HistoryScreen(topic.folder, topic.fields.name))

    async def action_delegate(self) -> None:
        if topic := self.required_topic():
            await self.open(DelegationScreen(topic.folder, topic.fields.name))

    async def action_plan(self) -> None:
        if topic := self.required_topic():
            await self.open(PlanScreen(topic.folder, topic.fields.name))

    async def action_chain(self) -> None:
        from dossier_tui.screens.chain import ChainScreen

        if topic := self.required_topic():
            await self.open(ChainScreen(topic.folder, topic.fields.name))

    async def action_sources(self) -> None:
        if topic := self.required_topic():
            await self.open(SourcesScreen(topic.folder, topic.fields.name))

    async def action_link(self) -> None:
        await self.open(link_dialog(self.app))

    async def action_merge(self) -> None:
        if topic := self.required_topic():
            likeliest = await likeliest_duplicates(self.app, topic)
            await self.open(merge_dialog(self.app, topic, likeliest))

    def action_editor(self) -> None:
        if topic := self.required_topic():
            self.app.spawn(ExternalEdit(self.app, topic.folder, topic.fields.name).begin())
