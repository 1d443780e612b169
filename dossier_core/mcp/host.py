"""The endpoint that the app hosts: streamable HTTP on loopback, as a task on the app's event loop."""

import asyncio
import hmac
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from dossier_core.claude.identity import Identity
from dossier_core.mcp import address
from dossier_core.mcp.calls import Call, Caller, Reply
from dossier_core.mcp.dispatch import dispatch
from dossier_core.mcp.server import build_server
from dossier_core.model import limits
from dossier_core.model.errors import DossierError
from dossier_core.service.facade import DossierService
from dossier_core.store.locks import exclusive

_RECHECK = 1.0


class EndpointState(NamedTuple):
    label: str
    serving: bool = False
    notice: str = ""  # worth interrupting the person for


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # signals are the app's


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        handler = app
        if scope["type"] != "lifespan":
            headers = dict(scope["headers"])
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(
                given.strip(), token.encode()
            ):
                advice = "Send the bearer token that `dossier mcp url` prints."
                handler = PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
            elif int(headers.get(b"content-length", 0)) > limits.REQUEST.size:
                handler = PlainTextResponse(
                    f"The MCP request is over the limit of {limits.REQUEST.label}.", 413
                )
        await handler(scope, receive, send)

    return guard


class Endpoint:
    def __init__(
        self,
        service: DossierService,
        on_state: Callable[[EndpointState], object],
        on_call: Callable[[Call], object],
    ) -> None:
        self._store = service.context.store
        self._service = service
        self._on_state = on_state
        self._on_call = on_call
        self._stopping = asyncio.Event()

    def stop(self) -> None:
        self._stopping.set()

    async def run(self) -> None:
        """Serve until stopped. While another app serves this store, wait to take over from it."""
        while not self._stopping.is_set():
            try:
                with ExitStack() as held:
                    await asyncio.to_thread(
                        held.enter_context, exclusive(self._store.run() / "app.lock", 0)
                    )
                    await self._serve()
            except DossierError:
                other = address.live(self._store)
                self._on_state(
                    EndpointState(f"MCP in another window{f' (pid {other.pid})' if other else ''}")
                )
            except OSError as error:
                self._on_state(EndpointState(f"MCP off: {error.strerror}"))
            await self._pause()

    async def _pause(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), _RECHECK)

    async def _answer(self, call: Call) -> Reply:
        self._on_call(call)
        return await self._service.run(dispatch, call)

    def _listen(self) -> tuple[socket.socket, address.Address, str]:
        usual = address.usual(self._store)
        try:
            listener = address.listen(usual.port)
        except OSError:
            listener = address.listen(0)
        here = address.Address(listener.getsockname()[1], usual.token, os.getpid())
        taken = (
            f"Port {usual.port} is taken, so agents reach this window on port {here.port} for now."
        )
        return listener, here, taken if here.port != usual.port else ""

    async def _serve(self) -> None:
        listener, here, notice = await asyncio.to_thread(self._listen)
        hosts = [f"{name}:{here.port}" for name in (address.HOST, "localhost")]
        # The app's own environment says nothing about who is calling.
        app = build_server(
            self._answer, Identity({}), Caller(connection="http")
        ).streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=limits.REQUEST.size,
            transport_security=TransportSecuritySettings(
                allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
            ),
        )
        guarded = _guarded(app, here.token)
        server = _Server(
            uvicorn.Config(
                guarded, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=2
            )
        )
        serving = asyncio.create_task(server.serve([listener]))
        try:
            address.announce(self._store, here)
            self._on_state(
                EndpointState(
                    f"MCP :{here.port}{' (usual port taken)' if notice else ''}", True, notice
                )
            )
            # If `.run/` is cleared, the lock went with it: leave, and take both up again.
            while (
                not self._stopping.is_set()
                and not serving.done()
                and address.live(self._store) == here
            ):
                await self._pause()
        finally:
            if address.live(self._store) == here:
                address.withdraw(self._store)
            server.should_exit = True
            await serving
