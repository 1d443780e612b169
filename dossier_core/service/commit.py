"""The one path by which a dossier changes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Updates, describe
from dossier_core.model.ids import new_id
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref, Slug
from dossier_core.model.result import Result
from dossier_core.model.tags import TagChange
from dossier_core.model.text import clip
from dossier_core.service.context import Context
from dossier_core.service.screening import Screen
from dossier_core.store import files, unmerged
from dossier_core.store.archive import Pending
from dossier_core.store.audit import Entry
from dossier_core.store.conflicts import EDIT, Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder, Overtaken
from dossier_core.store.history import BY_HAND, edited_sections, unrecorded
from dossier_core.store.yamltext import YamlText

_ATTEMPTS = 5
_LONGEST_MESSAGE = 4000  # characters, in the audit log


class Edit(NamedTuple):
    """What to make of the current version."""

    updates: Updates = {}
    body: str | None = None
    event: str = ""  # for the audit log; by default it follows from what changed
    message: str = ""
    warnings: Sequence[str] = ()
    touch: bool = True
    before_commit: Callable[[Document], None] | None = None  # told the new version
    merges: Sequence[str] = ()  # the revisions that it descends from, besides the current one
    merged_into: str = ""  # the id of the topic that this one goes on in
    private: bool | None = None  # None leaves the mark as it is
    settles: str = ""  # the id of a conflict
    header: YamlText | None = None  # the current frontmatter, with keys changed that are no fields


class Saved(NamedTuple):
    id: str
    slug: Slug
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
    """Screen and write the artifacts before the lock is taken, since a large one takes a while."""
    with ExitStack() as stack:
        pending: list[Pending] = []
        for given in artifacts:
            screen = Screen(ctx)
            new = screen.artifact(given)
            stage = folder.archive.stage(new, dossier_id, ctx.store.now(), screen.passes_original)
            staged = stack.enter_context(stage)
            warnings = [*new.warnings, *screen.warnings(f"source {staged.id}")]
            staged = folder.archive.unless_repeat(staged._replace(warnings=warnings), pending)
            if new.ref:  # its id is about to be written into a text, and so is final
                staged = staged._replace(is_cited=True)
            pending.append(staged)
        yield pending


def warnings_of(artifacts: Sequence[Pending]) -> list[Notice]:
    return [warning for pending in artifacts for warning in pending.warnings]


@contextmanager
def writing(ctx: Context, folder: Folder) -> Iterator[None]:
    """Hold a dossier's lock, and afterwards tell every process to look at it again."""
    _require_known_format(ctx)
    try:
        with folder.lock():
            _take_out_git_markers(ctx, folder)
            yield
    finally:
        ctx.store.catalog.written(folder.name)


def _require_known_format(ctx: Context) -> None:
    """Reading the config refuses a store that a newer Dossier has upgraded since it was opened."""
    _ = ctx.store.config


def _take_out_git_markers(ctx: Context, folder: Folder) -> None:
    marked = unmerged.pending(folder)
    if not marked:
        return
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
    """Apply what `decide` makes of the version that is current under the lock.

    If `decide` raises, nothing is written. It is asked again if an editor gets in first.
    """
    with writing(ctx, folder):
        committed = _write_until_not_overtaken(ctx, folder, decide, artifacts)
    if committed.after is not committed.before:
        # On a failure the versions stay loose, and the next save tries again.
        with suppress(OSError, DossierError):
            folder.pack_some_history()
    return committed


def _write_until_not_overtaken(
    ctx: Context, folder: Folder, decide: Callable[[Document], Edit], artifacts: Sequence[Pending]
) -> Committed:
    for _ in range(_ATTEMPTS):
        current = folder.read()
        with suppress(Overtaken):
            return _write(ctx, folder, current, decide(current), artifacts)
    message = f"{folder.file} keeps changing under another program. Nothing was saved."
    raise DossierError("store_busy", message)


