"""The choices of a merge that was begun here. Nothing is stored until they are applied."""

from dossier_core.model.listing import Change
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.service.commit import Saved
from dossier_core.service.conflicts import Comparison, Resolution
from dossier_tui.keys import key
from dossier_tui.screens.conflict import ConflictScreen


class MergeScreen(ConflictScreen):
    BINDINGS = [key("X", "discard", "cancel", "Cancel the merge")]

    def __init__(self, source: FolderName, target: FolderName) -> None:
        super().__init__(target, conflict_id=f"merge of {source} into {target}")
        self._source = source

    @property
    def is_hidden(self) -> bool:
        return super().is_hidden or self.shell.hidden.holds(self._source)

    def concerns(self, change: Change) -> bool:
        return change.folder in (self._source, self.folder) and not self._applying

    async def _compare(self) -> Result[Comparison]:
        return await self.service.compare_merge(self._source, self.folder)

    async def _resolve(self, resolution: Resolution) -> Result[Saved]:
        return await self.service.resolve_merge(self._source, self.folder, resolution)

    def action_back(self) -> None:
        if self.detail and not self._applying:
            source = self.shell.board.name_of(self._source)
            self.shell.tell(f"Cancelled merging {source} into {self.detail.conflict.name}.")
        super().action_back()

    def action_discard(self) -> None:
        self._settlements.pop(self.conflict_id, None)
        self.action_back()
