"""A dossier's `conflicts/` folder: proposals that wait for a person.

`<id>.md` is the proposal as a person reads it. `<id>.json` beside it has what settling it needs
as well: the version that it was based on, and its section edits.
"""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model.dates import parse_stamp, stamp
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Fields, Updates, Value
from dossier_core.model.notices import Notice
from dossier_core.model.tags import TagChange
from dossier_core.store import files, frontmatter, go_format
from dossier_core.store.yamltext import Node, Verbatim, list_of, text_of

# Imported where it is used, so that commands which only read start sooner.
if TYPE_CHECKING:
    from dossier_core.model.sections import SectionEdit

EDIT = "distilled_state_concurrent_edit"
MERGE = "merge_conflict"
_PROPOSED = ("kind", "base_revision", "body", "fields", "artifact_ids", "source_id", "tags")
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
    edits: tuple["SectionEdit", ...] = ()  # if there are any, `body` shows them applied to the base
    author: str = ""  # the person whose proposal it is
    current_author: str = ""  # where sync opened it: who wrote the side that stands, and when
    current_ts: datetime | None = None
    add_tags: tuple[str, ...] = ()  # tags dispute nothing, and change when it is settled
    remove_tags: tuple[str, ...] = ()

    @property
    def tags(self) -> TagChange:
        return TagChange(add=self.add_tags, remove=self.remove_tags)

    def with_tags(self, change: TagChange) -> "Conflict":
        return self._replace(add_tags=tuple(change.add), remove_tags=tuple(change.remove))

    def proposes_the_same(self, other: "Conflict") -> bool:
        return all(getattr(self, key) == getattr(other, key) for key in _PROPOSED)


def open_ids(folder: str | Path) -> tuple[str, ...]:
    names = files.names_in(os.path.join(folder, "conflicts"))
    return tuple(name.removesuffix(".md") for name in names if name.endswith(".md"))


def _edits(stored: object) -> tuple["SectionEdit", ...]:
    """Empty if they are damaged: the body holds them too."""
    if not isinstance(stored, list):
        return ()
    from dossier_core.model.sections import SectionEdit

    try:
        return tuple(
            SectionEdit(str(edit["heading"]), str(edit["text"]), replace=bool(edit["replace"]))
            for edit in stored
        )
    except (KeyError, TypeError):
        return ()


def _proposed_body(file: frontmatter.Frontmatter) -> str | None:
    if not file.body:
        return None
    body = file.body.removeprefix(_PROPOSAL)
    if "format" not in file.yaml.values:
        return go_format.proposal_in(body)
    return body


def _proposed_fields(stored: "Node | None") -> Updates:
    if not isinstance(stored, dict):
        return {}
    fields: dict[str, Value] = {}
    for key, node in stored.items():
        if key == "open_questions":
            fields[key] = list_of(node)
        elif key in Fields._fields:
            fields[key] = text_of(node)
    return fields


class ConflictFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.path = folder / "conflicts"

    def ids(self) -> tuple[str, ...]:
        return open_ids(self._folder)

    def was_ever_opened(self, conflict_id: str) -> bool:
        name = f"{conflict_id}.md"
        return (self.path / name).exists() or (self.path / "resolved" / name).exists()

    def require(self, conflict_id: str) -> None:
        known = self.ids()
        if conflict_id in known:
            return
        hint = "It has none."
        if known:
            listed = ", ".join(known)
            hint = f"Open: {listed}."
        message = f"{self._folder.name} has no open conflict {conflict_id}. {hint}"
        raise DossierError("not_found", message)

    def read(self, conflict_id: str) -> Conflict:
        self.require(conflict_id)
        path = self.path / f"{conflict_id}.md"
        file = frontmatter.parse(frontmatter.decoded(path.read_bytes(), path), path)
        values = file.yaml.values
        replay = files.read_record(path.with_suffix(".json")) or {}
        opened_at = parse_stamp(text_of(values.get("ts")))
        if not opened_at:
            opened_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        return Conflict(
            id=conflict_id,
            dossier_id=text_of(values.get("dossier_id")),
            kind=text_of(values.get("kind")) or EDIT,
            ts=opened_at,
            base_revision=text_of(values.get("base_revision")),
            body=_proposed_body(file),
            fields=_proposed_fields(values.get("fields")),
            artifact_ids=list_of(values.get("artifact_ids")),
            actor=text_of(values.get("actor")),
            session=text_of(values.get("session")),
            source_id=text_of(values.get("source_id")),
            refused_at=text_of(values.get("refused_at")),
            base_text=str(replay.get("base", "")),
            edits=_edits(replay.get("sections")),
            author=text_of(values.get("author")),
            current_author=text_of(values.get("current_author")),
            current_ts=parse_stamp(text_of(values.get("current_ts"))),
            add_tags=list_of(values.get("add_tags")),
            remove_tags=list_of(values.get("remove_tags")),
        )

    def all(self) -> tuple[list[Conflict], list[Notice]]:
        """The open conflicts, and a warning for each file that cannot be read."""
        found = []
        problems = []
        for conflict_id in self.ids():
            try:
                found.append(self.read(conflict_id))
            except DossierError as error:
                problems.append(Notice("unreadable", error.message))
        return sorted(found, key=lambda conflict: conflict.ts), problems

    def add(self, conflict: Conflict) -> None:
        path = files.make_folder(self.path) / f"{conflict.id}.md"
        values = {
            key: value
            for key, value in conflict._asdict().items()
            if value and key not in _NOT_IN_HEADER
        }
        values |= {"ts": Verbatim(stamp(conflict.ts)), "format": 3}
        if conflict.current_ts:
            values["current_ts"] = Verbatim(stamp(conflict.current_ts))
        body = ""
        if conflict.body is not None:
            body = _PROPOSAL + conflict.body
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
