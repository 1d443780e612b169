"""Disposable files in the user's cache folder. One that is missing or damaged reads as empty."""

from __future__ import annotations

import marshal
import os
import sys
import zlib
from contextlib import suppress

from dossier_core import __version__

# The session-start hook loads a file here, and has no time for these imports.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

_STAMP = f"{__version__} {sys.hexversion}".encode()
_CHECKSUM_BYTES = 4


def cache_root() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("dossier")


def cache_folder(home: Path) -> Path:
    path = os.fsencode(home)
    name = f"{zlib.crc32(path):08x}{zlib.adler32(path):08x}"
    return cache_root() / "stores" / name


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload, zlib.crc32(_STAMP)).to_bytes(_CHECKSUM_BYTES)


def load(path: Path | str) -> Any:
    with suppress(OSError), open(path, "rb") as file:
        checksum = file.read(_CHECKSUM_BYTES)
        payload = file.read()
        if payload and checksum == _checksum(payload):
            return marshal.loads(payload)
    return None


def save(path: Path | str, value: Any) -> None:
    from pathlib import Path

    from dossier_core.store import files

    path = Path(path)
    payload = marshal.dumps(value)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write(path, _checksum(payload) + payload, sync=False)
