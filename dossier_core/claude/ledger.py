"""What has been archived, so that nothing is archived twice."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from dossier_core.store import files
from dossier_core.store.folder import Folder
from dossier_core.store.sessions import checked_id

_ARCHIVED_IDS = ".archived-messages"


def archived_ids(folder: Folder) -> set[str]:
    """The records that this topic is not to be given again."""
    path = folder.path / _ARCHIVED_IDS
    if not path.exists():
        return set()
    return set(path.read_text(encoding="ascii", errors="replace").split("\n"))


def add_archived_ids(folder: Folder, record_ids: Iterable[str]) -> None:
    lines = "".join(f"\n{record_id}" for record_id in record_ids)
    if not lines:
        return
    with (folder.path / _ARCHIVED_IDS).open("a", encoding="ascii", errors="replace") as file:
        file.write(lines)


class Progress:
    """`sessions/<id>.capture`: how far subagents are archived, and what is under way."""

    def __init__(self, home: Path, session_id: str) -> None:
        self._path = home / "sessions" / f"{checked_id(session_id)}.capture"
        self._record = files.read_record(self._path) or {}

    def subagent_offsets(self) -> dict[str, int]:
        match self._record:
            case {"subagents": dict(offsets)}:
                return {name: offset for name, offset in offsets.items() if type(offset) is int}
        return {}

    def unrecorded_ids(self) -> list[str]:
        """The records of a capture that died after storing them."""
        match self._record:
            case {"artifact": str(artifact), "ids": list(ids)} if Path(artifact).exists():
                return [str(record_id) for record_id in ids]
        return []

    def begin(self, artifact: Path, record_ids: Sequence[str]) -> None:
        offsets = self.subagent_offsets()
        self._write({"subagents": offsets, "artifact": str(artifact), "ids": record_ids})

    def finish(self, subagent_offsets: Mapping[str, int]) -> None:
        if subagent_offsets:
            self._write({"subagents": subagent_offsets})
        else:
            self._path.unlink(missing_ok=True)

    def _write(self, record: Mapping[str, object]) -> None:
        files.write(self._path, json.dumps(record) + "\n")
