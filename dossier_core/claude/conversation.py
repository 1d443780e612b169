"""A session's transcript and those of its subagents, read as one text."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from dossier_core.claude.passages import Masker
from dossier_core.claude.transcript import TranscriptReader, record_ids, storable
from dossier_core.model.text import one_line
from dossier_core.store.files import read_record


class Conversation:
    """`offsets` says how far each file has been read, by name, and moves on with the reading."""

    def __init__(
        self, transcript: Path, offsets: Mapping[str, int], seen: set[str], masker: Masker
    ) -> None:
        self._transcript = transcript
        self._subagents = subagent_files(transcript)
        self._seen = seen
        self.masker = masker
        self.offsets = dict(offsets)
        self.new_ids: list[str] = []

    def size(self) -> int:
        return sum(path.stat().st_size for path in [self._transcript, *self._subagents])

    def __iter__(self) -> Iterator[str]:
        yield from self._texts(self._transcript)
        for path in self._subagents:
            texts = self._texts(path)
            first_text = next(texts, None)
            if first_text is None:
                continue
            yield storable(self.masker.text(_heading(path)))
            yield first_text
            yield from texts

    def _texts(self, path: Path) -> Iterator[str]:
        with path.open("rb") as file:
            offset = self.offsets.get(path.name, 0)
            if 0 <= offset <= path.stat().st_size:  # otherwise it was replaced, and is read afresh
                file.seek(offset)
            reader = TranscriptReader(file, self._seen, self.masker)
            yield from reader
        self.offsets[path.name] = reader.offset
        self.new_ids += reader.new_ids


def subagent_files(transcript: Path) -> list[Path]:
    """In the order in which they last wrote."""
    folder = transcript.parent / transcript.stem / "subagents"
    paths = [path for path in folder.rglob("agent-*.jsonl") if path.is_file()]
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path.name))


def all_record_ids(transcript: Path) -> Iterator[str]:
    for path in [transcript, *subagent_files(transcript)]:
        with path.open("rb") as file:
            yield from record_ids(file)


def _heading(path: Path) -> str:
    name = path.stem.removeprefix("agent-")
    match read_record(path.with_suffix(".meta.json")):
        case {"agentType": str(kind), "description": str(task)}:
            name += f" ({kind}): {task}"
    return f"[subagent] {one_line(name)}\n\n"
