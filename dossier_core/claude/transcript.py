"""Reads Claude Code's JSON Lines transcript as role-tagged text, a record at a time."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from dossier_core.store.files import parse_record

TOOL_CHARACTERS = 2000
_LARGEST_RECORD = 24 << 20  # parsing takes several times a record's size in memory
_SKIP_BYTES = 1 << 20


class TranscriptReader:
    """Reads on from the file's position.

    `offset` is how far whole records were read. Their ids are added to `seen` and `new_ids`.
    """

    def __init__(self, file: BinaryIO, seen: set[str]) -> None:
        self._file = file
        self._seen = seen
        self.offset = file.tell()
        self.new_ids: list[str] = []

    def __iter__(self) -> Iterator[str]:
        while line := self._file.readline(_LARGEST_RECORD):
            text = self._line_text(line)
            if text is None:
                return
            self.offset = self._file.tell()
            if text:
                yield _storable(text)

    def _line_text(self, line: bytes) -> str | None:
        """None for a line that is still being written, which the next capture reads."""
        is_whole = line.endswith(b"\n")
        if len(line) == _LARGEST_RECORD and not is_whole:
            self._skip_rest_of_line()
            length = self._file.tell() - self.offset
            return f"[… a record of {length:,} bytes was left out …]\n\n"
        record = parse_record(line)
        if record is not None:
            return self._record_text(record)
        if not is_whole:
            return None
        if line.strip():
            return "[… a damaged record was left out …]\n\n"
        return ""

    def _skip_rest_of_line(self) -> None:
        while piece := self._file.readline(_SKIP_BYTES):
            if piece.endswith(b"\n"):
                return

    def _record_text(self, record: dict[str, Any]) -> str:
        # Only these two types: others hold the client's system prompt and its bookkeeping.
        is_spoken = record.get("type") in ("user", "assistant") and not record.get("isMeta")
        message = record.get("message")
        if not is_spoken or not isinstance(message, dict):
            return ""
        uuid = record.get("uuid")
        if isinstance(uuid, str) and uuid.isascii() and uuid.isprintable():
            if uuid in self._seen:  # a fork repeats its parent's records
                return ""
            self._seen.add(uuid)
            self.new_ids.append(uuid)
        speaker = _speaker(record)
        return "".join(_block_text(speaker, block) for block in _blocks(message.get("content")))


def _storable(text: str) -> str:
    """Without NULs and lone surrogates, which an artifact cannot hold."""
    return text.replace("\0", "␀").encode(errors="replace").decode()


def _speaker(record: dict[str, Any]) -> str:
    role: str = record["type"]
    if record.get("isCompactSummary"):
        return "summary"
    if record.get("isSidechain"):
        return f"subagent {role}"
    return role


def _blocks(content: object) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return []


def _block_text(speaker: str, block: dict[str, Any]) -> str:
    match block.get("type"):
        case "text":
            return _tagged(speaker, str(block.get("text") or ""))
        case "tool_use":
            arguments = json.dumps(block.get("input"), ensure_ascii=False)
            return _tagged("tool call", _clipped(f"{block.get('name')} {arguments}"))
        case "tool_result" if block.get("is_error"):
            return _tagged("tool error", _tool_output(block))
        case "tool_result":
            return _tagged("tool result", _tool_output(block))
        case "image" | "document":
            return _tagged(speaker, f"({block['type']})")
    return ""  # thinking, and kinds that are not known


def _tagged(tag: str, text: str) -> str:
    text = text.strip()
    if not text:
        return ""
    return f"[{tag}] {text}\n\n"


def _tool_output(block: dict[str, Any]) -> str:
    texts = []
    for part in _blocks(block.get("content")):
        placeholder = f"({part.get('type')})"
        texts.append(str(part.get("text") or placeholder))
    return _clipped("\n".join(texts))


def _clipped(text: str) -> str:
    """Both ends of a long output: the end is where a command says how it failed."""
    if len(text) <= TOOL_CHARACTERS:
        return text
    half = TOOL_CHARACTERS // 2
    left_out = len(text) - 2 * half
    return f"{text[:half]}\n[… {left_out:,} characters clipped …]\n{text[-half:]}"
