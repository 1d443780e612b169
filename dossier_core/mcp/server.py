"""The MCP server that both transports run."""

from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext

from dossier_core import __version__
from dossier_core.claude.identity import JOIN_TOOL, Identity
from dossier_core.mcp.calls import CALLER_KEY, Call, Caller, Reply
from dossier_core.mcp.tools import TOOLS

_INSTRUCTIONS = (
    "Dossier is durable memory: one dossier per topic, with a distilled state that cites an archive of sources. "
    "When the user picks up or refers to an ongoing topic, find it with dossier_list or dossier_search and resume it "
    "with dossier_session. Save decisions and findings as they happen with dossier_save."
)


@cache
def _definitions() -> dict[str, types.Tool]:
    return {
        tool.name: types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=_untitled(tool.arguments.model_json_schema()),
            annotations=types.ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=False),
            # Without the first, Claude Code moves a reply over 50,000 characters to a file.
            _meta={
                "anthropic/maxResultSizeChars": 500_000,
                "anthropic/alwaysLoad": tool.always_load,
            },
        )
        for tool in TOOLS.values()
    }


def _untitled(schema: Any) -> Any:
    """Pydantic titles every property with its own name, which costs the model tokens and tells it nothing."""
    if not isinstance(schema, dict):
        return schema
    return {
        key: _untitled(value)
        for key, value in schema.items()
        if key != "title" or not isinstance(value, str)
    }


def build_server(
    answer: Callable[[Call], Awaitable[Reply]], identity: Identity, anyone: Caller
) -> Server[Any]:
    """`anyone` is what is known of every caller on this transport."""
    definitions = _definitions()

    def caller(arguments: Mapping[str, Any], meta: Mapping[str, Any]) -> Caller:
        if isinstance(forwarded := meta.get(CALLER_KEY), dict):
            return Caller._make(str(forwarded.get(key, "")) for key in Caller._fields)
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
            reply = await answer(Call(params.name, arguments, caller(arguments, params.meta or {})))
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=reply.text)], is_error=reply.failed
        )

    return Server(
        "dossier",
        version=__version__,
        instructions=_INSTRUCTIONS,
        get_tool_input_schema=lambda name: (
            definitions[name].input_schema if name in definitions else None
        ),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
