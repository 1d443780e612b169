"""Reads Claude Code's JSON Lines transcript as role-tagged text, a record at a time."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from dossier_core.claude.passages import TOOL_CHARACTERS as TOOL_CHARACTERS
from dossier_core.claude.passages import Masker, Passage, passages_of
from dossier_core.store.files import parse_record

_LARGEST_RECORD = 24 << 20  # parsing takes several times a record's size in memory
_SKIP_BYTES = 1 << 20


class TranscriptReader:
    """Reads on from the file's position.

    `offset` is how far whole records were read. Their ids are added to `seen` and `new_ids`.
    """

    def __init__(self, file: BinaryIO, seen: set[str], masker: Masker | None = None) -> None:
        self._file = file
        self._seen = seen
        self._masker = masker or Masker()
        self.offset = file.tell()
        self.new_ids: list[str] = []

    def __iter__(self) -> Iterator[str]:
        while line := self._file.readline(_LARGEST_RECORD):
            text = self._line_text(line)
            if text is None:
                return
            self.offset = self._file.tell()
            if text:
                yield storable(text)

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
        passages = passages_of(record)
        if not passages:
            return ""
        uuid = record.get("uuid")
        if isinstance(uuid, str) and uuid.isascii() and uuid.isprintable():
            if uuid in self._seen:  # a fork repeats its parent's records
                return ""
            self._seen.add(uuid)
            self.new_ids.append(uuid)
        return "".join(self._tagged(passage) for passage in passages)

    def _tagged(self, passage: Passage) -> str:
        text = passage.shown(self._masker).strip()
        if not text:
            return ""
        return f"[{passage.tag}] {text}\n\n"


def record_ids(file: BinaryIO) -> Iterator[str]:
    while line := file.readline(_LARGEST_RECORD):
        record = parse_record(line) or {}
        if isinstance(record.get("uuid"), str):
            yield record["uuid"]


def storable(text: str) -> str:
    """Without NULs and lone surrogates, which an artifact cannot hold."""
    return text.replace("\0", "␀").encode(errors="replace").decode()
