"""A page that shows one side of one topic, such as its history or its plan."""

from rich.text import Text

from dossier_core.model.listing import Change
from dossier_core.model.references import FolderName
from dossier_tui.screens.page import Page


class DetailPage(Page):
    folder: FolderName

    def __init__(self, folder: FolderName, name: str) -> None:
        super().__init__()
        self.folder = folder
        self._opened_as = name

    @property
    def topic_name(self) -> str:
        return self.shell.board.name_of(self.folder) or self._opened_as

    @property
    def subject(self) -> str:
        return self.folder

    def concerns(self, change: Change) -> bool:
        return change.folder == self.folder

    def set_title(self, *crumbs: str, right: Text | None = None) -> None:
        super().set_title(self.topic_name, *crumbs, right=right)

    def action_focus_next(self) -> None:
        self.focus_next()
