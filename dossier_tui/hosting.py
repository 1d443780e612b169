"""The MCP endpoint's life in the app: started after the first paint, and reported on the status line."""

import asyncio
import gc
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dossier_core.mcp.calls import Call
    from dossier_core.mcp.host import Endpoint, EndpointState
    from dossier_tui.app import DossierApp


class Hosting:
    def __init__(self, app: "DossierApp") -> None:
        self._app = app
        self._endpoint: Endpoint | None = None
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._task = asyncio.create_task(self._app.guarded(self._host()))

    async def _host(self) -> None:
        # Importing the MCP SDK takes about a second, so it happens in a thread, after what the next key needs.
        for screen in ("dashboard", "recall"):
            await asyncio.to_thread(import_module, f"dossier_tui.screens.{screen}")
        await self._app.service.load_vocabulary()
        host = await asyncio.to_thread(import_module, "dossier_core.mcp.host")
        self._endpoint = endpoint = host.Endpoint(self._app.service, self._changed, self._called)
        gc.freeze()  # what is loaded by now stays, and walking it would make every full collection a visible pause
        gc.set_threshold(
            3000, 5, 200
        )  # from here on, many short pauses beat the few long ones that sped the start
        await endpoint.run()

    async def stop(self) -> None:
        if self._endpoint and self._task:
            self._endpoint.stop()
            await self._task
        elif self._task:
            self._task.cancel()

    def _changed(self, state: "EndpointState") -> None:
        self._app.status.endpoint, self._app.status.serving = state.label, state.serving
        if state.notice:
            self._app.tell(state.notice, "warning")
        self._app.show_status()

    def _called(self, call: "Call") -> None:
        subject = call.arguments.get("id") or call.arguments.get("query") or ""
        now = self._app.service.context.store.now()
        self._app.status.happened(now, f"agent: {call.name.removeprefix('dossier_')} {subject}")
        self._app.show_status()
