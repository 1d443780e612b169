"""The MCP server that both transports run."""

from functools import cache
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext

from dossier_core import __version__
from dossier_core.claude.identity import JOIN_TOOL, Identity
from dossier_core.mcp import prompts, resources
from dossier_core.mcp.asking import Answer
from dossier_core.mcp.calls import Call, Caller, Reply, caller_of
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
        annotations=tool.annotations(),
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


def build_server(answer: Answer, identity: Identity, anyone: Caller) -> Server[Any]:
    """`anyone` is what is known of every caller on this transport."""
    definitions = _definitions()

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
            caller = caller_of(identity, anyone, arguments, params.meta or {})
            reply = await answer(Call(name=params.name, arguments=arguments, caller=caller))
        content = types.TextContent(type="text", text=reply.text)
        return types.CallToolResult(content=[content], is_error=reply.failed)

    async def list_resources(_ctx: object, _params: object) -> types.ListResourcesResult:
        return await resources.list_topics(answer)

    async def read_resource(
        _ctx: object, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        return await resources.read_topic(answer, params.uri)

    async def get_prompt(
        _ctx: object, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        return await prompts.get_prompt(answer, params.name, params.arguments or {})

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
        on_list_resources=list_resources,
        on_list_resource_templates=_list_templates,
        on_read_resource=read_resource,
        on_list_prompts=_list_prompts,
        on_get_prompt=get_prompt,
    )


async def _list_templates(_ctx: object, _params: object) -> types.ListResourceTemplatesResult:
    """None: Claude Code puts a template first in its menu, where Tab takes it for the topic."""
    return types.ListResourceTemplatesResult(resource_templates=[])


async def _list_prompts(_ctx: object, _params: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[prompts.BRIEF])
