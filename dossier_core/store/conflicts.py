"""A dossier's `conflicts/` folder: proposals that wait for a person.

`<id>.md` is the proposal as a person reads it. `<id>.json` beside it has what settling it needs
as well: the version that it was based on, and its section edits.
"""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.dates import parse_stamp, stamp
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Fields, Updates
from dossier_core.model.sections import SectionEdit
from dossier_core.store import files, frontmatter, go_format
from dossier_core.store.yamltext import Verbatim, list_of, text_of

EDIT = "distilled_state_concurrent_edit"
MERGE = "merge_conflict"
_PROPOSED = ("kind", "base_revision", "body", "fields", "artifact_ids", "source_id")
_NOT_IN_HEADER = ("body", "base_text", "edits")
_PROPOSAL = "## Rejected proposal\n"


class Conflict(NamedTuple):
    id: str
    dossier_id: str
    kind: str
    ts: datetime
    base_revision: str
    body: str | None  # None if only fields were proposed
    fields: Updates = {}
    artifact_ids: tuple[str, ...] = ()  # already in the archive, since adding one disputes nothing
    actor: str = ""
    session: str = ""
    source_id: str = ""  # of a merge
    refused_at: str = ""  # the revision that was current when it was opened
    base_text: str = ""  # the base's whole dossier.md, where that was known
    edits: tuple[SectionEdit, ...] = ()  # if there are any, `body` shows them applied to the base

    def proposes_the_same(self, other: "Conflict") -> bool:
        return all(getattr(self, key) == getattr(other, key) for key in _PROPOSED)


def open_ids(folder: str | Path) -> tuple[str, ...]:
    names = files.names_in(os.path.join(folder, "conflicts"))
    return tuple(name.removesuffix(".md") for name in names if name.endswith(".md"))


def _edits(stored: object) -> tuple[SectionEdit, ...]:
    """None if they are damaged: the body holds them too."""
    if not isinstance(stored, list):
        return ()
    try:
        return tuple(
            SectionEdit(str(edit["heading"]), str(edit["text"]), replace=bool(edit["replace"]))
            for edit in stored
        )
    except (KeyError, TypeError):
        return ()


class ConflictFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.path = folder / "conflicts"

    def ids(self) -> tuple[str, ...]:
        return open_ids(self._folder)

    def require(self, conflict_id: str) -> None:
        if conflict_id not in (known := self.ids()):
            hint = f"Open: {', '.join(known)}." if known else "It has none."
            raise DossierError(
                "not_found", f"{self._folder.name} has no open conflict {conflict_id}. {hint}"
            )

    def read(self, conflict_id: str) -> Conflict:
        self.require(conflict_id)
        path = self.path / f"{conflict_id}.md"
        file = frontmatter.parse(frontmatter.decoded(path.read_bytes(), path), path)
        values = file.yaml.values
        body = file.body.removeprefix(_PROPOSAL) if file.body else None
        if body and "format" not in values:
            body = go_format.proposal_in(body)
        proposed = values.get("fields")
        fields = (
            {k: v for k, v in proposed.items() if k in Fields._fields}
            if isinstance(proposed, dict)
            else {}
        )
        replay = files.read_record(path.with_suffix(".json")) or {}
        return Conflict(
            id=conflict_id,
            dossier_id=text_of(values.get("dossier_id")),
            kind=text_of(values.get("kind")) or EDIT,
            ts=parse_stamp(text_of(values.get("ts")))
            or datetime.fromtimestamp(path.stat().st_mtime, UTC),
            base_revision=text_of(values.get("base_revision")),
            body=body,
            fields={
                key: list_of(node) if key == "open_questions" else text_of(node)
                for key, node in fields.items()
            },
            artifact_ids=list_of(values.get("artifact_ids")),
            actor=text_of(values.get("actor")),
            session=text_of(values.get("session")),
            source_id=text_of(values.get("source_id")),
            refused_at=text_of(values.get("refused_at")),
            base_text=str(replay.get("base", "")),
            edits=_edits(replay.get("sections")),
        )

    def all(self) -> tuple[list[Conflict], list[str]]:
        """The open conflicts, and a message for each file that cannot be read."""
        found, problems = [], []
        for conflict_id in self.ids():
            try:
                found.append(self.read(conflict_id))
            except DossierError as error:
                problems.append(error.message)
        return sorted(found, key=lambda conflict: conflict.ts), problems

    def add(self, conflict: Conflict) -> None:
        path = files.make_folder(self.path) / f"{conflict.id}.md"
        values = {
            key: value
            for key, value in conflict._asdict().items()
            if value and key not in _NOT_IN_HEADER
        }
        values |= {"ts": Verbatim(stamp(conflict.ts)), "format": 3}
        body = "" if conflict.body is None else _PROPOSAL + conflict.body
        content = frontmatter.compose(values, body)
        if conflict.base_text or conflict.edits:
            edits = [edit._asdict() for edit in conflict.edits]
            replay = {"base": conflict.base_text, "sections": edits}
            files.write(path.with_suffix(".json"), json.dumps(replay, ensure_ascii=False) + "\n")
        files.write(path, content)

    def close(self, conflict_id: str) -> None:
        resolved = files.make_folder(self.path / "resolved")
        files.publish(self.path / f"{conflict_id}.md", resolved / f"{conflict_id}.md")
        with suppress(OSError):  # it is closed, and this is never read without its proposal
            files.publish(self.path / f"{conflict_id}.json", resolved / f"{conflict_id}.json")
