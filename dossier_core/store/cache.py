"""Disposable files in the user's cache folder. One that is missing or damaged reads as empty."""

import marshal
import os
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from dossier_core import __version__
from dossier_core.store import files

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


def load(path: Path) -> Any:
    with suppress(OSError):
        content = path.read_bytes()
        checksum = content[:_CHECKSUM_BYTES]
        payload = content[_CHECKSUM_BYTES:]
        if payload and checksum == _checksum(payload):
            return marshal.loads(payload)
    return None


def save(path: Path, value: Any) -> None:
    payload = marshal.dumps(value)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write(path, _checksum(payload) + payload, sync=False)
