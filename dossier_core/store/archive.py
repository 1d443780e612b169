"""A dossier's `artifacts/` folder, and their originals. Content is streamed in."""

import filecmp
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from dossier_core.model import limits
from dossier_core.model.artifact import SUFFIXES, TYPES, Artifact, NewArtifact
from dossier_core.model.dates import stamp
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import choice
from dossier_core.model.ids import new_id
from dossier_core.model.notices import Notice
from dossier_core.model.text import count, is_token, one_line
from dossier_core.store import files, frontmatter, inputs, originals
from dossier_core.store.artifact_file import BLOCK, MANAGED, Stored, count_lines, id_of, load
from dossier_core.store.eventlog import EventLog
from dossier_core.store.yamltext import Verbatim

# Imported where it is used, so that commands which only read start sooner.
if TYPE_CHECKING:
    from dossier_core.model.citations import Citation

HELD_BACK = "held_back"  # in an audit event: the cited sources that its author did not share


class PendingOriginal(NamedTuple):
    temp: Path
    target: Path


class Pending(NamedTuple):
    """An artifact that is written and synced but not yet in the archive."""

    id: str
    temp: Path
    target: Path
    warnings: Sequence[Notice] = ()  # of secrets in it, and of what could not be read
    original: PendingOriginal | None = None
    sha256: str = ""  # only of one that is to be stored once
    is_cited: bool = False  # by its id, in the same save
    is_repeat: bool = False  # `id` and `target` are then those of the one that stands for it


class _Measures(NamedTuple):
    size: int
    lines: int
    sha256: str


class Archive:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.path = folder / "artifacts"

    def all(self) -> tuple[list[Artifact], list[Notice]]:
        """The artifacts, oldest first, and a warning for each file that cannot be read."""
        found = []
        problems = []
        for name in files.names_in(self.path):
            path = self.path / name
            try:
                found.append(load(path).artifact)
            except DossierError as error:
                problems.append(Notice("unreadable", error.message))
            except OSError as error:
                problems.append(Notice("unreadable", f"{path} cannot be read: {error.strerror}"))
        return sorted(found, key=lambda artifact: artifact.captured_at), problems

    def find(self, artifact_id: str) -> Stored | None:
        """By id, or a loose file by its name."""
        if is_token(artifact_id):
            for suffix in SUFFIXES.values():
                path = self.path / (artifact_id + suffix)
                if path.is_file():
                    return load(path)
        for name in files.names_in(self.path):
            if artifact_id in (name, id_of(name)):
                return load(self.path / name)
        return None

    def held_back(self) -> set[str]:
        """The ids of those that are missing because a teammate cited them without sharing them."""
        marked: set[str] = set()
        for path in EventLog(self._folder / "audit").paths():
            for line in path.read_bytes().splitlines():
                if HELD_BACK.encode() not in line:
                    continue
                held = (files.parse_record(line) or {}).get(HELD_BACK)
                if isinstance(held, list):
                    marked.update(map(str, held))
        return marked - {id_of(name) for name in files.names_in(self.path)}

    def fault_in(self, citation: "Citation") -> str:
        """Why a citation does not resolve; empty if it does."""
        try:
            stored = self.find(citation.artifact_id)
        except DossierError as error:
            return error.message
        if not stored and citation.artifact_id in self.held_back():
            return "a teammate held it back"
        if not stored:
            return "there is no such artifact"
        if citation.first is None or citation.last is None:
            return ""
        total = stored.total_lines()
        if 1 <= citation.first <= citation.last <= total:
            return ""
        return "the artifact has " + count(total, "line")

    @contextmanager
    def stage(
        self,
        new: NewArtifact,
        dossier_id: str,
        now: datetime,
        may_keep: Callable[[Path], bool] = lambda _copy: True,
    ) -> Iterator[Pending]:
        """`may_keep` is asked about the copy of the original, once the content has been read."""
        from tempfile import SpooledTemporaryFile  # slow to import, and reads never need it

        kind = choice("artifact type", new.type, TYPES)
        content_format = choice("content format", new.content_format, tuple(SUFFIXES))
        if not new.title.strip():
            raise invalid("An artifact needs a title.")
        artifact_id = new.id or new_id("art")
        target = self.path / (artifact_id + SUFFIXES[content_format])
        # The frontmatter records the size and hash, so the content is spooled first.
        with (
            SpooledTemporaryFile(
                max_size=4 * BLOCK, dir=str(self._folder), prefix=files.TEMP_PREFIX
            ) as spool,
            ExitStack() as stack,
        ):
            measures = _fill(spool, _blocks(new))
            original = None
            if new.original:
                staged = files.staged(self._folder, originals.blocks_of(new.original))
                copy = stack.enter_context(staged)
                name = originals.name_for(artifact_id, new.original)
                if may_keep(copy):
                    original = PendingOriginal(copy, self._folder / originals.FOLDER / name)
            values = {
                "id": artifact_id,
                "dossier_id": dossier_id,
                "type": kind,
                "title": one_line(new.title),
                "captured_at": Verbatim(stamp(now)),
                "provenance": new.provenance,
                "content_format": content_format,
                "source_size_bytes": measures.size,
                "lines": measures.lines,
                "sha256": measures.sha256,
            }
            if original:
                values["original"] = original.target.name
            blocks = chain([frontmatter.compose(values)], files.blocks_of(spool))
            with files.staged(self._folder, blocks) as temp:
                yield Pending(
                    id=artifact_id,
                    temp=temp,
                    target=target,
                    original=original,
                    sha256=measures.sha256 if new.once else "",
                )

    def unless_repeat(self, pending: Pending, earlier: Sequence[Pending] = ()) -> Pending:
        """Or else the artifact with the same text and original, here or staged `earlier`."""
        if not pending.sha256 or pending.is_repeat:
            return pending
        for other in earlier:
            copy = other.original.temp if other.original else None
            if other.sha256 == pending.sha256 and _has_original(copy, of=pending):
                return _repeat_of(other.id, other.target, pending)
        for name in files.names_in(self.path):
            with suppress(OSError, DossierError):  # one that cannot be read stands for nothing
                stored = load(self.path / name)
                is_same_text = stored.sha256 == pending.sha256 and _is_intact(stored)
                if is_same_text and _has_original(stored.original(), of=pending):
                    return _repeat_of(stored.artifact.id, stored.artifact.path, pending)
        return pending

    def admit(self, pending: Pending, *, commits: bool = False) -> bool:
        """Move a staged artifact in, unless it is there already."""
        if pending.target.exists():
            return False
        files.make_folder(self.path)
        original = pending.original
        if original:  # first, since it is the text's arrival that commits both
            files.make_folder(original.target.parent)
            files.publish(original.temp, original.target)
        try:
            files.publish(pending.temp, pending.target, commits=commits)
        except OSError:
            if original:
                original.target.unlink()
            raise
        return True

    def withdraw(self, pending: Pending) -> None:
        """Undo `admit`, which leaves it staged."""
        pending.target.rename(pending.temp)
        if pending.original:
            pending.original.target.rename(pending.original.temp)

    def _arrivals(self, other: "Archive") -> dict[str, str]:
        """The name here of each file in `other`: its own, unless a different loose file has it."""
        names = {}
        for name in files.names_in(other.path):
            theirs = other.path / name
            if not theirs.is_file():
                continue
            if self._holds_namesake_of(theirs):
                names[name] = f"{other._folder.name}-{name}"
            else:
                names[name] = name
        return names

    def _holds_namesake_of(self, theirs: Path) -> bool:
        """Whether a loose file here has that name, and other content."""
        ours = self.path / theirs.name
        if MANAGED.fullmatch(theirs.name) or not ours.exists():
            return False
        return not filecmp.cmp(ours, theirs, shallow=False)

    def renamed_ids(self, other: "Archive") -> dict[str, str]:
        """The ids that change when `copy_from` takes these artifacts in."""
        renamed = {}
        for name_there, name_here in self._arrivals(other).items():
            if name_here != name_there:
                renamed[id_of(name_there)] = id_of(name_here)
        return renamed

    def copy_from(self, other: "Archive") -> list[str]:
        """Take in the artifacts that this archive lacks, and answer their ids."""
        copied = []
        for name_there, name_here in self._arrivals(other).items():
            target = self.path / name_here
            if target.exists():
                continue
            artifact_id = id_of(name_here)
            self._copy_original(other.path / name_there)
            with (
                open(other.path / name_there, "rb") as file,
                files.staged(self._folder, files.blocks_of(file)) as temp,
            ):
                self.admit(Pending(id=artifact_id, temp=temp, target=target))
            copied.append(artifact_id)
        return copied

    def _copy_original(self, source: Path) -> None:
        try:
            original = load(source).original()
        except DossierError:  # a file that is no source has none
            return
        if not original:
            return
        folder = files.make_folder(self._folder / originals.FOLDER)
        with files.staged(self._folder, originals.blocks_of(original)) as temp:
            files.publish(temp, folder / original.name)


