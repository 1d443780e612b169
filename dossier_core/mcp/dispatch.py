"""Runs one tool call."""

import logging
from collections.abc import Callable

from pydantic import ValidationError

from dossier_core.claude.permissions import PERMIT_TOOL
from dossier_core.mcp import receipts
from dossier_core.mcp.bound import Bound, bounded_reply
from dossier_core.mcp.calls import Call, Reply, context_for
from dossier_core.mcp.permitting import permit
from dossier_core.mcp.tool import Arguments, Tool
from dossier_core.mcp.tools import TOOLS
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.notices import Notice
from dossier_core.service.context import Context

log = logging.getLogger(__name__)

_MOST_FAULTS = 10


def dispatch(ctx: Context, call: Call) -> Reply:
    if call.name == PERMIT_TOOL:
        return _answered(ctx, call, lambda: permit(ctx, call, TOOLS))
    tool = TOOLS.get(call.name)
    if not tool:
        # An earlier release's stdio server knows this failure by its first four words.
        names = ", ".join(TOOLS)
        message = f'There is no tool "{call.name}". Tools: {names}.'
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
    """Whatever `work` raises becomes a reply."""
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
    args = _parse_arguments(tool, call)
    result = tool.handler(context_for(call, ctx), args)
    writes_for_session = not tool.read_only and "session_id" in tool.arguments.model_fields
    if call.caller.warning and writes_for_session:
        # A forwarded caller's warning arrives as plain text, so it gets its code here.
        result = result.warn(Notice("session_doubtful", call.caller.warning))
    bound = tool.bound._replace(characters=args.reply_characters())
    return bounded_reply(ctx.store, result, bound)


def _parse_arguments(tool: Tool, call: Call) -> Arguments:
    try:
        return tool.parse(call.arguments)
    except ValidationError as error:
        known = ", ".join(tool.arguments.model_fields)
        raise invalid(f"{_faults(error)}. Arguments: {known}.") from None


def _faults(error: ValidationError) -> str:
    faults = []
    for fault in error.errors()[:_MOST_FAULTS]:
        argument = ".".join(str(key) for key in fault["loc"])
        faults.append(f"{argument}: {fault['msg']}")
    return "; ".join(faults)