def _write(
    ctx: Context, folder: Folder, current: Document, edit: Edit, artifacts: Sequence[Pending]
) -> Committed:
    new = _edited(ctx, current, edit)
    artifacts = [_unless_stored_meanwhile(folder, pending) for pending in artifacts]
    if artifacts and new is current and all(pending.is_repeat for pending in artifacts):
        edit = edit._replace(event="")  # nothing happened
    warnings = [*edit.warnings, *warnings_of(artifacts), *_stored_value_warnings(folder, current)]
    if new is not current or artifacts or edit.event:
        observe(ctx, folder, current)
    placed = _put_in_place(folder, current, new, edit, artifacts)
    try:
        if new is not current or placed.artifacts or edit.event:
            _record_edit(ctx, folder, current, new, edit, placed.artifacts)
        if placed.late_hand_edit is not None:
            warnings.append(_rescue(ctx, folder, current, placed.late_hand_edit))
    except OSError as error:
        warnings.append(not_recorded(error))
    saved = Saved(
        id=new.id,
        slug=folder.slug,
        revision=new.revision,
        previous_revision=current.revision,
        artifact_ids=[pending.id for pending in artifacts],
    )
    return Committed(before=current, after=new, result=Result(saved, warnings))


def _unless_stored_meanwhile(folder: Folder, pending: Pending) -> Pending:
    if pending.is_cited:
        return pending
    return folder.archive.unless_repeat(pending)


def adopt(ctx: Context, folder: Folder, current: Document, new: Document) -> list[Notice]:
    """Make a version that is already on record the current one, byte for byte.

    The caller is `writing`. Raises `Overtaken` if an editor gets in first.
    """
    late_hand_edit = folder.replace(current, new, before_commit=lambda: None)
    if late_hand_edit is None:
        return []
    return [_rescue(ctx, folder, current, late_hand_edit)]


def _edited(ctx: Context, current: Document, edit: Edit) -> Document:
    """The new version, or `current` itself if there is nothing to write."""
    if edit.body is not None:
        limits.BODY.check(len(edit.body.encode()))
    changes_fields = current.repairs or current.fields.updated(edit.updates) != current.fields
    changes_body = edit.body not in (None, current.body)
    changes_mark = edit.private not in (None, current.private)
    if edit.header and edit.header.text != current.header.text:
        current = current.with_header(edit.header)
    elif not (changes_fields or changes_body or changes_mark or edit.merged_into):
        return current
    touched_at = ctx.store.now() if edit.touch else None
    return current.revised(
        edit.updates, edit.body, touched_at, merged_into=edit.merged_into, private=edit.private
    )


def _stored_value_warnings(folder: Folder, current: Document) -> list[Notice]:
    messages = [f"{folder.slug}: {note}." for note in current.notes]
    if current.repairs:
        messages[-1] += " The values that were read are now written down."
    return [Notice("stored_value", message) for message in messages]


class _Placed(NamedTuple):
    artifacts: Sequence[Pending]  # those that the archive did not hold already
    late_hand_edit: bytes | None  # what an editor wrote at the instant of the replacement


def _put_in_place(
    folder: Folder, current: Document, new: Document, edit: Edit, artifacts: Sequence[Pending]
) -> _Placed:
    """Move the artifacts in, then replace `dossier.md`. A failure takes them out again."""
    added: list[Pending] = []

    def admit_artifacts() -> None:
        if edit.before_commit:
            edit.before_commit(new)
        for pending in artifacts:
            is_last_write = new is current and pending is artifacts[-1]
            if folder.archive.admit(pending, commits=is_last_write):
                added.append(pending)

    late_hand_edit = None
    try:
        if new is current:
            admit_artifacts()
        else:
            late_hand_edit = folder.replace(current, new, admit_artifacts)
    except Overtaken:
        for pending in added:
            folder.archive.withdraw(pending)  # for the next attempt
        raise
    except OSError:
        for pending in added:
            folder.archive.withdraw(pending)
        raise
    return _Placed(artifacts=added, late_hand_edit=late_hand_edit)