def _is_intact(stored: Stored) -> bool:
    """Whether nobody has edited it since its hash was written down."""
    with stored.open() as file:
        digest = hashlib.sha256()
        for block in files.blocks_of(file):
            digest.update(block)
    return digest.hexdigest() == stored.sha256


def _has_original(kept: Path | None, *, of: Pending) -> bool:
    """Two documents with one text may differ in their pictures."""
    if not of.original:
        return True
    return kept is not None and filecmp.cmp(kept, of.original.temp, shallow=False)


def _repeat_of(artifact_id: str, target: Path, pending: Pending) -> Pending:
    message = f"The same file is a source already, {artifact_id}, so it was not stored again."
    return pending._replace(
        id=artifact_id, target=target, warnings=[Notice("already_stored", message)], is_repeat=True
    )


def _fill(spool: IO[bytes], blocks: Iterable[bytes]) -> _Measures:
    """Write the content, and leave the spool at its start."""
    digest = hashlib.sha256()
    for block in blocks:
        limits.ARTIFACT.check(spool.tell() + len(block))
        spool.write(block)
        digest.update(block)
    size = spool.tell()
    spool.seek(0)
    lines = count_lines(files.blocks_of(spool))
    spool.seek(0)
    return _Measures(size=size, lines=lines, sha256=digest.hexdigest())


def pieces_of(new: NewArtifact) -> Iterable[str]:
    if isinstance(new.content, Path):
        return inputs.stream_text(new.content, limits.ARTIFACT, "binary_artifact_unsupported")
    if isinstance(new.content, str):
        return [new.content]
    return new.content


def _blocks(new: NewArtifact) -> Iterator[bytes]:
    for piece in pieces_of(new):
        if "\0" in piece:
            raise DossierError(
                "binary_artifact_unsupported",
                f'"{new.title}" is binary; only text can be archived.',
            )
        yield piece.encode()
