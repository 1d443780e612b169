"""`dossier mcp serve`: forwards each call to the app while it is open, and serves the call itself otherwise."""

import asyncio
import json
import os
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from mcp.server.stdio import stdio_server

from dossier_core.claude.identity import Identity
from dossier_core.mcp import address, receipts
from dossier_core.mcp.calls import CALLER_KEY, Call, Caller, Reply, reply_for
from dossier_core.mcp.dispatch import dispatch
from dossier_core.mcp.server import build_server
from dossier_core.model import limits
from dossier_core.model.errors import DossierError
from dossier_core.model.ids import new_id
from dossier_core.service.context import Context
from dossier_core.service.facade import DossierService

_APP_PATIENCE = 10
_SHUN_FOR = 60  # an app that did not answer in time, such as one stopped with ctrl+z


class _Front:
    def __init__(self, context: Context) -> None:
        self.service = DossierService(context)
        self._store = context.store
        self._shun_until = 0.0

    async def answer(self, call: Call) -> Reply:
        if (app := address.live(self._store)) and time.monotonic() >= self._shun_until:
            call = call._replace(caller=call.caller._replace(request_id=new_id("req")))
            if reply := await asyncio.to_thread(self._forward, app, call):
                return reply
        self.service.watch()
        return await self.service.run(dispatch, call)

    def _forward(self, app: address.Address, call: Call) -> Reply | None:
        """The app's reply. Without one the call may or may not have been applied, which its receipt will show."""
        params = {
            "name": call.name,
            "arguments": call.arguments,
            "_meta": {CALLER_KEY: call.caller._asdict()},
        }
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        headers = {
            "Authorization": f"Bearer {app.token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        try:
            with closing(
                HTTPConnection(address.HOST, app.port, timeout=_APP_PATIENCE)
            ) as connection:
                connection.request("POST", "/mcp", body.encode(), headers)
                result = json.load(connection.getresponse())["result"]
            reply = Reply(result["content"][0]["text"], result.get("isError", False))
        except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
            if isinstance(error, TimeoutError):
                self._shun_until = time.monotonic() + _SHUN_FOR
            return None
        receipts.discard(self._store, call.caller.request_id)
        # An app that is older than this server may not have the tool.
        return None if reply.failed and "There is no tool" in reply.text else reply


def _size(value: object) -> int:
    if isinstance(value, dict | list):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 0


async def serve(context: Context) -> None:
    front = _Front(context)

    async def answer(call: Call) -> Reply:
        try:
            limits.REQUEST.check(_size(call.arguments))
        except DossierError as error:
            return reply_for(error)
        return await front.answer(call)

    server = build_server(
        answer, Identity(os.environ), Caller(connection=new_id("stdio"), cwd=os.getcwd())
    )
    try:
        async with stdio_server() as (reads, writes):
            await server.run(reads, writes, server.create_initialization_options())
    finally:
        await front.service.close()
