"""Writes a commit in the language of `git fast-import`."""

import os
import re
import time
from pathlib import Path
from typing import IO

from dossier_core.model.errors import DossierError
from dossier_core.sync.objects import BLOCK
from dossier_core.sync.parcel import Outgoing

_NEEDS_ESCAPE = re.compile(rb'["\\\x00-\x1f]')
_NOT_IN_A_NAME = re.compile(r"[<>\x00-\x1f]")


def write_commit(
    stream: IO[bytes], *, ref: str, parent: str | None, writes: Outgoing, author: str
) -> None:
    """git answers with the commit's id. If the stream stops short, it makes no commit."""
    name = _NOT_IN_A_NAME.sub("", author).strip() or "Dossier"
    stream.write(f"feature done\nreset {ref}\ncommit {ref}\nmark :1\n".encode())
    signature = f"committer {name} <sync@dossier.invalid> {int(time.time())} +0000\n"
    stream.write(signature.encode(errors="replace"))
    _write_data(stream, b"Sync\n")
    if parent:
        stream.write(f"from {parent}\n".encode())
    for path, content in writes.items():
        if content is None:
            stream.write(b"D %s\n" % _quoted(path))
    for path, content in writes.items():
        if content is None:
            continue
        stream.write(b"M 100644 inline %s\n" % _quoted(path))
        if isinstance(content, Path):
            _write_file(stream, content)
        else:
            _write_data(stream, content)
    stream.write(b"\nget-mark :1\ndone\n")


def _write_data(stream: IO[bytes], content: bytes) -> None:
    stream.write(b"data %d\n" % len(content))
    stream.write(content)
    stream.write(b"\n")


def _write_file(stream: IO[bytes], path: Path) -> None:
    with path.open("rb") as file:
        left = os.fstat(file.fileno()).st_size
        stream.write(b"data %d\n" % left)
        while left:
            block = file.read(min(left, BLOCK))
            if not block:
                raise DossierError("io_error", f"{path} changed while it was being sent.")
            stream.write(block)
            left -= len(block)
    stream.write(b"\n")


def _quoted(path: str) -> bytes:
    raw = path.encode(errors="surrogateescape")
    return b'"%s"' % _NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % found[0][0], raw)
