"""The endpoint that the app hosts: streamable HTTP on loopback, a task on its event loop."""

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
from dossier_core.mcp.asking import CLIENT_ITSELF
from dossier_core.mcp.calls import Call, Caller, Reply
from dossier_core.mcp.dispatch import dispatch
from dossier_core.mcp.server import build_server
from dossier_core.model import limits
from dossier_core.model.errors import DossierError
from dossier_core.service.facade import DossierService
from dossier_core.store.locks import exclusive

_RECHECK = 1.0  # seconds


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
        handler = _refusal(scope, token) or app
        await handler(scope, receive, send)

    return guard


def _refusal(scope: Scope, token: str) -> PlainTextResponse | None:
    """The response to a request that lacks the token or is too large."""
    if scope["type"] == "lifespan":
        return None
    headers = dict(scope["headers"])
    scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
    has_token = scheme.lower() == b"bearer" and hmac.compare_digest(given.strip(), token.encode())
    if not has_token:
        advice = "Send the bearer token that `dossier mcp url` prints."
        return PlainTextResponse(advice, status_code=401, headers={"WWW-Authenticate": "Bearer"})
    if int(headers.get(b"content-length", 0)) > limits.REQUEST.size:
        message = f"The MCP request is over the limit of {limits.REQUEST.label}."
        return PlainTextResponse(message, status_code=413)
    return None


def _listen(usual_port: int) -> socket.socket:
    """On the usual port, or on any if that is taken."""
    try:
        return address.listen(usual_port)
    except OSError:
        return address.listen(0)


def _serving_state(port: int, usual_port: int) -> EndpointState:
    if port == usual_port:
        return EndpointState(f"MCP :{port}", serving=True)
    notice = f"Port {usual_port} is taken, so agents reach this window on port {port} for now."
    return EndpointState(f"MCP :{port} (usual port taken)", serving=True, notice=notice)


def _waiting_state(other_app: address.Address | None) -> EndpointState:
    if other_app:
        return EndpointState(f"MCP in another window (pid {other_app.pid})")
    return EndpointState("MCP in another window")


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
                    app_lock = exclusive(self._store.run() / "app.lock", 0)
                    await asyncio.to_thread(held.enter_context, app_lock)
                    await self._serve()
            except DossierError:
                self._on_state(_waiting_state(address.live(self._store)))
            except OSError as error:
                self._on_state(EndpointState(f"MCP off: {error.strerror}"))
            await self._pause()

    async def _pause(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), _RECHECK)

    async def _answer(self, call: Call) -> Reply:
        if call.caller.connection != CLIENT_ITSELF.connection:  # filling a menu is not news
            self._on_call(call)
        return await self._service.run(dispatch, call)

    async def _serve(self) -> None:
        usual = await asyncio.to_thread(address.usual, self._store)
        listener = _listen(usual.port)
        _, port = listener.getsockname()
        here = address.Address(port=port, token=usual.token, pid=os.getpid())
        server = self._http_server(here)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            address.announce(self._store, here)
            self._on_state(_serving_state(port, usual.port))
            # If `.run/` is cleared, the lock went with it: leave, and take both up again.
            while not self._stopping.is_set() and not serving.done() and self._is_announced(here):
                await self._pause()
        finally:
            if self._is_announced(here):
                address.withdraw(self._store)
            server.should_exit = True
            await serving

    def _is_announced(self, here: address.Address) -> bool:
        return address.live(self._store) == here

    def _http_server(self, here: address.Address) -> _Server:
        hosts = [f"{name}:{here.port}" for name in (address.HOST, "localhost")]
        origins = [f"http://{host}" for host in hosts]
        security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
        # The app's own environment says nothing about who is calling.
        identity = Identity(environment={})
        mcp_server = build_server(self._answer, identity, Caller(connection="http"))
        app = mcp_server.streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=limits.REQUEST.size,
            transport_security=security,
        )
        config = uvicorn.Config(
            _guarded(app, here.token),
            log_config=None,
            access_log=False,
            ws="none",
            timeout_graceful_shutdown=2,
        )
        return _Server(config)
