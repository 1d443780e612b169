"""What goes to one's own machines alone: people, meetings, notes, `context/` and `.gitignore`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path, PurePosixPath

from dossier_core.model.errors import DossierError
from dossier_core.model.ids import derived_id
from dossier_core.model.notices import Notice
from dossier_core.service import context_files
from dossier_core.service.context import Context
from dossier_core.store import (
    files,
    git,
    layout,
    meetings,
    notes,
    people,
    personal,
    shares,
    snoozes,
)
from dossier_core.sync import file_merges, mirror
from dossier_core.sync.file_merges import Merged, Sides
from dossier_core.sync.parcel import Outgoing, Parcel

_IGNORE_FILE = ".gitignore"
_EARLY_MEETINGS = "meetings.log"
_CONTEXT = "context"
_BUNDLED = (f"{_CONTEXT}/{context_files.GUIDE}", f"{_CONTEXT}/{context_files.INSTRUCTIONS}")
_NOTES = (f"{layout.INBOX}/", f"{layout.PRIVATE_NOTES}/")
_PAGES = f"{layout.PEOPLE}/"


def _travels(path: str) -> bool:
    if path in (_IGNORE_FILE, _EARLY_MEETINGS):
        return True
    if not path.startswith((f"{layout.PERSONAL}/", f"{_CONTEXT}/")):
        return False
    return mirror.is_visible(path) and layout.kind_of(path) is layout.Kind.PERSONAL


def _candidates(home: Path) -> Iterator[str]:
    yield from (_IGNORE_FILE, _EARLY_MEETINGS)
    yield from mirror.files_under(home, layout.PERSONAL)
    yield from mirror.files_under(home, _CONTEXT)


class _Personal(mirror.Mirror):
    """Of the files that Dossier generates, only what the user wrote travels.

    Two releases generate them differently, and would send them back and forth.
    """

    def __init__(self, ctx: Context) -> None:
        super().__init__(home=ctx.store.home, root=ctx.store.home)
        self._ctx = ctx

    def travels(self, path: str) -> bool:
        return _travels(path)

    def candidates(self) -> Iterator[str]:
        return _candidates(self.home)

    def lock(self, path: str) -> AbstractContextManager[None]:
        store = self._ctx.store
        if path.startswith(_PAGES):
            return people.lock(store)
        if path.startswith(_NOTES):
            return notes.locked(store)
        if path.startswith((f"{layout.MEETINGS}/", _EARLY_MEETINGS)):
            return meetings.lock(store)
        if path.startswith(f"{layout.SNOOZES}/"):
            return snoozes.lock(store)
        if path.startswith(f"{layout.SHARES}/"):
            return shares.lock(store.home)
        return nullcontext()

    def read(self, path: str) -> bytes | None:
        if path == _IGNORE_FILE:
            return git.own_rules(self.home)
        if path in _BUNDLED:
            with suppress(DossierError):  # Dossier writes none that it cannot read
                if context_files.own_text(self._ctx, PurePosixPath(path).name) is None:
                    return None
        return super().read(path)

    def write(self, path: str, content: bytes, *, sync: bool = True) -> None:
        if path == _IGNORE_FILE:
            git.write_own_rules(self.home, content)
        else:
            super().write(path, content, sync=sync)

    def remove(self, path: str) -> None:
        if path != _IGNORE_FILE:
            super().remove(path)
        if path in _BUNDLED:
            context_files.refresh_if_installed(self._ctx)

    def merge(self, path: str, sides: Sides) -> Merged | None:
        if path == _IGNORE_FILE:
            return file_merges.rules(sides)
        if path.startswith(_PAGES):
            return file_merges.page(sides)
        if path.startswith(_NOTES):
            return file_merges.note(sides)
        return super().merge(path, sides)

    def clash_notice(self, path: str) -> Notice:
        for page in people.read_all(self._ctx.store).pages:
            if page.path == self.root / path:
                message = (
                    f"The same thing about {page.name} was changed on two machines. "
                    "Their page now has both versions."
                )
                return Notice("value_kept", message)
        return super().clash_notice(path)


def take_personal(ctx: Context, theirs: Parcel, base: Parcel) -> list[Notice]:
    """`base` is the remote's at the last round, and may be empty."""
    here = _Personal(ctx)
    try:
        return here.take(theirs, base)
    finally:
        if here.changed:
            personal.written(ctx.store)


def our_personal(ctx: Context, theirs: Parcel) -> Outgoing:
    """Without the files that are `held_back`."""
    writes = _Personal(ctx).outgoing(theirs)
    if _IGNORE_FILE not in theirs and not writes.get(_IGNORE_FILE):
        writes.pop(_IGNORE_FILE, None)
    return writes


def held_back(ctx: Context) -> list[Notice]:
    """A warning for each file that is too large to send."""
    return mirror.too_large_among(ctx.store.home, _Personal(ctx).paths())


def signature(home: Path) -> str:
    """Changes whenever anything personal does. No file is read."""
    paths = sorted(filter(_travels, _candidates(home)))
    return derived_id("personal", repr([(path, files.signature(home / path)) for path in paths]))
