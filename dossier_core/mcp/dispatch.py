"""Runs one tool call."""

import logging
from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from dossier_core.mcp import receipts
from dossier_core.mcp.bound import Bound, bounded_reply
from dossier_core.mcp.calls import Call, Reply
from dossier_core.mcp.tool import Tool
from dossier_core.mcp.tools import TOOLS
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.service.context import Context
from dossier_core.store.sessions import checked_id

log = logging.getLogger(__name__)


def dispatch(ctx: Context, call: Call) -> Reply:
    if not (tool := TOOLS.get(call.name)):
        message = f'There is no tool "{call.name}". Tools: {", ".join(TOOLS)}.'
        return _failure(ctx, DossierError("not_found", message))

    def run() -> Reply:
        return _answered(ctx, call, lambda: _run(ctx, tool, call))

    def run_once() -> Reply:
        return receipts.once(ctx.store, call.caller.request_id, run, repeatable=tool.repeatable)

    if tool.read_only or not call.caller.request_id:
        return run()
    return _answered(ctx, call, run_once)


def _failure(ctx: Context, error: DossierError) -> Reply:
    return bounded_reply(ctx.store, error, Bound())


def _answered(ctx: Context, call: Call, work: Callable[[], Reply]) -> Reply:
    try:
        with explained():
            return work()
    except DossierError as error:
        return _failure(ctx, error)
    except Exception as error:
        log.exception("%s failed", call.name)
        message = f"{call.name} failed unexpectedly: {error!r}"
        return _failure(ctx, DossierError("internal_error", message))


def _run(ctx: Context, tool: Tool, call: Call) -> Reply:
    caller, known = call.caller, tool.arguments.model_fields
    try:
        args = tool.arguments.model_validate(
            {k: v for k, v in call.arguments.items() if k != "session_id"}
        )
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:10]
        ]
        raise invalid(f"{'; '.join(faults)}. Arguments: {', '.join(known)}.") from None
    session_id = caller.session_id and checked_id(caller.session_id)
    cwd = Path(caller.cwd) if caller.cwd else None
    result = tool.handler(
        ctx._replace(actor="agent", session_id=session_id, connection=caller.connection, cwd=cwd),
        args,
    )
    doubtful = caller.warning and "session_id" in known and not tool.read_only
    if doubtful:
        result = result.warn(caller.warning)
    return bounded_reply(ctx.store, result, tool.bound._replace(characters=args.reply_characters()))
