"""The MCP endpoint in the app: started after the first paint, and shown on the status line."""

import asyncio
import gc
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from dossier_tui.window import Window

if TYPE_CHECKING:
    from dossier_core.mcp.calls import Call
    from dossier_core.mcp.host import Endpoint, EndpointState


def _shorten_collection_pauses() -> None:
    # What is loaded by now stays, and walking it would make every full collection a visible pause.
    gc.freeze()
    # From here on, many short pauses beat the few long ones that sped the start.
    gc.set_threshold(3000, 5, 200)


class Hosting:
    def __init__(self, app: Window) -> None:
        self._app = app
        self._endpoint: Endpoint | None = None
        self._task: asyncio.Task[None] | None = None

    def start(self, first: Sequence[Callable[[], object]] = ()) -> None:
        """`first` are imports that the next key needs, which must not wait behind the SDK's."""
        self._task = asyncio.create_task(self._app.guarded(self._host(first)))

    async def _host(self, first: Sequence[Callable[[], object]]) -> None:
        for load in first:
            await asyncio.to_thread(load)
        await self._app.service.load_vocabulary()
        # Importing the MCP SDK takes about a second, so it happens in a thread.
        host = await asyncio.to_thread(import_module, "dossier_core.mcp.host")
        endpoint = host.Endpoint(self._app.service, self._changed, self._called)
        self._endpoint = endpoint
        _shorten_collection_pauses()
        await endpoint.run()

    async def stop(self) -> None:
        if self._endpoint and self._task:
            self._endpoint.stop()
            await self._task
        elif self._task:
            self._task.cancel()

    def _changed(self, state: "EndpointState") -> None:
        self._app.status.endpoint = state.label
        self._app.status.serving = state.serving
        if state.notice:
            self._app.tell(state.notice, "warning")
        self._app.show_status()

    def _called(self, call: "Call") -> None:
        subject = call.arguments.get("id") or call.arguments.get("query") or ""
        if self._app.hide_private:  # an id or a query can give a topic away in any spelling
            subject = ""
        now = self._app.service.context.store.now()
        tool = call.name.removeprefix("dossier_")
        self._app.status.happened(now, f"agent: {tool} {subject}")
        self._app.show_status()
