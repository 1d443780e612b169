"""Reading what the copilot proposes, from its answer or from the conversation's log."""

import json
import re
from typing import Any, NamedTuple

from dossier_core.chains.edits import Operation
from dossier_core.service.chain_cards import Action

_BLOCK = re.compile(
    r'```(?:json)?\s*(\{(?:(?!```).)*?"(?:operations|action)"\s*:.*?)```', re.DOTALL | re.IGNORECASE
)
_LISTS = ("facts", "gaps")
_SPELLINGS = {"summarize": "summarise", "materialize": "write"}


class Reply(NamedTuple):
    text: str
    operations: list[Operation]
    action: Action | None = None


def read_reply(answer: str) -> Reply:
    """The answer, with the proposal in it, if any, taken out of the text."""
    blocks = _BLOCK.findall(answer)
    if not blocks:
        return Reply(text=answer, operations=[])
    try:
        fields = json.loads(blocks[0])
        operations = parse_operations(fields.get("operations") or [])
        action = None
        if fields.get("action"):
            action = parse_action(fields | {"kind": fields["action"]})
    except (ValueError, TypeError):
        advice = "(This proposal could not be read. Ask for it again.)"
        return Reply(text=f"{answer}\n\n{advice}", operations=[])
    text = _BLOCK.sub("", answer).strip()
    if len(blocks) > 1:
        text += "\n\n(Only the first of its proposals is shown. Ask for the next afterwards.)"
    return Reply(text=text, operations=operations, action=action)


def parse_action(entry: Any) -> Action:
    """Raises `TypeError` for anything but an action. Keys that no action has are dropped."""
    if not isinstance(entry, dict):
        raise TypeError("not an action")
    fields = {key: entry[key] for key in Action._fields if entry.get(key)}
    for key, value in fields.items():
        texts = value if key in _LISTS else [value]
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise TypeError("not an action")
    action = Action(**fields)
    kind = action.kind.strip().lower()
    return action._replace(kind=_SPELLINGS.get(kind, kind))


def parse_operations(entries: Any) -> list[Operation]:
    """Raises `TypeError` for anything but a list of operations."""
    operations = [Operation(**entry) for entry in entries]
    if not all(_is_well_formed(operation) for operation in operations):
        raise TypeError("not a list of operations")
    return operations


def _is_well_formed(operation: Operation) -> bool:
    """`values` maps to texts or lists of texts, and every other field is a text."""
    fields = operation._asdict()
    values = fields.pop("values")
    if not isinstance(values, dict):
        return False
    texts = list(fields.values())
    for value in values.values():
        texts.extend(value)
    return all(isinstance(text, str) for text in texts)
