"""Reading one artifact, never whole: its frontmatter, and its lines as citations count them."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dossier_core.model import limits
from dossier_core.model.artifact import Artifact, format_of
from dossier_core.model.dates import parse_stamp
from dossier_core.model.errors import not_utf8
from dossier_core.model.ids import derived_id
from dossier_core.store import files, frontmatter, originals
from dossier_core.store.yamltext import Node, text_of

MANAGED = re.compile(r"(art_[0-9a-z]+)\.(?:md|json|txt)")
BLOCK = 1 << 20
_SAMPLE_BYTES = 4096  # which show whether a file is text, and whether it has frontmatter


class Stored(NamedTuple):
    artifact: Artifact
    offset: int  # of line 1, past the frontmatter
    line_count: int | None = None  # where the frontmatter records it
    sha256: str = ""
    original_name: str = ""  # in `originals/`, if one was kept

    def original(self) -> Path | None:
        """None if it never had one, or that has gone."""
        if not self.original_name:
            return None
        path = self.artifact.path.parent.with_name(originals.FOLDER) / self.original_name
        if path.is_symlink() or not path.is_file():
            return None
        return path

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
            return count_lines(files.blocks_of(file))

    def read_lines(self, first: int, last: int | None, budget: int) -> tuple[list[str], bool]:
        """Lines `first` to `last` within `budget` bytes, and whether the budget cut them short."""
        found: list[str] = []
        with self.open() as file:
            _skip_lines(file, first - 1)
            while last is None or first + len(found) <= last:
                line = file.readline(budget + 1)
                if not line:
                    break
                budget -= len(line)
                if budget < 0:
                    if not found:
                        found.append(line.decode(errors="ignore"))  # as much of it as fits
                    return found, True
                try:
                    found.append(line.decode().replace("\r\n", "\n"))
                except UnicodeDecodeError:
                    raise not_utf8(self.artifact.path, "binary_artifact_unsupported") from None
        return found, False


def count_lines(blocks: Iterable[bytes]) -> int:
    """A last line counts even without its line feed."""
    total = 0
    ends_mid_line = False
    for block in blocks:
        if block:
            total += block.count(b"\n")
            ends_mid_line = not block.endswith(b"\n")
    if ends_mid_line:
        total += 1
    return total


def _skip_lines(file: BinaryIO, remaining: int) -> None:
    while remaining > 0:
        block = file.read(BLOCK)
        if not block:
            return
        line_ends = block.count(b"\n")
        if line_ends >= remaining:
            read_too_far = block.split(b"\n", remaining)[-1]
            file.seek(-len(read_too_far), os.SEEK_CUR)
        remaining -= line_ends


def id_of(name: str) -> str:
    managed = MANAGED.fullmatch(name)
    if managed:
        return managed[1]
    return derived_id("art", name)


def load(path: Path) -> Stored:
    return _load(path, files.signature(path))


@lru_cache(maxsize=2048)
def _load(path: Path, _signature: files.Signature | None) -> Stored:
    info = path.stat()
    with path.open("rb") as file:
        start = file.read(_SAMPLE_BYTES)
        if b"\0" in start:
            raise not_utf8(path, "binary_artifact_unsupported")
        if MANAGED.fullmatch(path.name) and frontmatter.has_header(start.decode(errors="ignore")):
            file.seek(0)
            return _managed(path, info, header=_read_header(file))
    return _loose(path, info, start)


def _loose(path: Path, info: os.stat_result, start: bytes) -> Stored:
    """A file that someone dropped into the folder."""
    offset = 0
    if start.startswith(BOM_UTF8):
        offset = len(BOM_UTF8)
    artifact = Artifact(
        id=id_of(path.name),
        type="file_snapshot",
        title=path.name,
        content_format=format_of(path.name),
        captured_at=datetime.fromtimestamp(info.st_mtime, UTC),
        provenance={},
        size_bytes=info.st_size - offset,
        path=path,
    )
    return Stored(artifact, offset=offset)


def _managed(path: Path, info: os.stat_result, header: bytes) -> Stored:
    """A file that Dossier wrote, with frontmatter."""
    values = frontmatter.parse(frontmatter.decoded(header, path), path).yaml.values

    def text(key: str) -> str:
        return text_of(values.get(key))

    size = info.st_size - len(header)
    modified = datetime.fromtimestamp(info.st_mtime, UTC)
    artifact = Artifact(
        id=id_of(path.name),
        type=text("type") or "source_snapshot",
        title=text("title") or path.name,
        content_format=format_of(path.name),
        captured_at=parse_stamp(text("captured_at")) or modified,
        provenance=_provenance(values.get("provenance")),
        size_bytes=size,
        path=path,
    )
    line_count = None
    is_intact = text("source_size_bytes") == str(size)
    if is_intact and text("lines").isdecimal():
        line_count = int(text("lines"))
    original_name = text("original")
    if originals.source_of(original_name) != artifact.id:
        original_name = ""
    return Stored(
        artifact,
        offset=len(header),
        line_count=line_count,
        sha256=text("sha256"),
        original_name=original_name,
    )


def _provenance(stored: "Node | None") -> dict[str, str]:
    if not stored:
        return {}
    if isinstance(stored, dict):
        return {key: text_of(value) for key, value in stored.items()}
    return {"origin": text_of(stored)}


def _read_header(file: BinaryIO) -> bytes:
    """Up to the second `---` line, or else enough to show that it is over the limit."""
    lines = []
    rules = 0
    while rules < 2 and file.tell() < 2 * limits.FRONTMATTER.size:
        line = file.readline(limits.FRONTMATTER.size)
        if not line:
            break
        lines.append(line)
        if line.removeprefix(BOM_UTF8).rstrip() == b"---":
            rules += 1
    return b"".join(lines)