def _record_edit(
    ctx: Context,
    folder: Folder,
    before: Document,
    after: Document,
    edit: Edit,
    added: Sequence[Pending],
) -> None:
    # A hook has nobody to warn, so the log keeps the count too.
    masks = [warning for warning in warnings_of(added) if warning.code == "secret_masked"]
    remarks = [edit.message, *describe(before.fields, after.fields)]
    remarks += [*_describe_marks(before, after), *masks]
    record(
        ctx,
        folder,
        after,
        event=edit.event or _event(before, after),
        message="; ".join(remark for remark in remarks if remark),
        before=before.revision,
        artifacts=[pending.id for pending in added],
        merges=edit.merges,
        edited=edited_sections(before, after),
        settles=edit.settles,
    )
    folder.keep(after, sync=False)  # so that a later hand edit can be compared with it


def _describe_marks(before: Document, after: Document) -> list[str]:
    remarks = []
    if before.tags != after.tags:
        remarks.append(f'tags "{", ".join(before.tags)}"→"{", ".join(after.tags)}"')
    if before.aliases != after.aliases:
        remarks.append(f'aliases "{", ".join(before.aliases)}"→"{", ".join(after.aliases)}"')
    is_same_priority = before.fields.priority == after.fields.priority
    if is_same_priority and after.marks_priority_chosen and not before.marks_priority_chosen:
        remarks.append(f"priority {after.fields.priority_label} chosen")
    return remarks


def _event(before: Document, after: Document) -> str:
    if before.fields.status == after.fields.status:
        return "save"
    if after.fields.status == "archived":
        return "archived"
    return "status_changed"


def not_recorded(error: OSError) -> Notice:
    message = f"Saved, but the audit log or history could not be written: {error.strerror}."
    return Notice("not_recorded", message)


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
    settles: str = "",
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
        message=clip(message, _LONGEST_MESSAGE),
        artifacts_added=tuple(artifacts),
        author=ctx.author,
        parents=(before, *merges) if merges else (),
        edited=edited,
        settles=settles,
    )
    folder.audit.append(entry)


def observe(ctx: Context, folder: Folder, current: Document) -> None:
    """Put a version that Dossier did not write on the record. The caller holds the lock."""
    entry = unrecorded(folder, current, ctx.store.now())
    if not entry:
        return
    folder.keep(current)
    author = ctx.author if entry.actor == BY_HAND else ""
    folder.audit.append(entry._replace(author=author))


def heal(ctx: Context, ref: Ref) -> Result[Saved]:
    """Write down the values that are being read in place of missing or invalid ones."""
    no_change = Edit(message="healed", touch=False)  # any commit writes them down
    return commit(ctx, ctx.store.locate(ref), lambda _: no_change).result


def open_conflict(ctx: Context, folder: Folder, current: Document, proposal: Conflict) -> Conflict:
    """Keep a proposal for a person to settle, once however often it is made.

    The caller holds the lock.
    """
    already_open, _unreadable = folder.conflicts.all()
    for known in already_open:
        if known.proposes_the_same(proposal):
            return known
    conflict = proposal._replace(id=new_id("conf"), refused_at=current.revision, author=ctx.author)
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


def _rescue(ctx: Context, folder: Folder, base: Document, content: bytes) -> Notice:
    """Keep what an editor wrote into `dossier.md` at the instant that it was replaced."""
    landed = "A hand edit landed during this save"
    try:
        edited = Document(content, folder.file, folder.slug)
    except DossierError:
        path = folder.path / f"dossier (conflicted copy {new_id('edit')}).md"
        files.write(path, content)
        return Notice("hand_edit_kept", f"{landed} and is kept as {path}.")
    folder.keep(edited)
    proposal = Conflict(
        id="",
        dossier_id=base.id,
        kind=EDIT,
        ts=ctx.store.now(),
        base_revision=base.revision,
        body=edited.body,
        fields=base.fields.changes_to(edited.fields),
        actor=BY_HAND,
        base_text=base.content.decode(),
    ).with_tags(TagChange.between(base.tags, edited.tags))
    conflict = open_conflict(ctx, folder, folder.read(), proposal)
    return Notice("hand_edit_kept", f"{landed} and is kept as conflict {conflict.id}.")
