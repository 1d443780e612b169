"""The one path by which a dossier changes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Updates, describe
from dossier_core.model.ids import new_id
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.text import clip
from dossier_core.service.context import Context
from dossier_core.store import files, unmerged
from dossier_core.store.archive import Pending
from dossier_core.store.audit import Entry
from dossier_core.store.conflicts import EDIT, Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder, Overtaken
from dossier_core.store.history import BY_HAND, edited_sections, unrecorded

_ATTEMPTS = 5


class Edit(NamedTuple):
    """What to make of the current version."""

    updates: Updates = {}
    body: str | None = None
    event: str = ""  # for the audit log; by default it follows from what changed
    message: str = ""
    warnings: Sequence[str] = ()
    touch: bool = True
    before_commit: Callable[[Document], None] | None = None  # told the new version
    merges: Sequence[
        str
    ] = ()  # revisions besides the current one that the new version descends from
    merged_into: str = ""  # the id of the topic that this one goes on in


class Saved(NamedTuple):
    id: str
    slug: str
    revision: str
    previous_revision: str
    artifact_ids: Sequence[str] = ()


class Committed(NamedTuple):
    before: Document
    after: Document
    result: Result[Saved]


@contextmanager
def staging(
    ctx: Context, folder: Folder, dossier_id: str, artifacts: Sequence[NewArtifact]
) -> Iterator[list[Pending]]:
    """Check and write the artifacts before the lock is taken, since a large one takes a while."""
    with ExitStack() as stack:
        yield [
            stack.enter_context(folder.archive.stage(new, dossier_id, ctx.store.now()))
            for new in artifacts
        ]


@contextmanager
def writing(ctx: Context, folder: Folder) -> Iterator[None]:
    """Hold a dossier's lock, and afterwards tell every process to look at it again."""
    _ = ctx.store.config  # refuses a store that a newer Dossier has upgraded since it was opened
    try:
        with folder.lock():
            _take_out_git_markers(ctx, folder)
            yield
    finally:
        ctx.store.catalog.written(folder.name)


def _take_out_git_markers(ctx: Context, folder: Folder) -> None:
    if marked := unmerged.pending(folder):
        unmerged.write_down(folder, marked)
        observe(ctx, folder, marked.current)
        for conflict in marked.conflicts:
            message = f"Conflict {conflict.id} opened from git's markers"
            record(ctx, folder, marked.current, "conflict_created", message)


def commit(
    ctx: Context,
    folder: Folder,
    decide: Callable[[Document], Edit],
    artifacts: Sequence[Pending] = (),
) -> Committed:
    """Apply what `decide` makes of the version that is current under the lock. It may raise, and nothing is written."""
    with writing(ctx, folder):
        committed = _attempt(ctx, folder, decide, artifacts)
    if committed.after is not committed.before:
        with suppress(
            OSError, DossierError
        ):  # the versions stay loose, and the next save tries again
            folder.pack_some_history()
    return committed


def _attempt(
    ctx: Context, folder: Folder, decide: Callable[[Document], Edit], artifacts: Sequence[Pending]
) -> Committed:
    for _ in range(_ATTEMPTS):
        current = folder.read()
        with suppress(Overtaken):
            return _write(ctx, folder, current, decide(current), artifacts)
    raise DossierError(
        "store_busy", f"{folder.file} keeps changing under another program. Nothing was saved."
    )


