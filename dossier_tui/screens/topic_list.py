"""A page with a table of topics, in which several can be selected and changed at once."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from textual import on

from dossier_core.model.listing import Row
from dossier_core.model.references import FolderName
from dossier_tui.screens import registry, triage
from dossier_tui.screens.dialogs import Dialog
from dossier_tui.screens.selection import Selection, place_after_edit
from dossier_tui.screens.topic_page import TopicPage
from dossier_tui.widgets.table import Table

_KEYS_FOR_SEVERAL = (
    "edit('status')",
    "edit('priority')",
    "edit('lead')",
    "edit('tags')",
    "snooze",
    "select",
    "select_all",
)


class TopicListPage(TopicPage):
    """A page that offers it binds `SELECTION_KEYS`."""

    def __init__(self, table: Table[Any]) -> None:
        super().__init__()
        self._list = table
        self.selection = Selection(table)
        table.selectable = True

    def show_selection(self) -> None:
        """Draw the marks and the count."""
        raise NotImplementedError

    def show_keys(self) -> None:
        if not self.selection:
            super().show_keys()
            return
        usable = {binding.id: binding for binding in self.usable_keys()}
        self.offer_keys([usable[key_id] for key_id in _KEYS_FOR_SEVERAL])

    def action_select(self) -> None:
        self.selection.switch(self._list.cursor)
        self._list.action_move(1)
        self.show_selection()

    def action_extend(self, step: int) -> None:
        self.selection.extend_to(self._list.cursor + step)
        self.show_selection()

    def action_select_all(self) -> None:
        self.selection.switch_all()
        self.show_selection()

    @on(Table.Picked)
    def _picked(self, event: Table.Picked) -> None:
        if event.is_range:
            self.selection.extend_to(event.index)
        else:
            self._list.move_to(event.index)
            self.selection.switch(event.index)
        self.show_selection()

    def select_none(self) -> None:
        self.selection.become(())
        self.show_selection()

    async def dialog_to_edit(self, field: str) -> Dialog[Any] | None:
        rows = self.selection.rows
        if rows and field in triage.FIELDS_OF_SEVERAL:
            dialog = await triage.dialog_for(self.shell, rows, field)
            return self._moving_on(dialog, {row.folder for row in rows})
        topic = self.topic
        of_one = await super().dialog_to_edit(field)
        if not of_one or not topic:
            return None
        return self._moving_on(of_one, {topic.folder})

    async def action_on_topic(self, key_id: str) -> None:
        folders = [row.folder for row in self.selection.rows]
        if not folders and self.topic:
            folders = [self.topic.folder]
        if key_id == "snooze" and folders:
            dialog = registry.SNOOZE_DIALOG(self.shell, folders)
            await self.open(self._moving_on(dialog, set(folders)))
        else:
            await super().action_on_topic(key_id)

    async def show_undone(self, folders: Collection[FolderName]) -> None:
        await self.shell.news.read_board()
        if not self.is_attached:
            return
        await self.load()
        table = self._list
        places = [
            index
            for index, line in enumerate(table.rows)
            if isinstance(line, Row) and line.folder in folders
        ]
        if places and table.cursor not in places:
            table.move_to(places[0])
        self.keep_message()

    def _moving_on(self, dialog: Dialog[Any], edited: set[FolderName]) -> Dialog[Any]:
        """Once it has saved, the same keys act on the next topic down the list."""
        dialog.around_saving = partial(self._then_next, edited)
        return dialog

    @asynccontextmanager
    async def _then_next(self, edited: set[FolderName]) -> AsyncIterator[None]:
        shell = self.shell
        table = self._list
        before = table.rows
        cursor = table.cursor
        yield
        await shell.news.read_board()
        if not self.is_attached or not before:
            return
        if edited == self.selection.folders:
            self.selection.become(())
        await self.load()
        place = place_after_edit(before, cursor, table.rows, edited)
        if place is not None:
            table.move_to(place)
        self.keep_message()
