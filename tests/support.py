"""What tests of every package use: short ways into a store, the executable and the tools."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest

from dossier_core.model.errors import DossierError
from dossier_core.model.sections import SectionEdit
from dossier_core.service import creating, opening, reading, saving
from dossier_core.store.root import Store

DATA = Path(__file__).parent / "data"
DOSSIER = str(Path(sys.executable).with_name("dossier"))
NOW = datetime(2026, 12, 25, 12, tzinfo=UTC)
BODY = """\
# Pricing

## Situation
Seats undercharge.

## Findings
- One.

## Current State
Drafted.
"""
POSTGRES = "postgres-16-upgrade"
POSTGRES_CONFLICT = "conf_20261225103138"
POLL_SECONDS = 0.02


def opened(home, clock=None, actor="cli"):
    return opening.open_store(Store(home, clock), actor).data


def create(ctx, name="Pricing", body=BODY, artifacts=(), **fields):
    new = creating.NewDossier(name, body, fields, artifacts)
    return creating.create(ctx, new).data


def state(ctx, ref="pricing"):
    return reading.recall(ctx, ref).data


def body_of(ctx, ref="pricing"):
    return state(ctx, ref).distilled_state


def save(ctx, ref="pricing", base="", **request):
    return saving.save(ctx, ref, saving.SaveRequest(base, **request))


def append(ctx, text, heading="Findings", ref="pricing"):
    return save(ctx, ref, sections=[SectionEdit(heading, text)])


def hand_edit(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode()))


def tree(folder):
    """Every lasting file with its content."""
    contents = {}
    for path in folder.rglob("*"):
        is_transient = ".run" in path.parts or path.name == ".lock"
        if path.is_file() and not is_transient:
            contents[str(path.relative_to(folder))] = path.read_bytes()
    return contents


@contextmanager
def refused(code, saying=""):
    with pytest.raises(DossierError) as caught:
        yield caught
    error = caught.value
    assert error.code == code, error.message
    assert saying in error.message


def conflict_from(ctx, ref="pricing", base="", **request):
    """Make a save that has to clash, and answer the id of its conflict."""
    with refused("concurrent_edit") as caught:
        save(ctx, ref, base, **request)
    return caught.value.details["conflict_id"]


def eventually(condition, patience=20):
    """Wait until `condition` answers something true, and answer that."""
    deadline = time.monotonic() + patience
    while True:
        found = condition()
        if found:
            return found
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(POLL_SECONDS)


async def soon(condition, patience=20):
    """As `eventually`, while the event loop keeps running."""
    deadline = time.monotonic() + patience
    while True:
        found = condition()
        if found:
            return found
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(POLL_SECONDS)


class Cli:
    """The real executable, with nothing in its environment but a scratch home and a store."""

    def __init__(self, home):
        self.env = {
            "HOME": os.environ["HOME"],
            "DOSSIER_HOME": str(home),
            "PATH": "/usr/bin:/bin",
            "TZ": "UTC",
            "LANG": "C.UTF-8",
        }
        self.cwd = None
        self.program = DOSSIER

    def run_from(self, folder):
        """For what depends on where the program lies, which is otherwise the developer's choice."""
        self.program = shutil.copy(DOSSIER, folder)

    def __call__(self, *args, code=0, stdin="", **env):
        command = [self.program, *map(str, args)]
        done = subprocess.run(
            command,
            env=self.env | env,
            cwd=self.cwd,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        assert "unexpectedly" not in done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def data(self, *args, **options):
        return self.json(*args, **options)["data"]


class Agent:
    """Calls tools through the real MCP client, by their names without `dossier_`."""

    def __init__(self, client):
        self.client = client

    async def reply(self, tool, /, meta=None, **arguments):
        result = await self.client.call_tool(f"dossier_{tool}", arguments, meta=meta)
        [block] = result.content
        reply = json.loads(block.text)
        assert bool(result.is_error) == (not reply["ok"])
        return reply

    async def __call__(self, tool, /, **arguments):
        reply = await self.reply(tool, **arguments)
        assert reply["ok"], reply
        return reply["data"]

    async def error(self, tool, /, **arguments):
        return (await self.reply(tool, **arguments))["error"]


@asynccontextmanager
async def stdio_agent(home, cwd=None, executable=DOSSIER, **env):
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(
        command=executable, args=["mcp", "serve"], env=Cli(home).env | env, cwd=cwd
    )
    async with Client(server) as client:
        yield Agent(client)


@asynccontextmanager
async def http_agent(home):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    endpoint = json.loads((home / ".run/endpoint.json").read_text())
    headers = {"Authorization": f"Bearer {endpoint['token']}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(endpoint["url"], http_client=http)) as client,
    ):
        yield Agent(client)


@asynccontextmanager
async def hosted(home):
    """The app's endpoint without its screens. Yields lists of its states and of its calls."""
    from dossier_core.mcp.host import Endpoint
    from dossier_core.service.facade import DossierService

    states, calls = [], []
    service = DossierService(opened(home, actor="app"))
    endpoint = Endpoint(service, states.append, calls.append)
    task = asyncio.create_task(endpoint.run())
    try:
        await soon(lambda: states)
        yield states, calls
    finally:
        endpoint.stop()
        await task
        await service.close()
