"""Keeps track of what a reader has been shown, so that its saves are based on that alone.

A reply can name a revision whose text the reader was never shown whole: after a save that was
merged, or a read of one section. Such a revision stands for the reader's *view*, a version made of
just what it has read and written, and that view is the base when the reader names the revision.
"""

from contextlib import suppress

from dossier_core.model.errors import DossierError
from dossier_core.model.references import Ref
from dossier_core.model.text import count
from dossier_core.service.context import Context
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.readers import ReaderFile, Seen, base_version, marks, shelve, unshelve
from dossier_core.store.sessions import SessionFile

_COMMAND_LINE = "cli"
_VIEWS_KEPT = 8  # as files; an older one reads as an unknown base
_VIEWS_NAMED = 500


def _reader(ctx: Context) -> str:
    """Commands outside any session count as one reader. The app shows everything, so is none."""
    if ctx.reader:
        return ctx.reader
    if ctx.actor == _COMMAND_LINE:
        return _COMMAND_LINE
    return ""


def is_tracked(ctx: Context) -> bool:
    return bool(_reader(ctx))


def last_seen(ctx: Context, dossier_id: str) -> Seen:
    if not is_tracked(ctx):
        return Seen()
    seen = ReaderFile(ctx.store, _reader(ctx), dossier_id).read()
    if not seen.revision and ctx.session_id and not ctx.agent_id:
        session = SessionFile(ctx.store.home, ctx.session_id).read()
        if session.dossier_id == dossier_id:
            return seen._replace(revision=session.last_seen_revision)
    return seen


def _remember(ctx: Context, dossier_id: str, seen: Seen) -> None:
    if not is_tracked(ctx):
        return
    ReaderFile(ctx.store, _reader(ctx), dossier_id).write(seen)
    if not ctx.session_id or ctx.agent_id:  # what a subagent read, its parent has not
        return
    file = SessionFile(ctx.store.home, ctx.session_id)
    session = file.read()
    seen_whole = "" if seen.unread else seen.revision
    if session.dossier_id == dossier_id and session.last_seen_revision != seen_whole:
        with suppress(OSError):
            file.update({"last_seen_revision": seen_whole})


def _with_view(ctx: Context, seen: Seen, *, told: str, view: str) -> Seen:
    """Let the revision that the reader was `told` stand for its `view`. The newest comes last."""
    views = dict(seen.views)
    views.pop(told, None)
    if told != view:
        views[told] = view
    newest_first = list(dict.fromkeys(reversed(views.values())))
    if len(newest_first) > _VIEWS_KEPT:
        pushed_out = newest_first[_VIEWS_KEPT]
        if pushed_out != seen.revision:
            unshelve(ctx.store, pushed_out)
    latest = list(views.items())[-_VIEWS_NAMED:]
    return seen._replace(views=dict(latest))


def view_of(ctx: Context, folder: Folder, current: Document, seen: Seen) -> Document | None:
    """The version that the reader has in mind. One that read nothing knows only the headings."""
    revision = seen.revision
    if not revision and seen.views:
        revision = list(seen.views.values())[-1]
    if revision:
        return base_version(ctx.store, folder, current, revision)
    if not ctx.reader:
        return None
    from dossier_core.model.differences import headings_only

    return current.revised({}, headings_only(current.body), now=None)


def note_read(
    ctx: Context, folder: Folder, version: Document, shown: str, page: tuple[int, int] = (1, 1)
) -> None:
    """Record that the caller was shown this part of a version.

    For a whole body, `page` is the page's number and the total.
    """
    shelve(ctx.store, folder, version)
    if not is_tracked(ctx):
        return
    before = last_seen(ctx, version.id)
    number, total = page
    pages_read = set()
    if total > 1:
        pages_read.add(number)
        if before.paged_revision == version.revision:
            pages_read.update(before.pages)
    if shown == version.body or len(pages_read) == total:
        after = Seen(revision=version.revision)
    else:
        after = _after_partial_read(ctx, folder, version, shown, before)
        after = after._replace(pages=tuple(sorted(pages_read)), paged_revision=version.revision)
    if after != before:
        _remember(ctx, version.id, after)


def _after_partial_read(
    ctx: Context, folder: Folder, version: Document, shown: str, before: Seen
) -> Seen:
    earlier = base_version(ctx.store, folder, version, before.revision)
    if not earlier:
        if not ctx.reader:
            return before
        return Seen(revision=version.revision, unread=marks(version.body) - marks(shown))
    from dossier_core.model.differences import with_shown_sections

    body = with_shown_sections(earlier.body, version.body, shown)
    view = version
    if body != version.body:
        view = version.revised({}, body, now=None)
    shelve(ctx.store, folder, view)
    after = before._replace(revision=view.revision, unread=before.unread - marks(shown))
    return _with_view(ctx, after, told=version.revision, view=view.revision)


def note_unread(ctx: Context, ref: Ref) -> None:
    """Record that the caller holds none of the body, as after a compaction."""
    version = ctx.store.locate(ref).read()
    _remember(ctx, version.id, Seen(revision=version.revision, unread=marks(version.body)))


def note_saved(
    ctx: Context,
    folder: Folder,
    known: Document,
    unread: frozenset[int] = frozenset(),
    *,
    told: str = "",
    has_read: bool = True,
) -> None:
    """Record the version that the caller has in mind after its save, whose reply named `told`."""
    shelve(ctx.store, folder, known)
    views = last_seen(ctx, known.id).views
    seen = Seen(revision=known.revision if has_read else "", unread=unread, views=views)
    seen = _with_view(ctx, seen, told=told or known.revision, view=known.revision)
    _remember(ctx, known.id, seen)


def note_told(ctx: Context, folder: Folder, version: Document) -> None:
    """Record that a reply names this version's revision and shows none of its text."""
    if not ctx.reader:
        return
    with suppress(OSError, DossierError):  # bookkeeping: the reply stands without it
        seen = last_seen(ctx, version.id)
        view = view_of(ctx, folder, version, seen)
        if not view:
            return
        shelve(ctx.store, folder, view)
        seen = _with_view(ctx, seen, told=version.revision, view=view.revision)
        _remember(ctx, version.id, seen)


def refuse_dropping_unread(seen: Seen, current: str, new: str) -> None:
    if not seen.unread:
        return
    dropped = (seen.unread & marks(current)) - marks(new)
    if dropped:
        raise DossierError(
            "invalid_input",
            "You have read only part of this state, and this save would drop "
            f"{count(len(dropped), 'line')} that you have not seen. Nothing was saved.",
            details={"reason": "partial_read"},
            next_actions=[
                "Append with `sections`, or first read what you are replacing: "
                "that section, or every page."
            ],
        )
