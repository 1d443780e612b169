"""Text files that people hand to Dossier."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from dossier_core.model import limits
from dossier_core.model.errors import Code, DossierError, invalid, not_utf8

STDIN = Path("-")
_PIECE = 1 << 20  # characters


def _require_file(path: Path, limit: limits.Limit) -> None:
    if not path.exists():
        raise DossierError("not_found", f"There is no file {path}.")
    if path.is_dir():
        raise invalid(f"{path} is a folder, not a file.")
    limit.check(path.stat().st_size)


def _open(path: Path) -> TextIO:
    if path == STDIN:
        return open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False)
    return open(path, encoding="utf-8-sig")


def stream_text(path: Path, limit: limits.Limit, not_text: Code = "invalid_input") -> Iterator[str]:
    """The file's text in pieces, with line feeds for line ends and no byte-order mark."""
    if path != STDIN:
        _require_file(path, limit)
    size = 0
    try:
        with _open(path) as file:
            while piece := file.read(_PIECE):
                if "\0" in piece:
                    raise not_utf8(path, not_text)
                size += len(piece)
                limit.check(size)
                yield piece
    except UnicodeDecodeError:
        raise not_utf8(path, not_text) from None


def read_text(path: Path) -> str:
    return "".join(stream_text(path, limits.BODY))
