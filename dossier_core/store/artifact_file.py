"""Reading one artifact: its frontmatter, and its lines as citations count them. It is never held whole."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dossier_core.model import limits
from dossier_core.model.artifact import Artifact, format_of
from dossier_core.model.dates import parse_stamp
from dossier_core.model.errors import not_utf8
from dossier_core.model.ids import derived_id
from dossier_core.store import files, frontmatter
from dossier_core.store.yamltext import text_of

MANAGED = re.compile(r"(art_[0-9a-z]+)\.(?:md|json|txt)")
BLOCK = 1 << 20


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
            return count_lines(iter(partial(file.read, BLOCK), b""))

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


def count_lines(blocks: Iterable[bytes]) -> int:
    total, last = 0, b"\n"
    for block in blocks:
        total, last = total + block.count(b"\n"), block[-1:] or last
    return total + (last != b"\n")


def _skip_lines(file: BinaryIO, number: int) -> None:
    while number > 0 and (block := file.read(BLOCK)):
        if (ends := block.count(b"\n")) >= number:
            file.seek(-len(block.split(b"\n", number)[-1]), 1)
        number -= ends


def id_of(name: str) -> str:
    return found[1] if (found := MANAGED.fullmatch(name)) else derived_id("art", name)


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
        managed = MANAGED.fullmatch(path.name) and frontmatter.has_header(
            start.decode(errors="ignore")
        )
        header = _read_header(file) if managed else b""
    if not header:
        offset = 3 if start.startswith(b"\xef\xbb\xbf") else 0
        loose = Artifact(
            id_of(path.name),
            "file_snapshot",
            path.name,
            format_of(path.name),
            modified,
            {},
            0,
            path,
        )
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
    return Stored(
        artifact, len(header), int(lines) if intact else None, text_of(values.get("sha256"))
    )


def _read_header(file: BinaryIO) -> bytes:
    rows, rules = [], 0
    while (
        rules < 2
        and file.tell() < 2 * limits.FRONTMATTER.size
        and (row := file.readline(limits.FRONTMATTER.size))
    ):
        rows.append(row)
        rules += row.removeprefix(b"\xef\xbb\xbf").rstrip() == b"---"
    return b"".join(rows)
