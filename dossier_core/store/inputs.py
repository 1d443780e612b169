"""Text files that people hand to Dossier."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from dossier_core.model import limits
from dossier_core.model.errors import Code, DossierError, invalid, not_utf8
from dossier_core.store import layout

STDIN = Path("-")
_PIECE = 1 << 20  # characters


def require_file(path: Path, limit: limits.Limit) -> None:
    if not path.exists():
        raise DossierError("not_found", f"There is no file {path}.")
    if path.is_dir():
        raise invalid(f"{path} is a folder, not a file.")
    limit.check(path.stat().st_size)


def refuse_private_note(path: Path) -> None:
    """As a source or as a chain's context, any agent could read it."""
    folder = path.resolve().parent.as_posix().lower()  # a Mac opens it in any letter case
    if folder.endswith(f"/{layout.PRIVATE_NOTES}"):
        raise invalid("That file is a private note, which is kept from agents and from sources.")


def _open(path: Path) -> TextIO:
    if path == STDIN:
        return open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False)
    return open(path, encoding="utf-8-sig")


def stream_text(path: Path, limit: limits.Limit, not_text: Code = "invalid_input") -> Iterator[str]:
    """The file's text in pieces, with line feeds for line ends and no byte-order mark."""
    refuse_private_note(path)
    yield from _pieces(path, limit, not_text)


def _pieces(path: Path, limit: limits.Limit, not_text: Code) -> Iterator[str]:
    if path != STDIN:
        require_file(path, limit)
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


def read_note(path: Path) -> str:
    """A note in the store, which may be a private one."""
    return "".join(_pieces(path, limits.BODY, "invalid_input"))
