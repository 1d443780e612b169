"""Keeps track of what an agent has been shown, so that its saves are based on that and drop nothing else."""

from contextlib import suppress

from dossier_core.model.errors import DossierError
from dossier_core.model.text import count
from dossier_core.service.context import Context
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.readers import ReaderFile, Seen, base_version, marks, shelve
from dossier_core.store.sessions import SessionFile


def last_seen(ctx: Context, dossier_id: str) -> Seen:
    if not ctx.reader:
        return Seen()
    seen = ReaderFile(ctx.store, ctx.reader, dossier_id).read()
    if not seen.revision and ctx.session_id:
        session = SessionFile(ctx.store.home, ctx.session_id).read()
        return Seen(session.last_seen_revision if session.dossier_id == dossier_id else "")
    return seen


def _remember(ctx: Context, dossier_id: str, seen: Seen) -> None:
    ReaderFile(ctx.store, ctx.reader, dossier_id).write(seen)
    if ctx.session_id:
        file = SessionFile(ctx.store.home, ctx.session_id)
        session = file.read()
        whole = "" if seen.unread else seen.revision
        if session.dossier_id == dossier_id and session.last_seen_revision != whole:
            with suppress(OSError):
                file.update({"last_seen_revision": whole})


def note_read(ctx: Context, folder: Folder, version: Document, shown: str, page: tuple[int, int] = (1, 1)) -> None:
    """Record that the caller was shown this part of a version. `page` is its number and the total, for a whole body."""
    shelve(ctx.store, folder, version)
    if not ctx.reader:
        return
    before = last_seen(ctx, version.id)
    pages = {*(before.pages if before.revision == version.revision else ()), page[0]} if page[1] > 1 else set()
    now = Seen(version.revision)
    if shown != version.body and len(pages) != page[1]:
        earlier = base_version(ctx.store, folder, version, before.revision)
        known = marks(earlier.body) - before.unread if earlier else frozenset()
        now = Seen(version.revision, marks(version.body) - known - marks(shown), tuple(sorted(pages)))
    if now != before:
        _remember(ctx, version.id, now)


def note_unread(ctx: Context, ref: str) -> None:
    """Record that the caller holds none of the body, as after a compaction."""
    version = ctx.store.locate(ref).read()
    _remember(ctx, version.id, Seen(version.revision, marks(version.body)))


def note_saved(ctx: Context, folder: Folder, known: Document, unread: frozenset[int] = frozenset()) -> None:
    """Record the version that the caller has in mind after its own save."""
    shelve(ctx.store, folder, known)
    _remember(ctx, known.id, Seen(known.revision, unread))


def refuse_dropping_unread(seen: Seen, current: str, new: str) -> None:
    if seen.unread and (dropped := (seen.unread & marks(current)) - marks(new)):
        raise DossierError(
            "invalid_input",
            f"You have read only part of this state, and this save would drop {count(len(dropped), 'line')} that "
            "you have not seen. Nothing was saved.",
            details={"reason": "partial_read"},
            next_actions=["Append with `sections`, or first read what you are replacing: that section, or every page."],
        )
