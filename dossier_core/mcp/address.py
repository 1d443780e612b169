"""Where the app's endpoint listens.

The port and token are kept, so that a configured client goes on working.
"""

import json
import os
import secrets
import socket
from contextlib import suppress
from typing import NamedTuple

from dossier_core.store import files
from dossier_core.store.locks import locked
from dossier_core.store.root import Store

HOST = "127.0.0.1"
# Below the range that systems give to outgoing connections, where a kept port would often be taken.
_USUAL_PORTS = range(20_000, 32_000)
_PORT_TRIES = 50


class Address(NamedTuple):
    port: int
    token: str
    pid: int = 0  # of the app, while it is open

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}/mcp"


def listen(port: int) -> socket.socket:
    # With protocol 0, asyncio leaves Nagle's algorithm on, which adds 40 ms to every call.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((HOST, port))
        listener.listen()
    except OSError:
        listener.close()
        raise
    return listener


def _free_port() -> int:
    for _ in range(_PORT_TRIES):
        port = secrets.choice(_USUAL_PORTS)
        with suppress(OSError), listen(port):
            return port
    with listen(0) as listener:
        return int(listener.getsockname()[1])


def usual(store: Store) -> Address:
    """The store's kept address, which is chosen the first time that it is asked for."""
    path = store.home / ".endpoint.json"
    with locked(store.run() / "address.lock"):
        match files.read_record(path):
            case {"port": int(port), "token": str(token)} if 0 < port < 65_536 and token:
                return Address(port, token)
        address = Address(port=_free_port(), token=secrets.token_urlsafe(32))
        files.write(path, json.dumps({"port": address.port, "token": address.token}) + "\n")
        return address


def announce(store: Store, address: Address) -> None:
    record = {
        "url": address.url,
        "token": address.token,
        "pid": address.pid,
        "home": str(store.home.resolve()),
    }
    withdraw(store)  # a stale file's mode must not carry over
    files.write(store.run() / "endpoint.json", json.dumps(record) + "\n", sync=False)


def withdraw(store: Store) -> None:
    (store.home / ".run" / "endpoint.json").unlink(missing_ok=True)


def live(store: Store) -> Address | None:
    """The open app's address.

    A file left by an app that died does not count, nor one that was copied with another store.
    """
    with suppress(OSError, ValueError, OverflowError):
        match files.read_record(store.home / ".run" / "endpoint.json"):
            case {"home": str(home)} if not store.home.samefile(home):
                return None
            case {"url": str(url), "token": str(token), "pid": int(pid)} if pid > 0:
                os.kill(pid, 0)  # sends nothing, and raises if there is no such process
                port = url.removeprefix(f"http://{HOST}:").removesuffix("/mcp")
                return Address(port=int(port), token=token, pid=pid)
    return None
