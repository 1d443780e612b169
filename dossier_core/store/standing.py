"""The version that sync left in `dossier.md`, noted until this store next writes to the topic.

With other machines' events in it, the log's end no longer says which version lies here, and a hand
edit could be missed or given the wrong parent.
"""

import json
from pathlib import Path

from dossier_core.model.ids import derived_id
from dossier_core.store import files, layout, renamed

_FOLDER = f"{layout.LOCAL}/standing"


class Standing:
    def __init__(self, home: Path, topic: Path) -> None:
        self._home = home
        self._topic = topic

    @property
    def _path(self) -> Path:
        return self._home / _FOLDER / derived_id("topic", self._topic.name)

    def revisions(self) -> list[str]:
        """The one that it held, and then any that was about to replace it."""
        note = files.read_record(self._path)
        if not note or note.get("inode") != self._topic.stat().st_ino:
            return []
        return [renamed.revision_now(self._home, str(name)) for name in note.get("revisions", ())]

    def note(self, *revisions: str) -> None:
        """The caller holds the topic's lock."""
        files.make_folder(self._home / layout.LOCAL)
        files.make_folder(self._path.parent)
        note = {"inode": self._topic.stat().st_ino, "revisions": revisions}
        files.write(self._path, json.dumps(note))

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)
