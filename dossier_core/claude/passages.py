"""What is kept of one record of a transcript.

Only known kinds are read: the others hold the client's own prompts and its bookkeeping.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from dossier_core.claude import permissions
from dossier_core.model.secrets import masked

TOOL_CHARACTERS = 2000
_PLAN_TOOL = "ExitPlanMode"

_Object = Mapping[str, Any]  # of JSON, in which any key may be absent or of another type


class Masker:
    """Masks secrets as the settings say, and counts them."""

    def __init__(self, *, enabled: bool = True, extra_patterns: Sequence[str] = ()) -> None:
        self._enabled = enabled
        self._extra_patterns = tuple(extra_patterns)
        self.count = 0

    def text(self, text: str) -> str:
        if not self._enabled:
            return text
        outcome = masked(text, self._extra_patterns)
        self.count += outcome.count
        return outcome.text

    def json(self, value: object) -> str:
        """Texts are masked before escapes disguise them, then again beside their keys."""
        return self.text(json.dumps(self._within(value), ensure_ascii=False))

    def _within(self, value: object) -> object:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self._within(item) for item in value]
        if isinstance(value, dict):
            return {key: self._within(item) for key, item in value.items()}
        return value


class Whole(NamedTuple):
    tag: str
    text: str

    def shown(self, masker: Masker) -> str:
        return masker.text(self.text)


class ToolCall(NamedTuple):
    tag: str
    name: str
    arguments: object

    def shown(self, masker: Masker) -> str:
        return _clipped(f"{self.name} {masker.json(self.arguments)}")


class ToolOutput(NamedTuple):
    tag: str
    text: str

    def shown(self, masker: Masker) -> str:
        """Masked first: half of a secret would no longer be recognised."""
        return _clipped(masker.text(self.text))


Passage = Whole | ToolCall | ToolOutput


def passages_of(record: _Object) -> list[Passage]:
    if record.get("isMeta"):
        return []
    match record:
        case {"type": "user" | "assistant", "message": {"content": content}}:
            passages = [*_content(_speaker(record), content), *_edited_plan(record)]
        case {"type": "attachment", "attachment": dict(attachment)}:
            passages = _attached(attachment)
        case _:
            return []
    if record.get("isSidechain"):
        return [passage._replace(tag=f"subagent {passage.tag}") for passage in passages]
    return passages


def _speaker(record: _Object) -> str:
    if record.get("isCompactSummary"):
        return "summary"
    return str(record["type"])


def _edited_plan(record: _Object) -> list[Passage]:
    """The person may change a plan before approving it."""
    match record.get("toolUseResult"):
        case {"planWasEdited": True, "plan": str(plan)}:
            return [Whole("edited plan", plan)]
    return []


def _attached(attachment: _Object) -> list[Passage]:
    match attachment:
        case {"type": "queued_command", "prompt": prompt} if _is_typed(attachment):
            return _content("user, mid-turn", prompt)
        case {"type": "file", "filename": str(path)}:
            return [Whole("file", _file_text(path, attachment.get("content")))]
        case {"type": "directory", "path": str(path), "content": str(names)}:
            return [Whole("folder", f"{path}\n{names}")]
        case {"type": "mcp_resource", "server": str(server), "uri": str(uri)}:
            texts = [f"{server}:{uri}"]
            if server != permissions.SERVER:  # a topic's state is in its history already
                texts += _resource_texts(attachment.get("content"))
            return [Whole("resource", "\n".join(texts))]
    return []


def _resource_texts(content: object) -> list[str]:
    match content:
        case {"contents": list(parts)}:
            return [str(part["text"]) for part in _blocks(parts) if "text" in part]
    return []


def _is_typed(queued: _Object) -> bool:
    """The same queue carries notices of finished tasks, and messages from other agents."""
    if queued.get("commandMode") != "prompt" or queued.get("isMeta"):
        return False
    match queued.get("origin"):
        case None | {"kind": "human"}:
            return True
    return False


def _file_text(path: str, content: object) -> str:
    match content:
        case {"type": "text", "file": {"content": str(text)} as file}:
            return f"{path}{_part_of(file)}\n{text}"
        case {"type": str(kind)}:
            return f"{path} ({kind})"
    return path


def _part_of(file: _Object) -> str:
    """Empty for a file that was attached whole."""
    match file:
        case {"startLine": int(first), "numLines": int(shown), "totalLines": int(total)}:
            if shown < total:
                return f" (lines {first} to {first + shown - 1} of {total})"
    return ""


def _content(speaker: str, content: object) -> list[Passage]:
    passages = [_passage(speaker, block) for block in _blocks(content)]
    return [passage for passage in passages if passage]


def _blocks(content: object) -> list[_Object]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return []


def _passage(speaker: str, block: _Object) -> Passage | None:
    match block.get("type"):
        case "text":
            return Whole(speaker, str(block.get("text") or ""))
        case "tool_use":
            return _tool_use(str(block.get("name")), block.get("input"))
        case "tool_result" if block.get("is_error"):
            return ToolOutput("tool error", _tool_output(block))
        case "tool_result":
            return ToolOutput("tool result", _tool_output(block))
        case "image" | "document":
            return Whole(speaker, f"({block['type']})")
    return None  # thinking, and kinds that are not known


def _tool_use(name: str, arguments: object) -> Passage:
    match arguments:
        case {"plan": str(plan)} if name == _PLAN_TOOL:
            return Whole("plan", plan)
    return ToolCall("tool call", name, arguments)


def _tool_output(block: _Object) -> str:
    texts = []
    for part in _blocks(block.get("content")):
        placeholder = f"({part.get('type')})"
        texts.append(str(part.get("text") or placeholder))
    return "\n".join(texts)


def _clipped(text: str) -> str:
    """Both ends of a long output: the end is where a command says how it failed."""
    if len(text) <= TOOL_CHARACTERS:
        return text
    half = TOOL_CHARACTERS // 2
    left_out = len(text) - 2 * half
    return f"{text[:half]}\n[… {left_out:,} characters clipped …]\n{text[-half:]}"
