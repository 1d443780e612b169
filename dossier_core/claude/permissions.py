"""Claude Code's permission rules, and what its PreToolUse hook is told and may answer."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dossier_core.model.text import one_line

SERVER = "dossier"
PERMIT_TOOL = "permit"  # called by a hook, and not listed
TOOL_PREFIX = f"mcp__{SERVER}__"
BLANKET_RULES = (f"mcp__{SERVER}", f"{TOOL_PREFIX}*")  # each covers every tool


class ProposedCall(NamedTuple):
    name: str
    arguments: Mapping[str, object]


def rules_for(tools: Sequence[str]) -> list[str]:
    return [TOOL_PREFIX + name for name in tools]


def is_our_rule(rule: object) -> bool:
    return rule in BLANKET_RULES or str(rule).startswith(TOOL_PREFIX)


def matcher_without(tools: Sequence[str]) -> str:
    """Matches every other tool of Dossier's, and so also one that an upgrade adds."""
    names = "|".join(tools)
    return f"^{TOOL_PREFIX}(?!({names})$).*"


def proposed_call(hook_input: Mapping[str, object]) -> ProposedCall | None:
    """None unless the client has filled in both of the hook's placeholders."""
    name = str(hook_input.get("tool_name"))
    try:
        arguments = json.loads(str(hook_input.get("tool_input")))
    except (ValueError, RecursionError):
        return None
    if not name.startswith(TOOL_PREFIX) or not isinstance(arguments, dict):
        return None
    return ProposedCall(name=name.removeprefix(TOOL_PREFIX), arguments=arguments)


def allowing() -> str:
    """The person's own `deny` and `ask` rules still outrank this."""
    decision = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "allow",
        "permissionDecisionReason": "It stays in Dossier's store.",
    }
    return json.dumps({"hookSpecificOutput": decision})


def leaving_to_the_client(reach: str) -> str:
    """No decision, since "ask" would overrule a person who has allowed the tool."""
    return json.dumps({"systemMessage": f"Dossier: this call {one_line(reach)}"})
