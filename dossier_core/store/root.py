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
from dossier_core.model.listing import Row
from dossier_core.model.references import FolderName, Ref, Slug, slug_of
from dossier_core.model.text import fold, one_line
from dossier_core.store import cache, files, layout
from dossier_core.store import home as homes
from dossier_core.store.catalog import Catalog, Snapshot
from dossier_core.store.names import composed

# Imported when first used: they bring in YAML, which the session-start hook has no time for.
if TYPE_CHECKING:
    from dossier_core.store.config import Config
    from dossier_core.store.folder import Folder

Clock = Callable[[], datetime]
_RUN_FILE_LIFE = 60 * 86_400  # seconds
_LEFT_BY_SESSIONS = ("readers", "bases", "receipts", "capture")  # folders under `.run/`
_LONGEST_FILE_NAME = 255  # bytes
_ID_PREFIX = "dos_"


def default_home() -> Path:
    return Path(homes.default())


def _system_clock() -> datetime:
    return datetime.now(UTC)


class Store:
    def __init__(
        self, home: Path | None = None, clock: Clock | None = None, cache_folder: Path | None = None
    ) -> None:
        home = home or default_home()
        self.home = home.expanduser().resolve()
        self.now: Clock = clock or _system_clock
        self.catalog = Catalog(self.home, lambda: self.cache)
        self.config_path = self.home / "config.yaml"
        self._cache = cache_folder
        self._last_config: tuple[files.Signature | None, Config] | None = None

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
        if self._last_config:
            last_signature, settings = self._last_config
            if signature == last_signature:
                return settings
        memo = self.home / layout.RUN / "config"
        settings = config.remembered(self.config_path, signature, memo)
        self._last_config = (signature, settings)
        return settings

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
        for part in _LEFT_BY_SESSIONS:
            folder = self.home / layout.RUN / part
            for name in files.names_in(folder):
                path = folder / name
                with suppress(OSError):
                    age = time.time() - path.stat().st_mtime
                    if age > _RUN_FILE_LIFE:
                        path.unlink()

    def folder(self, name: FolderName) -> Folder:
        from dossier_core.store.folder import Folder

        return Folder(self.home, name)

    def locate(self, ref: Ref, *, by_name: bool = False) -> Folder:
        """The dossier with this slug or id.

        Only reads may pass `by_name`. A near miss is never taken.
        """
        if _may_be_slug(ref) and os.path.lexists(self.home / ref / "dossier.md"):
            return self.folder(self.catalog.names.as_listed(ref))
        if ref.startswith(_ID_PREFIX):
            original = self.catalog.original(ref)
            if original:
                return self.folder(original)
        snapshot = self.catalog.snapshot()
        matches = self._exact_matches(composed(ref), snapshot)
        if not matches and by_name:
            matches = _matches_by_name(ref, snapshot)
        if len(matches) > 1:
            listed = ", ".join(matches)
            message = f'"{ref}" could be any of: {listed}. Use one of these slugs.'
            raise DossierError("ambiguous_target", message, details={"candidates": matches})
        if not matches:
            raise self._not_found(ref)
        return self.folder(matches[0])

    def _exact_matches(self, ref: Ref, snapshot: Snapshot) -> list[FolderName]:
        """The folders that the strongest reading of an exact slug or id leads to."""
        rows = snapshot.rows
        broken = [unreadable.folder for unreadable in snapshot.unreadable]
        return (
            [folder for folder in broken if _is_called(folder, ref)]
            or [row.folder for row in rows if _is_called(row.folder, ref)]
            or [row.folder for row in rows if ref == row.id and _is_original(row)]
            or [row.folder for row in rows if ref in (row.id, row.stored_slug)]
            or [folder for folder in broken if ref == self._logged_id(folder)]
        )

    def _logged_id(self, name: FolderName) -> str | None:
        """The id of a dossier that cannot be read, as its audit log has it."""
        try:
            entry = self.folder(name).audit.latest()
        except OSError:
            return None
        if entry and entry.dossier_id:
            return entry.dossier_id
        return None

    def _not_found(self, ref: Ref) -> DossierError:
        snapshot = self.catalog.snapshot()
        suggestions = _near_misses(ref, snapshot)
        sentences = [f'There is no dossier "{ref}".']
        if not self.exists():
            sentences.append(f"There is no store at {self.home}.")
        elif not snapshot.rows and not snapshot.unreadable:
            sentences.append(f"The store at {self.home} is empty.")
        else:
            if suggestions:
                choices = " or ".join(suggestions)
                sentences.append(f"Did you mean {choices}?")
            if ref.startswith(_ID_PREFIX) and snapshot.unreadable:
                cause = snapshot.unreadable[0].message
                sentences.append(f"It may be one that cannot be read: {cause}")
        return DossierError("not_found", " ".join(sentences), details={"suggestions": suggestions})


def _may_be_slug(ref: Ref) -> bool:
    """Whether it is safe to try as the name of a folder in the store."""
    if not ref or ref.startswith(".") or "/" in ref:
        return False
    return ref.isprintable() and len(ref.encode()) <= _LONGEST_FILE_NAME


def _is_called(folder: FolderName, ref: Ref) -> bool:
    return ref in (composed(folder), composed(slug_of(folder)))


def _is_original(row: Row) -> bool:
    """A copied folder still has the slug of the first in its frontmatter."""
    return composed(row.slug) == composed(row.stored_slug)


def _matches_by_name(ref: Ref, snapshot: Snapshot) -> list[FolderName]:
    wanted = fold(one_line(ref))
    matches = []
    for row in snapshot.rows:
        if wanted in (fold(row.fields.name), fold(row.slug), row.id):
            matches.append(row.folder)
    if matches:
        return matches
    broken = [unreadable.folder for unreadable in snapshot.unreadable]
    return [folder for folder in broken if wanted == fold(slug_of(folder))]


def _near_misses(ref: Ref, snapshot: Snapshot) -> list[Slug]:
    from rapidfuzz import fuzz, process

    wanted = fold(ref[:200])
    words_by_slug = {row.slug: fold(f"{row.slug} {row.fields.name}") for row in snapshot.rows}
    nearest = process.extract(
        wanted, words_by_slug, scorer=fuzz.partial_ratio, limit=3, score_cutoff=70
    )
    return [slug for _words, _score, slug in nearest]
