"""Names as a directory spells them. macOS opens `pricing` for `Pricing`, and takes é in either of its two forms."""

import os
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from dossier_core.store import files

RESERVED = frozenset(
    {"context", "sessions", "archive"}
)  # in the store's top folder, and so never slugs


def composed(name: str) -> str:
    """Equal for names that look the same."""
    return unicodedata.normalize("NFC", name)


def _key(name: str) -> str:
    return composed(name.casefold())


def may_be_within(path: Path, folder: Path) -> bool:
    """Whether it is that folder, or inside it, on a file system which ignores case and Unicode form."""
    return Path(_key(str(path))).is_relative_to(_key(str(folder)))


def spelling_in(listed: Collection[str], name: str) -> str | None:
    """The entry that a file system which ignores case and Unicode form would open for this name."""
    if name in listed:
        return name
    wanted = _key(name)
    return next((entry for entry in listed if _key(entry) == wanted), None)


class _Listing(NamedTuple):
    signatures: tuple[files.Signature | None, ...]
    names: frozenset[str]


class FolderNames:
    """The names of the store's folders, relative to it."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._last = _Listing(signatures=(), names=frozenset())

    def _signatures(self) -> tuple[files.Signature | None, ...]:
        return files.signature(self._home), files.signature(self._home / "archive")

    def read(self) -> list[str]:
        """Every folder that may hold a dossier."""
        signatures = self._signatures()
        try:
            names = [
                name for name in os.listdir(self._home) if name[0] != "." and name not in RESERVED
            ]
        except FileNotFoundError:
            names = []
        names += [f"archive/{name}" for name in files.names_in(self._home / "archive")]
        self._last = _Listing(signatures=signatures, names=frozenset(names))
        return names

    def respelt(self, names: Collection[str]) -> dict[str, str]:
        """Those names that open a folder which the directory spells otherwise, each with that spelling."""
        if not names:
            return {}
        if self._last.signatures != self._signatures():
            self.read()
        known = self._last.names
        unlisted = [name for name in names if name not in known and name not in RESERVED]
        doubtful = [name for name in unlisted if os.path.lexists(self._home / name)]
        if not doubtful:
            return {}
        listed = (
            self.read()
        )  # a folder made within one tick of the clock leaves the signatures as they were
        spellings = {name: spelling_in(listed, name) for name in doubtful}
        return {
            name: spelling for name, spelling in spellings.items() if spelling and spelling != name
        }

    def as_listed(self, name: str) -> str:
        return self.respelt([name]).get(name, name)

    def holds_dossier(self, name: str) -> bool:
        """Whether it is a dossier's folder, even one that has lost its `dossier.md`."""
        signs = ("dossier.md", "audit.log", "audit")
        return any(os.path.lexists(f"{self._home}/{name}/{sign}") for sign in signs)

    def any_dossier(self) -> bool:
        return any(self.holds_dossier(name) for name in self.read())
