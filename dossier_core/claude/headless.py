"""One question to headless Claude Code, which may read but not write."""

import asyncio
import os
import shlex
import signal
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.model.text import clip
from dossier_core.store.config import Config
from dossier_core.store.files import parse_record

READ_ONLY_TOOLS = "Read,Glob,Grep,WebFetch,WebSearch"


class Answer(NamedTuple):
    text: str
    cost_usd: float


def _failed(message: str, cost_usd: float = 0) -> DossierError:
    return DossierError(
        "harness_capability_unavailable",
        message,
        details={"cost_usd": cost_usd} if cost_usd else {},
    )


async def ask(
    config: Config,
    prompt: str,
    folder: Path,
    *,
    also_reads: Path | None = None,
    tools: str = READ_ONLY_TOOLS,
) -> Answer:
    """Cancelling this, or passing the time limit, ends the client and all that it started."""
    # No MCP servers and no hooks: either could write.
    options = [
        "-p",
        "--output-format",
        "json",
        "--strict-mcp-config",
        "--settings",
        '{"disableAllHooks":true}',
    ]
    options += [
        "--tools",
        tools,
        *(["--allowedTools", tools] if tools else []),
        *(["--add-dir", str(also_reads)] if also_reads else []),
    ]
    pipe = asyncio.subprocess.PIPE
    try:
        program, *own = shlex.split(config.claude_command)
        client = await asyncio.create_subprocess_exec(
            os.path.expanduser(program),
            *own,
            *options,
            cwd=folder,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        advice = "Install Claude Code, or set claude_command in config.yaml."
        raise _failed(
            f'"{config.claude_command}" could not be started ({error}). {advice}'
        ) from None
    try:
        out, err = await asyncio.wait_for(
            client.communicate(prompt.encode()), config.step_seconds or None
        )
    except TimeoutError:
        raise _failed(
            f"Claude Code gave no answer in {config.step_seconds} s (step_seconds in config.yaml)."
        ) from None
    finally:
        # For a group that has finished, macOS raises the second.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(client.pid, signal.SIGKILL)
        await client.wait()
    reply = parse_record(out) or {}
    cost = float(reply.get("total_cost_usd") or 0)
    if client.returncode or reply.get("is_error") or not isinstance(reply.get("result"), str):
        cause = (
            reply.get("result")
            or reply.get("subtype")
            or (err or out).decode(errors="replace").strip()
            or "no output"
        )
        raise _failed(
            f"Claude Code failed (exit {client.returncode}): {clip(str(cause), 400)}", cost
        )
    return Answer(reply["result"], cost)
