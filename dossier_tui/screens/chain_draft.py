"""Edits to one chain. They wait, until the app is closed if need be, to add up to a valid one."""

from functools import partial
from typing import TYPE_CHECKING

from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import Graph

if TYPE_CHECKING:
    from dossier_tui.app import DossierApp


class ChainDraft:
    def __init__(self, app: "DossierApp", folder: str, chain: str) -> None:
        self._app = app
        self._where = (folder, chain)
        self.operations = app.chain_drafts.setdefault(self._where, [])

    async def add(self, operation: Operation) -> None:
        service = self._app.service
        if way_back := await service.edit_chain_once_valid(*self._where, [*self.operations, operation]):
            self.operations.clear()
            self._app.undoable.append(partial(self._put_back, *way_back))
            self._app.report("Saved the chain · u undoes it")
        else:
            self.operations.append(operation)
            self._app.report("")

    async def _put_back(self, graph: Graph, revision: str) -> None:
        await self._app.service.put_chain_back(*self._where, graph, revision)
        self._app.report(f"Undid your edit of the chain {self._where[1]}")

    def undo(self) -> None:
        if self.operations:
            self.operations.pop()
        else:
            self._app.undo()
