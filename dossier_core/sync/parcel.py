"""Files on their way from a remote or to one, by their paths."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol


class Blob(Protocol):
    """A file on a remote. Its content is fetched from the clone only when asked for."""

    @property
    def id(self) -> str:
        """git's hash of the content."""

    @property
    def size(self) -> int: ...

    @property
    def is_plain(self) -> bool:
        """False for a symbolic link or a submodule."""

    def read(self) -> bytes: ...

    def blocks(self) -> Iterator[bytes]:
        """The content in pieces, for a file that may be large."""

    def holds(self, content: bytes | Path) -> bool:
        """Whether this is its content, judged by the hash alone."""


Parcel = Mapping[str, Blob]

# What to write on a remote: the content, a file to copy, or None to take the path away.
Outgoing = dict[str, bytes | Path | None]
