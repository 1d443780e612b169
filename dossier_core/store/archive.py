"""A dossier's `artifacts/` folder. Content is streamed in and never held whole."""

import filecmp
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.artifact import SUFFIXES, TYPES, Artifact, NewArtifact
from dossier_core.model.citations import Citation
from dossier_core.model.dates import stamp
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import choice
from dossier_core.model.ids import new_id
from dossier_core.model.text import count, is_token, one_line
from dossier_core.store import files, frontmatter, inputs
from dossier_core.store.artifact_file import BLOCK, MANAGED, Stored, count_lines, id_of, load
from dossier_core.store.yamltext import Verbatim


class Pending(NamedTuple):
    """An artifact that is written and synced but not yet in the archive."""

    id: str
    temp: Path
    target: Path


class Archive:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.path = folder / "artifacts"

    def all(self) -> tuple[list[Artifact], list[str]]:
        """The artifacts, oldest first, and a message for each file that cannot be read."""
        found, problems = [], []
        for name in files.names_in(self.path):
            try:
                found.append(load(self.path / name).artifact)
            except DossierError as error:
                problems.append(error.message)
            except OSError as error:
                problems.append(f"{self.path / name} cannot be read: {error.strerror}")
        return sorted(found, key=lambda artifact: artifact.captured_at), problems

    def find(self, artifact_id: str) -> Stored | None:
        """By id, or a loose file by its name."""
        if is_token(artifact_id):
            for suffix in SUFFIXES.values():
                if (path := self.path / (artifact_id + suffix)).is_file():
                    return load(path)
        names = (name for name in files.names_in(self.path) if artifact_id in (name, id_of(name)))
        return next((load(self.path / name) for name in names), None)

    def fault_in(self, citation: Citation) -> str:
        """Why a citation does not resolve; empty if it does."""
        try:
            stored = self.find(citation.artifact_id)
        except DossierError as error:
            return error.message
        if not stored:
            return "there is no such artifact"
        if citation.first is None or citation.last is None:
            return ""
        total = stored.total_lines()
        return (
            ""
            if 1 <= citation.first <= citation.last <= total
            else f"the artifact has {count(total, 'line')}"
        )

    @contextmanager
    def stage(self, new: NewArtifact, dossier_id: str, now: datetime) -> Iterator[Pending]:
        from tempfile import SpooledTemporaryFile  # slow to import, and reads never need it

        kind = choice("artifact type", new.type, TYPES)
        content_format = choice("content format", new.content_format, tuple(SUFFIXES))
        if not new.title.strip():
            raise invalid("An artifact needs a title.")
        artifact_id = new.id or new_id("art")
        digest = hashlib.sha256()
        # The frontmatter records the size and hash, so the content is spooled first.
        with SpooledTemporaryFile(
            4 * BLOCK, dir=str(self._folder), prefix=files.TEMP_PREFIX
        ) as spool:
            for block in _blocks(new):
                limits.ARTIFACT.check(spool.tell() + len(block))
                spool.write(block)
                digest.update(block)
            size = spool.tell()
            spool.seek(0)
            values = {
                "id": artifact_id,
                "dossier_id": dossier_id,
                "type": kind,
                "title": one_line(new.title),
                "captured_at": Verbatim(stamp(now)),
                "provenance": new.provenance,
                "content_format": content_format,
                "source_size_bytes": size,
                "lines": count_lines(iter(partial(spool.read, BLOCK), b"")),
                "sha256": digest.hexdigest(),
            }
            spool.seek(0)
            blocks = chain([frontmatter.compose(values)], iter(partial(spool.read, BLOCK), b""))
            with files.staged(self._folder, blocks) as temp:
                yield Pending(
                    artifact_id, temp, self.path / (artifact_id + SUFFIXES[content_format])
                )

    def admit(self, pending: Pending, *, commits: bool = False) -> bool:
        """Move a staged artifact in, unless it is there already."""
        if pending.target.exists():
            return False
        files.make_folder(self.path)
        files.publish(pending.temp, pending.target, commits=commits)
        return True

    def _arrivals(self, other: "Archive") -> dict[str, str]:
        """The name here of each file in `other`: its own, unless a different loose file has it."""
        names = {}
        for name in files.names_in(other.path):
            if (theirs := other.path / name).is_file():
                ours = self.path / name
                taken = (
                    not MANAGED.fullmatch(name)
                    and ours.exists()
                    and not filecmp.cmp(ours, theirs, shallow=False)
                )
                names[name] = f"{other._folder.name}-{name}" if taken else name
        return names

    def renamed_ids(self, other: "Archive") -> dict[str, str]:
        """The ids that change when `copy_from` takes these artifacts in."""
        return {
            id_of(name): id_of(new) for name, new in self._arrivals(other).items() if new != name
        }

    def copy_from(self, other: "Archive") -> list[str]:
        """Take in the artifacts that this archive lacks, and answer their ids."""
        copied = []
        for name, new in self._arrivals(other).items():
            if not (self.path / new).exists():
                with (
                    open(other.path / name, "rb") as file,
                    files.staged(self._folder, iter(partial(file.read, BLOCK), b"")) as temp,
                ):
                    self.admit(Pending(id_of(new), temp, self.path / new))
                copied.append(id_of(new))
        return copied


def _blocks(new: NewArtifact) -> Iterator[bytes]:
    content = new.content
    if isinstance(content, Path):
        content = inputs.stream_text(content, limits.ARTIFACT, "binary_artifact_unsupported")
    for piece in [content] if isinstance(content, str) else content:
        if "\0" in piece:
            raise DossierError(
                "binary_artifact_unsupported",
                f'"{new.title}" is binary; only text can be archived.',
            )
        yield piece.encode()
