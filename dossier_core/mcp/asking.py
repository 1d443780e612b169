"""Resources and prompts are served by the tools, so both transports answer them alike."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

from mcp import MCPError, types

from dossier_core.mcp.calls import Call, Caller, Reply

Answer = Callable[[Call], Awaitable[Reply]]

# A client may fetch these without showing them to its model, so they count as no session's read.
CLIENT_ITSELF = Caller(connection="client")
_CALLERS_FAULTS = ("not_found", "ambiguous_target", "invalid_input")


class Answered(NamedTuple):
    data: Any  # as the tool's reply has it
    warnings: list[str]
    next_actions: list[str]

    def remarks(self) -> list[str]:
        return [*self.warnings, *self.next_actions]


async def ask(answer: Answer, tool: str, arguments: Mapping[str, object]) -> Answered:
    """A tool's failure is raised as the protocol's error, with Dossier's code in its data."""
    reply = await answer(Call(name=tool, arguments=arguments, caller=CLIENT_ITSELF))
    envelope = json.loads(reply.text)
    if not reply.failed:
        return Answered(
            data=envelope["data"],
            warnings=envelope["warnings"],
            next_actions=envelope["next_actions"],
        )
    error = envelope["error"]
    protocol_code = types.INTERNAL_ERROR
    if error["code"] in _CALLERS_FAULTS:
        protocol_code = types.INVALID_PARAMS
    raise MCPError(protocol_code, error["message"], data={"code": error["code"]})


def refusal(message: str) -> MCPError:
    return MCPError(types.INVALID_PARAMS, message, data={"code": "not_found"})
