"""One question to headless Claude Code, which may read its folder and write nothing."""

import asyncio
import os
import shlex
import signal
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from dossier_core.claude import confinement
from dossier_core.model.errors import DossierError
from dossier_core.model.text import clip
from dossier_core.store.config import Config
from dossier_core.store.files import parse_record

READ_ONLY_TOOLS = "Read,Glob,Grep"
WEB_TOOLS = "WebFetch,WebSearch"
_CAUSE_CHARACTERS = 400


class Answer(NamedTuple):
    text: str
    cost_usd: float


class ClientFailed(DossierError):
    """The client gave no answer. Trying may still have cost something."""

    def __init__(self, message: str, cost_usd: float = 0) -> None:
        super().__init__("harness_capability_unavailable", message)
        self.cost_usd = cost_usd
        if cost_usd:
            self.details["cost_usd"] = cost_usd


async def ask(
    config: Config,
    prompt: str,
    folder: Path,
    *,
    also_reads: Path | None = None,
    tools: str = READ_ONLY_TOOLS,
) -> Answer:
    """Cancelling this, or passing the time limit, ends the client and all that it started."""
    # In a private file, since the settings may hold keys and anyone can list a command's arguments.
    with NamedTemporaryFile("w", prefix="dossier-", suffix=".json") as settings:
        settings.write(confinement.settings_for(folder))
        settings.flush()
        options = _options(tools, also_reads, settings_file=settings.name)
        return await _converse(config, prompt, folder, options)


async def _converse(config: Config, prompt: str, folder: Path, options: list[str]) -> Answer:
    client = await _start(config.claude_command, options, folder)
    time_limit = config.step_seconds or None
    try:
        stdout, stderr = await asyncio.wait_for(client.communicate(prompt.encode()), time_limit)
    except TimeoutError:
        message = f"Claude Code gave no answer in {time_limit} s (step_seconds in config.yaml)."
        raise ClientFailed(message) from None
    finally:
        # For a group that has finished, macOS raises `PermissionError`.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(client.pid, signal.SIGKILL)
        exit_code = await client.wait()
    return _answer_of(exit_code, stdout, stderr)


def _options(tools: str, also_reads: Path | None, *, settings_file: str) -> list[str]:
    options = ["-p", "--output-format", "json", "--no-session-persistence"]
    # Confined to its folders, whatever the user's or the project's settings allow.
    options += ["--restricted", "--settings", settings_file]
    options += ["--strict-mcp-config"]  # a server could write
    options += ["--tools", tools]
    web_tools = [tool for tool in tools.split(",") if tool in WEB_TOOLS.split(",")]
    if web_tools:
        options += ["--allowedTools", ",".join(web_tools)]
    if also_reads:
        options += ["--add-dir", str(also_reads)]
    return options


async def _start(command: str, options: list[str], folder: Path) -> asyncio.subprocess.Process:
    try:
        program, *own_options = shlex.split(command)
        return await asyncio.create_subprocess_exec(
            os.path.expanduser(program),
            *own_options,
            *options,
            cwd=folder,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        advice = "Install Claude Code, or set claude_command in config.yaml."
        raise ClientFailed(f'"{command}" could not be started ({error}). {advice}') from None


def _answer_of(exit_code: int, stdout: bytes, stderr: bytes) -> Answer:
    reply = parse_record(stdout) or {}
    text = reply.get("result")
    cost_usd = float(reply.get("total_cost_usd") or 0)
    if exit_code == 0 and not reply.get("is_error") and isinstance(text, str):
        return Answer(text=text, cost_usd=cost_usd)
    printed = (stderr or stdout).decode(errors="replace").strip()
    cause = str(text or reply.get("subtype") or printed or "no output")
    message = f"Claude Code failed (exit {exit_code}): {clip(cause, _CAUSE_CHARACTERS)}"
    raise ClientFailed(message, cost_usd)
