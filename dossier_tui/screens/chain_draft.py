"""Edits to one chain. They wait, until the app is closed if need be, to add up to a valid one."""

from functools import partial

from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import Graph
from dossier_core.model.references import FolderName
from dossier_tui.doings import Doing
from dossier_tui.shell import Shell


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


class UnsavedEdits(dict[tuple[str, str], list[Operation]]):
    """By folder and chain."""


class ChainDraft:
    def __init__(self, app: Shell, folder: FolderName, chain: str) -> None:
        self._app = app
        self._folder = folder
        self._chain = chain
        self.operations = app.kept(UnsavedEdits).setdefault((folder, chain), [])

    async def add(self, operation: Operation) -> None:
        edits = [*self.operations, operation]
        way_back = await self._app.service.edit_chain_once_valid(self._folder, self._chain, edits)
        if way_back:
            self.operations.clear()
            graph, revision = way_back
            put_back = partial(self._put_back, graph, revision)
            self._app.doings.add(Doing(_said(operation), self._folder, way_back=put_back))
        else:
            self.operations.append(operation)
            waiting = Doing(
                what=f"{_said(operation)} (not saved yet)",
                folder=self._folder,
                way_back=self._drop_last,
                stands=lambda: any(other is operation for other in self.operations),
            )
            self._app.doings.add(waiting)

    async def _put_back(self, graph: Graph, revision: str) -> None:
        await self._app.service.put_chain_back(self._folder, self._chain, graph, revision)

    async def _drop_last(self) -> None:
        self.operations.pop()

    def undo(self) -> None:
        if self.operations:
            dropped = self.operations.pop()
            self._app.report(f"Undone: {_said(dropped)}")
        else:
            self._app.doings.undo()
