"""Reads Claude Code's JSON Lines transcript as role-tagged text, a record at a time."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from dossier_core.store.files import parse_record

TOOL_CHARACTERS = 2000
_LARGEST_RECORD = 24 << 20  # parsing takes several times a record's size in memory


class TranscriptReader:
    """Reads on from the file's position. `offset` is how far whole records were read; `seen` gains their ids."""

    def __init__(self, file: BinaryIO, seen: set[str]) -> None:
        self._file = file
        self._seen = seen
        self.offset = file.tell()
        self.new_ids: list[str] = []

    def __iter__(self) -> Iterator[str]:
        while line := self._file.readline(_LARGEST_RECORD):
            if len(line) == _LARGEST_RECORD and not line.endswith(b"\n"):
                while (rest := self._file.readline(1 << 20)) and not rest.endswith(b"\n"):
                    pass
                text = (
                    f"[… a record of {self._file.tell() - self.offset:,} bytes was left out …]\n\n"
                )
            elif (record := parse_record(line)) is not None:
                text = self._text(record)
            elif line.endswith(b"\n"):
                text = "[… a damaged record was left out …]\n\n" if line.strip() else ""
            else:
                return  # still being written: the next capture reads it
            self.offset = self._file.tell()
            if text:
                yield text.replace("\0", "␀").encode(errors="replace").decode()

    def _text(self, record: dict[str, Any]) -> str:
        # Only these two types: others hold the client's system prompt and its bookkeeping.
        role, message = record.get("type"), record.get("message")
        if (
            role not in ("user", "assistant")
            or not isinstance(message, dict)
            or record.get("isMeta")
        ):
            return ""
        if isinstance(uuid := record.get("uuid"), str) and uuid.isascii() and uuid.isprintable():
            if uuid in self._seen:  # a fork repeats its parent's records
                return ""
            self._seen.add(uuid)
            self.new_ids.append(uuid)
        speaker = (
            "summary"
            if record.get("isCompactSummary")
            else f"subagent {role}"
            if record.get("isSidechain")
            else role
        )
        tagged = (_tagged(speaker, block) for block in _blocks(message.get("content")))
        return "".join(f"[{tag}] {text.strip()}\n\n" for tag, text in tagged if text.strip())


def _blocks(content: object) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return (
        [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
    )


def _tagged(speaker: str, block: dict[str, Any]) -> tuple[str, str]:
    match block.get("type"):
        case "text":
            return speaker, str(block.get("text") or "")
        case "tool_use":
            return "tool call", _clipped(
                f"{block.get('name')} {json.dumps(block.get('input'), ensure_ascii=False)}"
            )
        case "tool_result":
            output = "\n".join(
                str(part.get("text") or f"({part.get('type')})")
                for part in _blocks(block.get("content"))
            )
            return "tool error" if block.get("is_error") else "tool result", _clipped(output)
        case "image" | "document":
            return speaker, f"({block['type']})"
    return speaker, ""  # thinking, and kinds that are not known


def _clipped(text: str) -> str:
    """Both ends of a long output: the end is where a command says how it failed."""
    if len(text) <= TOOL_CHARACTERS:
        return text
    half = TOOL_CHARACTERS // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters clipped …]\n{text[-half:]}"
