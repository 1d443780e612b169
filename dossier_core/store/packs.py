"""Older versions, many to a `tar.xz` file. They differ little, so they shrink a hundredfold.

A pack is never changed. Its first member lists the others, so that finding a version opens only
its own pack.
"""

import io
import lzma
import tarfile
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dossier_core.store import files

_SMALLEST_WINDOW = 1 << 20
_LISTING_WITHIN = 1 << 15  # packed bytes
_FAULTS = (lzma.LZMAError, tarfile.TarError, EOFError, UnicodeDecodeError)


class Damaged(Exception):
    """A pack cannot be read whole."""


class Member(NamedTuple):
    content: bytes
    modified: float


def compose(name: str, members: Mapping[str, Member]) -> bytes:
    listing = "".join(f"{member}\n" for member in members).encode()
    newest = max(member.modified for member in members.values())
    with_listing = {f"{name}.txt": Member(listing, newest), **members}
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as tar:
        for member_name, member in with_listing.items():
            info = tarfile.TarInfo(member_name)
            info.size = len(member.content)
            info.mtime = int(member.modified)
            info.mode = 0o600
            tar.addfile(info, io.BytesIO(member.content))
    # The fastest preset does as well as any, if its window reaches back to the version before.
    largest = max(len(member.content) for member in members.values())
    window = max(_SMALLEST_WINDOW, 2 * largest)
    settings = {"id": lzma.FILTER_LZMA2, "preset": 1, "dict_size": window, "nice_len": 273}
    return lzma.compress(plain.getvalue(), filters=[settings])


def names(path: Path) -> tuple[str, ...]:
    """The files in a pack, without unpacking them."""
    return _names(path, files.signature(path))


@lru_cache(maxsize=4096)
def _names(path: Path, _signature: files.Signature | None) -> tuple[str, ...]:
    # tarfile would unpack well beyond the list, and a timeline asks this of every pack.
    with open(path, "rb") as file:
        start = file.read(_LISTING_WITHIN)
    unpacker = lzma.LZMADecompressor()
    with suppress(*_FAULTS):
        header = unpacker.decompress(start, max_length=tarfile.BLOCKSIZE)
        first = tarfile.TarInfo.frombuf(header, "utf-8", "strict")
        listing = unpacker.decompress(b"", max_length=first.size)
        if first.name.endswith(".txt") and len(listing) == first.size:
            return tuple(listing.decode().splitlines())
    return tuple(members(path))  # it is damaged, or someone has packed it again by hand


def members(path: Path) -> Mapping[str, Member]:
    """All of a pack, since its checksum is at its end."""
    return _members(path, files.signature(path))


@lru_cache(maxsize=2)
def _members(path: Path, _signature: files.Signature | None) -> dict[str, Member]:
    found = {}
    try:
        plain = lzma.decompress(path.read_bytes())
        with tarfile.open(fileobj=io.BytesIO(plain), mode="r:") as tar:
            for info in tar:
                file = tar.extractfile(info)
                if file:
                    found[info.name] = Member(file.read(), info.mtime)
    except _FAULTS as error:
        raise Damaged(str(error)) from None
    return found
