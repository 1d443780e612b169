"""The MCP server that both transports run."""

from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext

from dossier_core import __version__
from dossier_core.claude.identity import JOIN_TOOL, Identity
from dossier_core.mcp.calls import CALLER_KEY, Call, Caller, Reply
from dossier_core.mcp.tool import Tool
from dossier_core.mcp.tools import TOOLS

_INSTRUCTIONS = (
    "Dossier is durable memory: one dossier per topic, with a distilled state that cites an "
    "archive of sources. When the user picks up or refers to an ongoing topic, find it with "
    "dossier_list or dossier_search and resume it with dossier_session. "
    "Save decisions and findings as they happen with dossier_save."
)


@cache
def _definitions() -> dict[str, types.Tool]:
    return {name: _definition(tool) for name, tool in TOOLS.items()}


def _definition(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=_untitled(tool.arguments.model_json_schema()),
        annotations=types.ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=False),
        _meta={
            # Without this, Claude Code moves a reply over 50,000 characters to a file.
            "anthropic/maxResultSizeChars": 500_000,
            "anthropic/alwaysLoad": tool.always_load,
        },
    )


def _untitled(schema: Any) -> Any:
    """Pydantic titles each property with its name, which costs tokens and tells a model nothing."""
    if not isinstance(schema, dict):
        return schema
    kept = {}
    for key, value in schema.items():
        is_title = key == "title" and isinstance(value, str)  # not an argument of that name
        if not is_title:
            kept[key] = _untitled(value)
    return kept


def build_server(
    answer: Callable[[Call], Awaitable[Reply]], identity: Identity, anyone: Caller
) -> Server[Any]:
    """`anyone` is what is known of every caller on this transport."""
    definitions = _definitions()

    def caller_of(arguments: Mapping[str, Any], meta: Mapping[str, Any]) -> Caller:
        forwarded = meta.get(CALLER_KEY)
        if isinstance(forwarded, dict):
            fields = {name: str(forwarded.get(name, "")) for name in Caller._fields}
            return Caller(**fields)
        session_id, warning = identity.session(arguments.get("session_id"), meta)
        return anyone._replace(session_id=session_id, warning=warning)

    async def list_tools(_ctx: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(definitions.values()))

    async def call_tool(
        _ctx: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = params.arguments or {}
        if params.name == JOIN_TOOL:  # called by a hook, and not listed
            identity.join(arguments)
            reply = Reply("{}")
        else:
            caller = caller_of(arguments, params.meta or {})
            reply = await answer(Call(name=params.name, arguments=arguments, caller=caller))
        content = types.TextContent(type="text", text=reply.text)
        return types.CallToolResult(content=[content], is_error=reply.failed)

    def input_schema(name: str) -> dict[str, Any] | None:
        if name not in definitions:
            return None
        return definitions[name].input_schema

    return Server(
        "dossier",
        version=__version__,
        instructions=_INSTRUCTIONS,
        get_tool_input_schema=input_schema,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
