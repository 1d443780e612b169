"""Edits to one chain. They wait, until the app is closed if need be, to add up to a valid one."""

from functools import partial
from typing import TYPE_CHECKING

from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import Graph
from dossier_tui.doings import Doing

if TYPE_CHECKING:
    from dossier_tui.app import DossierApp


def _said(operation: Operation) -> str:
    phrases = {
        "insert": f"Inserted {operation.type}",
        "remove": f"Removed {operation.node}",
        "connect": f"Connected {operation.after} to {operation.before}",
        "disconnect": f"Disconnected {operation.after} from {operation.before}",
        "add_context": f"Gave {operation.node} context",
        "repair": "Repaired the chain",
    }
    return phrases.get(operation.op, f"Edited {operation.node}")


class ChainDraft:
    def __init__(self, app: "DossierApp", folder: str, chain: str) -> None:
        self._app = app
        self._where = (folder, chain)
        self.operations = app.chain_drafts.setdefault(self._where, [])

    async def add(self, operation: Operation) -> None:
        service = self._app.service
        if way_back := await service.edit_chain_once_valid(
            *self._where, [*self.operations, operation]
        ):
            self.operations.clear()
            put_back = partial(self._put_back, *way_back)
            self._app.doings.add(Doing(_said(operation), self._where[0], way_back=put_back))
        else:
            self.operations.append(operation)
            waiting = Doing(
                what=f"{_said(operation)} (not saved yet)",
                folder=self._where[0],
                way_back=self._drop_last,
                stands=lambda: any(other is operation for other in self.operations),
            )
            self._app.doings.add(waiting)

    async def _put_back(self, graph: Graph, revision: str) -> None:
        await self._app.service.put_chain_back(*self._where, graph, revision)

    async def _drop_last(self) -> None:
        self.operations.pop()

    def undo(self) -> None:
        if self.operations:
            self._app.report(f"Undone: {_said(self.operations.pop())}")
        else:
            self._app.undo()
