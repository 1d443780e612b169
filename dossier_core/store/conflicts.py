"""A dossier's `conflicts/` folder: proposals that wait for a person."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.dates import parse_stamp, stamp
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Fields, Updates
from dossier_core.store import files, frontmatter
from dossier_core.store.yamltext import Verbatim, list_of, text_of

EDIT = "distilled_state_concurrent_edit"
MERGE = "merge_conflict"
_PROPOSAL = "## Rejected proposal\n"
_GO_DIFF = "\n\n## Diff against current\n"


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


def open_ids(folder: str | Path) -> tuple[str, ...]:
    names = files.names_in(os.path.join(folder, "conflicts"))
    return tuple(name.removesuffix(".md") for name in names if name.endswith(".md"))


class ConflictFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.path = folder / "conflicts"

    def ids(self) -> tuple[str, ...]:
        return open_ids(self._folder)

    def require(self, conflict_id: str) -> None:
        if conflict_id not in (known := self.ids()):
            hint = f"Open: {', '.join(known)}." if known else "It has none."
            raise DossierError("not_found", f"{self._folder.name} has no open conflict {conflict_id}. {hint}")

    def read(self, conflict_id: str) -> Conflict:
        self.require(conflict_id)
        path = self.path / f"{conflict_id}.md"
        file = frontmatter.parse(frontmatter.decoded(path.read_bytes(), path), path)
        values = file.yaml.values
        body = file.body.removeprefix(_PROPOSAL) if file.body else None
        if body and "format" not in values:
            body = body.rpartition(_GO_DIFF)[0] or body
        proposed = values.get("fields")
        fields = {k: v for k, v in proposed.items() if k in Fields._fields} if isinstance(proposed, dict) else {}
        return Conflict(
            id=conflict_id,
            dossier_id=text_of(values.get("dossier_id")),
            kind=text_of(values.get("kind")) or EDIT,
            ts=parse_stamp(text_of(values.get("ts"))) or datetime.fromtimestamp(path.stat().st_mtime, UTC),
            base_revision=text_of(values.get("base_revision")),
            body=body,
            fields={key: list_of(node) if key == "open_questions" else text_of(node) for key, node in fields.items()},
            artifact_ids=list_of(values.get("artifact_ids")),
            actor=text_of(values.get("actor")),
            session=text_of(values.get("session")),
            source_id=text_of(values.get("source_id")),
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
        values = {key: value for key, value in conflict._asdict().items() if value and key != "body"}
        values |= {"ts": Verbatim(stamp(conflict.ts)), "format": 2}
        content = frontmatter.compose(values, "" if conflict.body is None else _PROPOSAL + conflict.body)
        files.write(files.make_folder(self.path) / f"{conflict.id}.md", content)

    def close(self, conflict_id: str) -> None:
        name = f"{conflict_id}.md"
        files.publish(self.path / name, files.make_folder(self.path / "resolved") / name)
