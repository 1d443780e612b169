"""The brief as an MCP prompt, which Claude Code offers as a slash command."""

from collections.abc import Mapping

from mcp import types

from dossier_core.mcp.asking import Answer, ask, refusal

BRIEF = types.Prompt(
    name="brief",
    description="Prepare a 1:1: what needs discussing, and what changed since the last meeting",
    arguments=[
        types.PromptArgument(
            name="lead",
            description="The person's name, or part of it. Leave out for all topics",
            required=False,
        ),
        types.PromptArgument(
            name="since",
            description="A date. Default: the last meeting, or 14 days",
            required=False,
        ),
    ],
)


async def get_prompt(
    answer: Answer, name: str, arguments: Mapping[str, str]
) -> types.GetPromptResult:
    """The brief's Markdown, then any warnings and the way to a long brief's next page."""
    if name != BRIEF.name:
        raise refusal(f'There is no prompt "{name}". Prompts: {BRIEF.name}.')
    brief = await ask(answer, "dossier_brief", arguments)
    messages = [_message(brief.data["markdown"])]
    if brief.remarks():
        messages.append(_message("\n".join(["From dossier_brief:", *brief.remarks()])))
    return types.GetPromptResult(description=BRIEF.description, messages=messages)


def _message(text: str) -> types.PromptMessage:
    return types.PromptMessage(role="user", content=types.TextContent(type="text", text=text))
