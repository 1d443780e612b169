"""A dossier's `originals/`: the documents whose text is in its archive, byte for byte.

Each is named after its source, whose frontmatter names it in turn.
"""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from dossier_core.model import limits
from dossier_core.store import files

FOLDER = "originals"
_NAME = re.compile(r"(art_[0-9a-z]+)\.[0-9a-z]{1,10}")
_ZIP = b"PK\3\4"
_MOST_UNPACKED = 64 << 20  # bytes of a zip that are looked through


def source_of(name: str) -> str:
    """The id of the source that a file of this name belongs to. Empty if it is no original."""
    match = _NAME.fullmatch(name)
    if not match:
        return ""
    return match[1]


def name_for(artifact_id: str, path: Path) -> str:
    if path.is_dir():
        return f"{artifact_id}.zip"
    name = artifact_id + path.suffix.lower()
    if source_of(name):
        return name
    return f"{artifact_id}.bin"


def blocks_of(path: Path) -> Iterator[bytes]:
    """A folder, which is a chat's export, is kept as a zip of its JSON files."""
    if path.is_dir():
        yield _zipped(path)
        return
    limits.ARTIFACT.check(path.stat().st_size)
    with path.open("rb") as file:
        yield from files.blocks_of(file)


def _zipped(folder: Path) -> bytes:
    """With no times, so that the same folder always gives the same bytes."""
    import zipfile  # slow to import, and most saves never need it

    packed = io.BytesIO()
    size = 0
    with zipfile.ZipFile(packed, "w") as archive:
        for path in sorted(folder.rglob("*")):
            if path.suffix.lower() != ".json" or path.is_symlink() or not path.is_file():
                continue
            size += path.stat().st_size
            limits.ARTIFACT.check(size)
            member = zipfile.ZipInfo(path.relative_to(folder).as_posix())
            archive.writestr(member, path.read_bytes(), compress_type=zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def parts_of(content: bytes) -> Iterator[bytes]:
    """Where an original may say more than its text: its bytes, and a zip's members."""
    yield content
    if not content.startswith(_ZIP):
        return
    import zipfile

    budget = _MOST_UNPACKED
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.infolist():
                if budget <= 0:
                    return
                with archive.open(member) as file:
                    part = file.read(budget)
                budget -= len(part)
                yield part
    except Exception:  # each way of packing has errors of its own
        return


def texts_in(content: bytes) -> Iterator[str]:
    """Those of its parts that are text."""
    for part in parts_of(content):
        if b"\0" not in part:
            yield part.decode(errors="replace")
