"""Names as a directory spells them.

macOS opens `pricing` for `Pricing`, and takes é in either of its two forms.
"""

import os
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple, cast

from dossier_core.model.references import FolderName
from dossier_core.store import files
from dossier_core.store.home import RESERVED as RESERVED
from dossier_core.store.home import candidates

_SIGNS_OF_A_DOSSIER = ("dossier.md", "audit.log", "audit")


def composed(name: str) -> str:
    """Equal for names that look the same."""
    return unicodedata.normalize("NFC", name)


def _key(name: str) -> str:
    return composed(name.casefold())


def may_be_within(path: Path, folder: Path) -> bool:
    """Whether it is that folder or inside it, on a disk that ignores case and Unicode form."""
    return Path(_key(str(path))).is_relative_to(_key(str(folder)))


def spelling_in(listed: Collection[str], name: str) -> str | None:
    """The entry that a disk which ignores case and Unicode form would open for this name."""
    if name in listed:
        return name
    wanted = _key(name)
    for entry in listed:
        if _key(entry) == wanted:
            return entry
    return None


class _Listing(NamedTuple):
    signatures: tuple[files.Signature | None, ...]
    names: frozenset[FolderName]


class FolderNames:
    """The names of the store's folders, relative to it."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._last = _Listing(signatures=(), names=frozenset())

    def _signatures(self) -> tuple[files.Signature | None, ...]:
        return files.signature(self._home), files.signature(self._home / "archive")

    def read(self) -> list[FolderName]:
        """Every folder that may hold a dossier."""
        signatures = self._signatures()
        names = cast("list[FolderName]", candidates(str(self._home)))
        self._last = _Listing(signatures=signatures, names=frozenset(names))
        return names

    def respelt(self, names: Collection[str]) -> dict[str, FolderName]:
        """Those names that open a folder which the directory spells otherwise, with how it does."""
        if not names:
            return {}
        if self._last.signatures != self._signatures():
            self.read()
        known = self._last.names
        unlisted = [name for name in names if name not in known and name not in RESERVED]
        doubtful = [name for name in unlisted if os.path.lexists(self._home / name)]
        if not doubtful:
            return {}
        # A folder made within one tick of the clock leaves the signatures as they were.
        listed = self.read()
        spellings = {}
        for name in doubtful:
            spelling = spelling_in(listed, name)
            if spelling and spelling != name:
                spellings[name] = FolderName(spelling)
        return spellings

    def as_listed(self, name: str) -> FolderName:
        if name.isascii() and not os.path.lexists(self._home / name.swapcase()):
            return FolderName(name)  # the disk tells cases apart, which spares listing the store
        return self.respelt([name]).get(name, FolderName(name))

    def holds_dossier(self, name: FolderName) -> bool:
        """Whether it is a dossier's folder, even one that has lost its `dossier.md`."""
        return any(os.path.lexists(f"{self._home}/{name}/{sign}") for sign in _SIGNS_OF_A_DOSSIER)

    def any_dossier(self) -> bool:
        return any(self.holds_dossier(name) for name in self.read())
