"""Choosing how the dashboard is sorted and grouped."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from dossier_core.model.arranging import GROUPS, Sort, View
from dossier_core.model.errors import DossierError
from dossier_core.service import preferences
from dossier_tui.screens.dialogs import Dialog, Option, PickDialog
from dossier_tui.shell import Shell
from dossier_tui.widgets.table import Column
from dossier_tui.wording import plain

SORTS_BY_TITLE = {
    "Priority": "priority",
    "Topic": "name",
    "Status": "status",
    "Lead": "lead",
    "Due": "due",
    "Next action": "next",
}
_ARROWS = {False: "↑", True: "↓"}  # by `Sort.reverse`


class Arrangement:
    """The app's one view, which every lead's list follows."""

    def __init__(self) -> None:
        self._view: View | None = None
        self._saving = asyncio.Lock()

    def view(self, shell: Shell) -> View:
        if self._view is None:
            try:
                self._view = preferences.view(shell.service.context)
            except DossierError as error:
                shell.tell(f"config.yaml: {error.message}", "warning")
                self._view = View()
        return self._view

    def choose(self, shell: Shell, view: View) -> None:
        self._view = view
        shell.spawn(self._save(shell))

    async def _save(self, shell: Shell) -> None:
        async with self._saving:
            await shell.service.run(preferences.set_view, self.view(shell))


def with_arrow(columns: Sequence[Column], sort: Sort) -> tuple[Column, ...]:
    """The usual order has none."""
    marked = []
    for column in columns:
        if sort != Sort() and SORTS_BY_TITLE.get(column.title) == sort.column:
            title = f"{column.title} {_ARROWS[sort.reverse]}"
            column = column._replace(
                title=title, width=column.width and max(column.width, len(title))
            )
        marked.append(column)
    return tuple(marked)


def sort_of_column(title: str) -> str:
    """Empty for a column that is no order."""
    return SORTS_BY_TITLE.get(title.rstrip(" ↑↓"), "")


def sort_dialog(shell: Shell, sort: Sort, submit: Callable[[str], Awaitable[None]]) -> Dialog[str]:
    options = []
    for title, column in SORTS_BY_TITLE.items():
        note = ""
        if column == sort.column:
            note = f"{_ARROWS[sort.reverse]} now; pick it to reverse"
        options.append(Option(column, plain(title), plain(note, shell.palette.muted)))
    cursor = list(SORTS_BY_TITLE.values()).index(sort.column)
    return PickDialog("Sort by", options, submit, cursor=cursor)


def group_dialog(group: str, submit: Callable[[str], Awaitable[None]]) -> Dialog[str]:
    options = [Option(name, plain(name.capitalize())) for name in GROUPS]
    return PickDialog("Group by", options, submit, cursor=GROUPS.index(group))