def _write(
    ctx: Context, folder: Folder, current: Document, edit: Edit, artifacts: Sequence[Pending]
) -> Committed:
    if edit.body is not None:
        limits.BODY.check(len(edit.body.encode()))
    changed = current.repairs or current.fields.updated(edit.updates) != current.fields
    new = current
    if changed or edit.merged_into or edit.body not in (None, current.body):
        now = ctx.store.now() if edit.touch else None
        new = current.revised(edit.updates, edit.body, now, merged_into=edit.merged_into)
    warnings = [*edit.warnings, *(f"{folder.slug}: {note}." for note in current.notes)]
    if current.repairs:
        warnings[-1] += " The values that were read are now written down."
    added: list[Pending] = []
    late = None

    def admit() -> None:
        if edit.before_commit:
            edit.before_commit(new)
        for pending in artifacts:
            if folder.archive.admit(pending, commits=new is current and pending is artifacts[-1]):
                added.append(pending)

    try:
        if new is not current or artifacts or edit.event:
            observe(ctx, folder, current)
        if new is current:
            admit()
        else:
            late = folder.replace(current, new, admit)
    except Overtaken:
        for pending in added:
            pending.target.rename(pending.temp)
        raise
    except OSError:
        for pending in added:
            pending.target.unlink()
        raise
    try:
        if new is not current or added or edit.event:
            message = "; ".join(filter(None, [edit.message, *describe(current.fields, new.fields)]))
            event = edit.event or _event(current, new)
            record(
                ctx,
                folder,
                new,
                event,
                message,
                before=current.revision,
                artifacts=[pending.id for pending in added],
                merges=edit.merges,
                edited=edited_sections(current, new),
            )
            folder.keep(new, sync=False)  # so that a later hand edit can be compared with it
        if late is not None:
            warnings.append(_rescue(ctx, folder, current, late))
    except OSError as error:
        warnings.append(
            f"Saved, but the audit log or history could not be written: {error.strerror}."
        )
    saved = Saved(
        new.id, folder.slug, new.revision, current.revision, [pending.id for pending in artifacts]
    )
    return Committed(current, new, Result(saved, warnings))


def _event(before: Document, after: Document) -> str:
    if before.fields.status == after.fields.status:
        return "save"
    return "archived" if after.fields.status == "archived" else "status_changed"


def record(
    ctx: Context,
    folder: Folder,
    version: Document,
    event: str,
    message: str = "",
    *,
    before: str | None = None,
    artifacts: Sequence[str] = (),
    merges: Sequence[str] = (),
    edited: tuple[str, ...] | None = None,
) -> None:
    """Add to the audit log. The caller holds the lock and has called `observe`."""
    if before is None:
        before = version.revision
    entry = Entry(
        ts=ctx.store.now(),
        event=event,
        dossier_id=version.id,
        actor=ctx.actor,
        session_id=ctx.session_id,
        before_revision=before,
        after_revision=version.revision,
        message=clip(message, 4000),
        artifacts_added=tuple(artifacts),
        author=ctx.author,
        parents=(before, *merges) if merges else (),
        edited=edited,
    )
    folder.audit.append(entry)


def observe(ctx: Context, folder: Folder, current: Document) -> None:
    """Put a version that Dossier did not write on the record. The caller holds the lock."""
    if entry := unrecorded(folder, current, ctx.store.now()):
        folder.keep(current)
        author = ctx.author if entry.actor == BY_HAND else ""
        folder.audit.append(entry._replace(author=author))


def heal(ctx: Context, ref: Ref) -> Result[Saved]:
    """Write down the values that are being read in place of missing or invalid ones."""
    return commit(ctx, ctx.store.locate(ref), lambda _: Edit(message="healed", touch=False)).result


def open_conflict(ctx: Context, folder: Folder, current: Document, proposal: Conflict) -> Conflict:
    """Keep a proposal for a person to settle, once however often it is made. The caller holds the lock."""
    for known in folder.conflicts.all()[0]:
        if known.proposes_the_same(proposal):
            return known
    conflict = proposal._replace(id=new_id("conf"), refused_at=current.revision)
    observe(ctx, folder, current)
    folder.conflicts.add(conflict)
    event = "conflict_created" if conflict.kind == EDIT else "merge_conflict"
    with suppress(OSError):  # the proposal is safe, and the caller has to hear of it
        record(
            ctx,
            folder,
            current,
            event,
            f"Conflict {conflict.id} opened",
            artifacts=conflict.artifact_ids,
        )
    return conflict


def _rescue(ctx: Context, folder: Folder, base: Document, content: bytes) -> str:
    """Keep what an editor wrote into `dossier.md` at the instant that it was replaced."""
    try:
        edited = Document(content, folder.file, folder.slug)
    except DossierError:
        files.write(path := folder.path / f"dossier (conflicted copy {new_id('edit')}).md", content)
        return f"A hand edit landed during this save and is kept as {path}."
    folder.keep(edited)
    fields = base.fields.changes_to(edited.fields)
    proposal = Conflict(
        "", base.id, EDIT, ctx.store.now(), base.revision, edited.body, fields, actor=BY_HAND
    )
    proposal = proposal._replace(base_text=base.content.decode())
    conflict = open_conflict(ctx, folder, folder.read(), proposal)
    return f"A hand edit landed during this save and is kept as conflict {conflict.id}."
