"""The store as a whole: where it is, its settings, and finding a dossier in it."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dossier_core.model.dates import local_day
from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName, Ref
from dossier_core.model.text import fold, one_line
from dossier_core.store import cache, files, layout
from dossier_core.store.catalog import Catalog, Snapshot
from dossier_core.store.names import composed

# These bring in YAML, which the session-start hook has no time for; they are imported when first used.
if TYPE_CHECKING:
    from dossier_core.store.config import Config
    from dossier_core.store.folder import Folder

Clock = Callable[[], datetime]
_RUN_FILE_LIFE = 60 * 86_400  # seconds


def default_home() -> Path:
    return Path(os.environ.get("DOSSIER_HOME") or "~/.dossier")


class Store:
    def __init__(
        self, home: Path | None = None, clock: Clock | None = None, cache_folder: Path | None = None
    ) -> None:
        self.home = (home or default_home()).expanduser().resolve()
        self.now: Clock = clock or (lambda: datetime.now(UTC))
        self.catalog = Catalog(self.home, lambda: self.cache)
        self.config_path = self.home / "config.yaml"
        self._cache = cache_folder
        self._config: tuple[files.Signature | None, Config] | None = None

    @cached_property
    def cache(self) -> Path:
        return self._cache or cache.cache_folder(self.home)

    def exists(self) -> bool:
        """Whether the folder is a store, and not absent, empty or someone else's."""
        if (self.home / "context" / "guide.md").exists():
            return True
        return bool(self.config.schema_version) or self.catalog.names.any_dossier()

    def today(self) -> date:
        return local_day(self.now())

    @property
    def config(self) -> Config:
        from dossier_core.store import config

        signature = files.signature(self.config_path)
        if not self._config or self._config[0] != signature:
            self._config = (
                signature,
                config.remembered(self.config_path, signature, self.home / ".run" / "config"),
            )
        return self._config[1]

    def run(self, *parts: str) -> Path:
        """A folder under `.run/`, all of which is disposable."""
        return self.place("/".join([layout.RUN, *parts]))

    def place(self, name: str) -> Path:
        """One of the layout's folders, created if need be."""
        path = self.home
        for part in name.split("/"):
            path = path / part
            path.mkdir(mode=0o700, exist_ok=True)
        return path

    def prune(self) -> None:
        """Remove what long-ended sessions left under `.run/`."""
        from dossier_core.store.config import SCHEMA_VERSION

        if self.config.schema_version < SCHEMA_VERSION:
            return  # it may hold the only copy of an open conflict's base
        for part in ("readers", "bases", "receipts", "capture"):
            for name in files.names_in(folder := self.home / ".run" / part):
                with suppress(OSError):
                    if time.time() - (folder / name).stat().st_mtime > _RUN_FILE_LIFE:
                        (folder / name).unlink()

    def folder(self, name: FolderName) -> Folder:
        from dossier_core.store.folder import Folder

        return Folder(self.home, name)

    def locate(self, ref: Ref, *, by_name: bool = False) -> Folder:
        """The dossier with this slug or id. Only reads may pass `by_name`; a near miss is never taken."""
        plain = (
            ref[:1] not in ("", ".")
            and "/" not in ref
            and ref.isprintable()
            and len(ref.encode()) < 256
        )
        if plain and os.path.lexists(self.home / ref / "dossier.md"):
            return self.folder(self.catalog.names.as_listed(ref))
        if ref.startswith("dos_") and (name := self.catalog.original(ref)):
            return self.folder(name)
        snapshot = self.catalog.snapshot()
        matches = self._matches(composed(ref), snapshot)
        if not matches and by_name:
            wanted = fold(one_line(ref))
            matches = [
                row.folder
                for row in snapshot.rows
                if wanted in (fold(row.fields.name), fold(row.slug), row.id)
            ]
            matches = matches or [
                name for name, _ in snapshot.unreadable if wanted == fold(Path(name).name)
            ]
        if len(matches) > 1:
            message = f'"{ref}" could be any of: {", ".join(matches)}. Use one of these slugs.'
            raise DossierError("ambiguous_target", message, details={"candidates": matches})
        if not matches:
            raise self._not_found(ref)
        return self.folder(matches[0])

    def _matches(self, ref: Ref, snapshot: Snapshot) -> list[str]:
        """The folders that the strongest reading of an exact slug or id leads to."""
        rows = snapshot.rows
        broken = [unreadable.folder for unreadable in snapshot.unreadable]
        return (
            [name for name in broken if ref in (composed(name), composed(Path(name).name))]
            or [row.folder for row in rows if ref in (composed(row.folder), composed(row.slug))]
            or [
                row.folder
                for row in rows
                if ref == row.id and composed(row.slug) == composed(row.stored_slug)
            ]
            or [row.folder for row in rows if ref in (row.id, row.stored_slug)]
            or [name for name in broken if ref == self._logged_id(name)]
        )

    def _logged_id(self, name: str) -> str | None:
        """The id of a dossier that cannot be read, as its audit log has it."""
        try:
            entry = self.folder(name).audit.latest()
        except OSError:
            return None
        return entry.dossier_id if entry and entry.dossier_id else None

    def _not_found(self, ref: Ref) -> DossierError:
        from rapidfuzz import fuzz, process

        snapshot = self.catalog.snapshot()
        names = {row.slug: fold(f"{row.slug} {row.fields.name}") for row in snapshot.rows}
        near = process.extract(
            fold(ref[:200]), names, scorer=fuzz.partial_ratio, limit=3, score_cutoff=70
        )
        suggestions = [slug for _, _, slug in near]
        hint = f" Did you mean {' or '.join(suggestions)}?" if suggestions else ""
        if not self.exists():
            hint = f" There is no store at {self.home}."
        elif not snapshot.rows and not snapshot.unreadable:
            hint = f" The store at {self.home} is empty."
        elif ref.startswith("dos_") and snapshot.unreadable:
            hint += f" It may be one that cannot be read: {snapshot.unreadable[0].message}"
        return DossierError(
            "not_found", f'There is no dossier "{ref}".{hint}', details={"suggestions": suggestions}
        )
