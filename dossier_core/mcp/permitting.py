"""Answers the PreToolUse hook that lets a call run unasked if it stays in the store.

A tool that can leave the store has no allow rule. So whenever this answer is missing, late or
empty, Claude Code applies its own rules to the call, and by default asks.
"""

import json
from collections.abc import Mapping

from pydantic import ValidationError

from dossier_core.claude import permissions
from dossier_core.mcp.calls import Call, Reply, context_for
from dossier_core.mcp.tool import Tool
from dossier_core.model.errors import DossierError, explained
from dossier_core.service.context import Context


def permit(base: Context, call: Call, tools: Mapping[str, Tool]) -> Reply:
    """`call` is the hook's own, and its arguments describe the call that is about to be made."""
    proposed = permissions.proposed_call(call.arguments)
    if not proposed or proposed.name not in tools:
        return Reply(json.dumps({}))
    ctx = context_for(call, base)
    reach = _reach(ctx, tools[proposed.name], proposed.arguments)
    if reach:
        return Reply(permissions.leaving_to_the_client(reach))
    return Reply(permissions.allowing())


def _reach(ctx: Context, tool: Tool, arguments: Mapping[str, object]) -> str:
    if not tool.outside:
        return ""
    try:
        args = tool.parse(arguments)
    except ValidationError:
        return ""  # the call will be refused, with a message that the model needs
    try:
        with explained():
            return tool.outside(ctx, args)
    except DossierError as error:
        return f"could not be checked: {error.message}"
