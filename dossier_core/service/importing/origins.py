"""Where each topic came from.

The record is the provenance of the archived original, so it travels wherever the topic does.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.artifact import Artifact
from dossier_core.model.errors import DossierError
from dossier_core.model.listing import Row, survivor_of
from dossier_core.model.proposal import State
from dossier_core.service.context import Context
from dossier_core.service.importing import properties
from dossier_core.store import files
from dossier_core.store.artifact_file import load
from dossier_core.store.folder import Folder

NOTE = "note"
DOCUMENT = "document"
ATTACHMENT = "attachment"


class Snapshot(NamedTuple):
    """A file as it was when it was imported."""

    artifact: Artifact
    fingerprint: str
    first_state: State | None = None  # of its topic, if import recorded nothing else at the time

    @property
    def path(self) -> Path:
        return Path(self.artifact.origin)

    @property
    def is_note(self) -> bool:
        return self.artifact.provenance.get("imported", NOTE) == NOTE

    @property
    def folders(self) -> list[str]:
        return [name for name in self.artifact.provenance.get("folders", "").split("/") if name]

    def text(self) -> str:
        return load(self.artifact.path).text()


class Origin(NamedTuple):
    """One file through time."""

    id: str  # of its first snapshot
    folder: Folder
    dossier_id: str
    snapshots: Sequence[Snapshot]  # oldest first

    @property
    def last(self) -> Snapshot:
        return self.snapshots[-1]

    def last_at(self, path: Path) -> Snapshot | None:
        return next((each for each in reversed(self.snapshots) if each.path == path), None)


class Incoming(NamedTuple):
    path: Path
    root: Path
    fingerprint: str
    text: str = ""  # of a note


def provenance(incoming: Incoming, role: str, folders: Sequence[str], after: str) -> dict[str, str]:
    """`after` is the id of the origin that it continues, if any."""
    values = {
        "origin": str(incoming.path),
        "imported": role,
        "fingerprint": incoming.fingerprint,
        "folders": "/".join(folders),
        "continues": after,
    }
    return {key: value for key, value in values.items() if value}


def text_fingerprint(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:32]


def file_fingerprint(path: Path) -> str:
    """Of a folder too, since an export may be one."""
    members = [path]
    if path.is_dir():
        members = sorted(each for each in path.rglob("[!.]*") if each.is_file())
    digest = hashlib.sha256()
    for member in members:
        with member.open("rb") as file:
            for block in files.blocks_of(file):
                digest.update(block)
    return digest.hexdigest()[:32]


def remembered(ctx: Context, rows: Sequence[Row]) -> list[Origin]:
    """A topic that was merged away hands its origins on to the one that it went into."""
    by_id = {row.id: row for row in rows}
    found: dict[tuple[str, str], dict[str, Snapshot]] = defaultdict(dict)
    for row in rows:
        survivor = survivor_of(row, by_id)
        for snapshot in snapshots_in(ctx.store.folder(row.folder)):
            artifact = snapshot.artifact
            first = artifact.provenance.get("continues", artifact.id)
            found[survivor.id, first][artifact.id] = snapshot
    return [
        Origin(
            id=first,
            folder=ctx.store.folder(by_id[dossier_id].folder),
            dossier_id=dossier_id,
            snapshots=sorted(snapshots.values(), key=age),
        )
        for (dossier_id, first), snapshots in found.items()
    ]


def age(snapshot: Snapshot) -> tuple[float, str]:
    return snapshot.artifact.captured_at.timestamp(), snapshot.artifact.id


def snapshots_in(folder: Folder) -> Iterator[Snapshot]:
    artifacts, _unreadable = folder.archive.all()
    for artifact in artifacts:
        if artifact.type != "file_snapshot" or not artifact.origin:
            continue  # a teammate's has no origin
        if artifact.provenance.get("imported") in (NOTE, DOCUMENT):
            yield Snapshot(artifact, artifact.provenance.get("fingerprint", ""))
        elif artifact.provenance.keys() == {"origin"}:
            with suppress(DossierError, OSError, UnicodeDecodeError):
                yield from _unmarked(folder, artifact)


def _unmarked(folder: Folder, artifact: Artifact) -> Iterator[Snapshot]:
    """Earlier releases left no mark: there, the topic was created with this file as its body."""
    creation = next(iter(folder.audit.entries()), None)
    if not creation or creation.artifacts_added != (artifact.id,):
        return
    first = folder.version(creation.after_revision)
    if not first or artifact.size_bytes > len(first.content) + limits.FRONTMATTER.size:
        return
    text = load(artifact.path).text()
    if first.body in (text, properties.split(text).body):
        yield Snapshot(artifact, text_fingerprint(text), first.state)
