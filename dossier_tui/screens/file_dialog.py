"""A dialog in which files are named: typed with completion, or dropped on the terminal."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from dossier_core import extract
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.text import printable
from dossier_tui import typed_paths
from dossier_tui.screens.dialogs import Dialog
from dossier_tui.typed_paths import Completion
from dossier_tui.widgets.fields import LineField
from dossier_tui.widgets.table import Column, Table
from dossier_tui.wording import plain

_ROWS = 8
_PLACEHOLDER = "Type a path, or drop files here"


def _is_whole(path: Path) -> bool:
    """Whether it is something to take, and not a folder on the way there."""
    return os.path.isfile(path) or (os.path.isdir(path) and extract.has_reader(path))


def _named_files(typed: str) -> list[Path]:
    paths = typed_paths.paths_in(typed)
    if not paths:
        raise invalid("Type the path of a file, or drop one here.")
    for path in paths:
        if not os.path.exists(path):
            raise DossierError("not_found", f"There is no file {path}.")
    return paths


class FileDialog(Dialog[str]):
    BINDINGS = [Binding("tab", "complete", priority=True)]
    hint = "tab complete · enter add · esc cancel"

    def __init__(
        self, title: str, submit: Callable[[list[Path]], Awaitable[object]], dropped: str = ""
    ) -> None:
        async def submit_files(typed: str) -> object:
            return await submit(await asyncio.to_thread(_named_files, typed))

        super().__init__(title, submit_files)
        on_one_line = printable(" ".join(dropped.strip().splitlines()))
        self._line = LineField(on_one_line, _PLACEHOLDER, compact=True, select_on_focus=False)
        self._offered: list[Completion] = []
        self._table = Table[Completion](
            [Column("", width=16, stretch=1)],
            cells=lambda completion: [plain(completion.name)],
            identity=lambda completion: completion.text,
        )
        self._table.can_focus = False
        self._table.styles.height = _ROWS

    def content(self) -> ComposeResult:
        yield self.drafted(self._line)
        yield self._table

    def on_mount(self) -> None:
        self._line.cursor_position = len(self._line.value)
        self.call_later(self._offer)

    @on(Input.Changed)
    async def _offer(self) -> None:
        typed = self._line.value
        self._offered = await asyncio.to_thread(typed_paths.completions, typed)
        empty = ""
        if not self._offered:
            empty = await asyncio.to_thread(self._description, typed)
        self._table.show(self._offered, empty, 0)

    def _description(self, typed: str) -> str:
        paths = typed_paths.paths_in(typed)
        if paths and all(map(_is_whole, paths)):
            return printable("\n".join(path.name for path in paths))
        return "No file has such a name."

    def on_key(self, event: events.Key) -> None:
        self._table.steer(event)

    def action_complete(self) -> None:
        if self._table.current:
            self._line.fill(self._table.current.text)

    @on(Table.Chosen)
    def _clicked(self) -> None:
        self.action_complete()

    @on(Input.Submitted)
    def _submitted(self) -> None:
        """A source stays for good, so a name that was only begun is completed, not taken."""
        typed = self._line.value
        current = self._table.current
        has_moved = current is not None and current != self._offered[0]
        is_complete = all(map(_is_whole, typed_paths.paths_in(typed)))
        if current and (has_moved or not is_complete):
            self.action_complete()
        else:
            self.finish(typed)
