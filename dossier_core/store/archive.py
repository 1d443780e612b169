"""A dossier's `artifacts/` folder. Content is streamed both ways and never held whole."""

import filecmp
import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dossier_core.model import limits
from dossier_core.model.artifact import SUFFIXES, TYPES, Artifact, NewArtifact, format_of
from dossier_core.model.citations import Citation
from dossier_core.model.dates import parse_stamp, stamp
from dossier_core.model.errors import DossierError, invalid, not_utf8
from dossier_core.model.fields import choice
from dossier_core.model.ids import derived_id, new_id
from dossier_core.model.text import count, is_token, one_line
from dossier_core.store import files, frontmatter, inputs
from dossier_core.store.yamltext import Verbatim, text_of

_MANAGED = re.compile(r"(art_[0-9a-z]+)\.(?:md|json|txt)")
_BLOCK = 1 << 20


class Stored(NamedTuple):
    artifact: Artifact
    offset: int  # of line 1, past the frontmatter
    line_count: int | None = None  # where the frontmatter records it
    sha256: str = ""

    def open(self) -> BinaryIO:
        file = self.artifact.path.open("rb")
        file.seek(self.offset)
        return file

    def text(self) -> str:
        with self.open() as file:
            return file.read().decode()

    def total_lines(self) -> int:
        if self.line_count is not None:
            return self.line_count
        with self.open() as file:
            return _count_lines(iter(partial(file.read, _BLOCK), b""))

    def read_lines(self, first: int, last: int | None, budget: int) -> tuple[list[str], bool]:
        """Lines `first` to `last` within `budget` bytes, and whether the budget cut them short."""
        found: list[str] = []
        with self.open() as file:
            _skip_lines(file, first - 1)
            while last is None or first + len(found) <= last:
                if not (row := file.readline(budget + 1)):
                    break
                if (budget := budget - len(row)) < 0:
                    return found or [row.decode(errors="ignore")], True
                try:
                    found.append(row.decode().replace("\r\n", "\n"))
                except UnicodeDecodeError:
                    raise not_utf8(self.artifact.path, "binary_artifact_unsupported") from None
        return found, False


class Pending(NamedTuple):
    """An artifact that is written and synced but not yet in the archive."""

    id: str
    temp: Path
    target: Path


def _count_lines(blocks: Iterable[bytes]) -> int:
    total, last = 0, b"\n"
    for block in blocks:
        total, last = total + block.count(b"\n"), block[-1:] or last
    return total + (last != b"\n")


def _skip_lines(file: BinaryIO, number: int) -> None:
    while number > 0 and (block := file.read(_BLOCK)):
        if (ends := block.count(b"\n")) >= number:
            file.seek(-len(block.split(b"\n", number)[-1]), 1)
        number -= ends


def id_of(name: str) -> str:
    return found[1] if (found := _MANAGED.fullmatch(name)) else derived_id("art", name)


def load(path: Path) -> Stored:
    return _load(path, files.signature(path))


@lru_cache(maxsize=2048)
def _load(path: Path, _signature: files.Signature | None) -> Stored:
    info = path.stat()
    modified = datetime.fromtimestamp(info.st_mtime, UTC)
    with path.open("rb") as file:
        start = file.read(4096)
        if b"\0" in start:
            raise not_utf8(path, "binary_artifact_unsupported")
        file.seek(0)
        managed = _MANAGED.fullmatch(path.name) and frontmatter.has_header(start.decode(errors="ignore"))
        header = _read_header(file) if managed else b""
    if not header:
        offset = 3 if start.startswith(b"\xef\xbb\xbf") else 0
        loose = Artifact(id_of(path.name), "file_snapshot", path.name, format_of(path.name), modified, {}, 0, path)
        return Stored(loose._replace(size_bytes=info.st_size - offset), offset)
    values = frontmatter.parse(frontmatter.decoded(header, path), path).yaml.values
    origin = values.get("provenance") or {}
    size, lines = info.st_size - len(header), text_of(values.get("lines"))
    artifact = Artifact(
        id=id_of(path.name),
        type=text_of(values.get("type")) or "source_snapshot",
        title=text_of(values.get("title")) or path.name,
        content_format=format_of(path.name),
        captured_at=parse_stamp(text_of(values.get("captured_at"))) or modified,
        provenance={k: text_of(v) for k, v in origin.items()}
        if isinstance(origin, dict)
        else {"origin": text_of(origin)},
        size_bytes=size,
        path=path,
    )
    intact = lines.isdecimal() and text_of(values.get("source_size_bytes")) == str(size)
    return Stored(artifact, len(header), int(lines) if intact else None, text_of(values.get("sha256")))


def _read_header(file: BinaryIO) -> bytes:
    rows, rules = [], 0
    while rules < 2 and file.tell() < 2 * limits.FRONTMATTER.size and (row := file.readline(limits.FRONTMATTER.size)):
        rows.append(row)
        rules += row.removeprefix(b"\xef\xbb\xbf").rstrip() == b"---"
    return b"".join(rows)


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
        return "" if 1 <= citation.first <= citation.last <= total else f"the artifact has {count(total, 'line')}"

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
        with SpooledTemporaryFile(4 * _BLOCK, dir=str(self._folder), prefix=files.TEMP_PREFIX) as spool:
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
                "lines": _count_lines(iter(partial(spool.read, _BLOCK), b"")),
                "sha256": digest.hexdigest(),
            }
            spool.seek(0)
            blocks = chain([frontmatter.compose(values)], iter(partial(spool.read, _BLOCK), b""))
            with files.staged(self._folder, blocks) as temp:
                yield Pending(artifact_id, temp, self.path / (artifact_id + SUFFIXES[content_format]))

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
                taken = not _MANAGED.fullmatch(name) and ours.exists() and not filecmp.cmp(ours, theirs, shallow=False)
                names[name] = f"{other._folder.name}-{name}" if taken else name
        return names

    def renamed_ids(self, other: "Archive") -> dict[str, str]:
        """The ids that change when `copy_from` takes these artifacts in."""
        return {id_of(name): id_of(new) for name, new in self._arrivals(other).items() if new != name}

    def copy_from(self, other: "Archive") -> list[str]:
        """Take in the artifacts that this archive lacks, and answer their ids."""
        copied = []
        for name, new in self._arrivals(other).items():
            if not (self.path / new).exists():
                with (
                    open(other.path / name, "rb") as file,
                    files.staged(self._folder, iter(partial(file.read, _BLOCK), b"")) as temp,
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
            raise DossierError("binary_artifact_unsupported", f'"{new.title}" is binary; only text can be archived.')
        yield piece.encode()
