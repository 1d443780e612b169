"""`dossier mcp serve`: forwards each call to the app while it is open, else serves it itself."""

import asyncio
import json
import os
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any

from mcp.server.stdio import stdio_server
from mcp.types import ListToolsResult

from dossier_core.claude import forks
from dossier_core.claude.identity import Identity
from dossier_core.mcp import address, receipts
from dossier_core.mcp.asking import CLIENT_ITSELF
from dossier_core.mcp.calls import CALLER_KEY, Call, Caller, Reply, context_for, reply_for
from dossier_core.mcp.dispatch import dispatch
from dossier_core.mcp.server import build_server
from dossier_core.mcp.tools import TOOLS
from dossier_core.model import limits
from dossier_core.model.errors import DossierError
from dossier_core.model.ids import new_id
from dossier_core.service.context import Context
from dossier_core.service.facade import DossierService
from dossier_core.service.syncing.background import Background

_APP_PATIENCE = 10  # seconds
_SHUN_FOR = 60  # an app that did not answer in time, such as one stopped with ctrl+z


class _Front:
    def __init__(self, context: Context) -> None:
        self.service = DossierService(context)
        self._store = context.store
        self._shun_until = 0.0
        self._served_by: dict[address.Address, set[str]] = {}  # tool names, for each app met

    async def answer(self, call: Call) -> Reply:
        try:
            limits.REQUEST.check(_text_length(call.arguments))
        except DossierError as error:
            return reply_for(error)
        if call.caller.session_id:
            await self.service.run(_inherit_if_forked, call)
        app = address.live(self._store)
        if app and time.monotonic() >= self._shun_until:
            caller = call.caller._replace(request_id=new_id("req"))
            call = call._replace(caller=caller)
            reply = await asyncio.to_thread(self._forward, app, call)
            if reply is not None:
                return reply
        # Neither a hook's question nor the client's own listing is worth a watcher.
        if call.name in TOOLS and call.caller.connection != CLIENT_ITSELF.connection:
            self.service.watch()
        return await self.service.run(dispatch, call)

    def _forward(self, app: address.Address, call: Call) -> Reply | None:
        """The app's reply, or None if the call is to be served here.

        If the app gave no reply, the call's receipt shows whether it was applied.
        """
        try:
            if app not in self._served_by:
                self._served_by[app] = _tools_in_common(app)
            if call.name not in self._served_by[app]:
                return None
            reply = _call_tool(app, call)
        except TimeoutError:
            self._shun_until = time.monotonic() + _SHUN_FOR
            return None
        except (OSError, HTTPException, ValueError, LookupError, TypeError):
            return None
        receipts.discard(self._store, call.caller.request_id)
        return reply


def _inherit_if_forked(base: Context, call: Call) -> None:
    # The call itself reports a bad session id or a broken store.
    with suppress(DossierError, OSError):
        forks.inherit(context_for(call, base))


def _call_tool(app: address.Address, call: Call) -> Reply:
    params = {
        "name": call.name,
        "arguments": call.arguments,
        "_meta": {CALLER_KEY: call.caller._asdict()},
    }
    result = _request(app, "tools/call", params)
    return Reply(text=result["content"][0]["text"], failed=result.get("isError", False))


def _tools_in_common(app: address.Address) -> set[str]:
    """The tools that the app describes as this server does.

    An app left open across an upgrade may lack a tool, or keep fewer promises for it: it would
    take a subagent for its parent, for one.
    """
    result = _request(app, "tools/list", params={})
    listed = ListToolsResult.model_validate(result).tools
    hints = {tool.name: tool.annotations for tool in listed}
    return {name for name, tool in TOOLS.items() if hints.get(name) == tool.annotations()}


def _request(app: address.Address, method: str, params: Mapping[str, object]) -> Any:
    """The `result` of one JSON-RPC request."""
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    headers = {
        "Authorization": f"Bearer {app.token}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    connection = HTTPConnection(address.HOST, app.port, timeout=_APP_PATIENCE)
    with closing(connection):
        connection.request("POST", "/mcp", body.encode(), headers)
        return json.load(connection.getresponse())["result"]


def _text_length(value: object) -> int:
    """Of all the texts in a JSON value together."""
    if isinstance(value, str):
        return len(value)
    if isinstance(value, list):
        return sum(_text_length(item) for item in value)
    if isinstance(value, dict):
        return sum(_text_length(item) for item in value.values())
    return 0


async def serve(context: Context) -> None:
    front = _Front(context)
    anyone = Caller(connection=new_id("stdio"), cwd=os.getcwd())
    server = build_server(front.answer, Identity(os.environ), anyone)
    syncing = Background(context.store)
    syncing.start()
    try:
        async with stdio_server() as (reads, writes):
            await server.run(reads, writes, server.create_initialization_options())
    finally:
        await asyncio.to_thread(syncing.stop)
        await front.service.close()
