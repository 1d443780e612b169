"""Saving fields, a whole body or sections, merged with what happened since the writer looked."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from dossier_core.model import citations, limits
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.dates import in_full
from dossier_core.model.differences import describe_changes
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import Updates, checked, choice, chooses_default_priority
from dossier_core.model.notices import Notice
from dossier_core.model.proposal import Proposal
from dossier_core.model.reconcile import reconcile
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.sections import SectionEdit
from dossier_core.model.tags import TagChange
from dossier_core.service import seen as seen_by
from dossier_core.service.checks import body_warnings
from dossier_core.service.commit import Committed, Edit, Saved, commit, open_conflict, staging
from dossier_core.service.context import Context
from dossier_core.service.known_people import similar_name_warnings
from dossier_core.service.outcomes import SaveDisputed
from dossier_core.service.screening import Screen
from dossier_core.store.archive import Pending
from dossier_core.store.conflicts import EDIT, Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.readers import Seen, base_version
from dossier_core.store.sessions import SessionFile
from dossier_core.store.triage import UNDO

NO_TAG_CHANGE = TagChange()
_MERGED = "The dossier had changed meanwhile; this save was merged with that"


class SaveRequest(NamedTuple):
    base_revision: str = ""
    body: str | None = None
    sections: Sequence[SectionEdit] = ()
    fields: Mapping[str, object] = {}
    artifacts: Sequence[NewArtifact] = ()
    event: str = ""
    message: str = ""
    refuse_clash: bool = False  # instead of keeping the proposal as a conflict
    reverts: bool = False  # to a version chosen whole, whatever the caller has or has not read
    tags: TagChange = NO_TAG_CHANGE
    priority_chosen: bool | None = None  # by default it follows from the fields


def save(ctx: Context, ref: Ref, request: SaveRequest) -> Result[Saved]:
    folder = ctx.store.locate(ref)
    _require_sense(request)
    current = folder.read()
    if request.reverts:
        seen = Seen()
    else:
        seen = seen_by.last_seen(ctx, current.id)
    base_revision = seen.base_for(request.base_revision) or seen.revision
    screen = Screen(ctx, stored=lambda: _stored_texts(ctx, folder, current, base_revision))
    if not request.reverts:
        request = _screened(request, screen)
    updates = checked(request.fields, ctx.store.today())
    about_lead = []
    if updates.get("lead") and not request.reverts:
        about_lead = similar_name_warnings(ctx, str(updates["lead"]))
    with staging(ctx, folder, current.id, request.artifacts) as pending:
        attempt = _Save(
            ctx=ctx,
            folder=folder,
            request=_with_refs_bound(request, pending),
            updates=updates,
            pending=pending,
            seen=seen,
        )
        done = commit(ctx, folder, attempt.decide, pending)
    if request.reverts:
        seen_by.note_told(ctx, folder, done.after)
    else:
        with suppress(OSError, DossierError):  # bookkeeping: the save itself is committed
            attempt.note_for_reader(done)
    result = done.result._replace(next_actions=_date_as_understood(ctx, request, updates))
    return result.warn(
        *about_lead,
        *screen.warnings("this save"),
        *body_warnings(ctx, folder, done.after, done.before.body),
    )


def _date_as_understood(ctx: Context, request: SaveRequest, updates: Updates) -> list[str]:
    """Shows a due date back if it was typed in words. An agent does not know the user's format."""
    due = str(updates.get("due_date", ""))
    if request.reverts or due in ("", request.fields.get("due_date")):
        return []
    day = date.fromisoformat(due)
    if ctx.actor == "agent":
        return [f"It is due on {day:%a} {due}."]
    return [f"It is due on {in_full(day)}."]


def _stored_texts(
    ctx: Context, folder: Folder, current: Document, base_revision: str = ""
) -> Iterator[str]:
    """The bodies and fields that a writer may be sending back."""
    versions = [current]
    if base_revision:
        versions.append(base_version(ctx.store, folder, current, base_revision) or current)
    for version in versions:
        fields = version.fields
        yield from (version.body, fields.name, fields.next_action, *fields.open_questions)


def _screened(request: SaveRequest, screen: Screen) -> SaveRequest:
    edits = [
        edit._replace(heading=screen.text(edit.heading), text=screen.text(edit.text))
        for edit in request.sections
    ]
    return request._replace(
        body=request.body and screen.text(request.body),
        sections=edits,
        fields=screen.values(request.fields),
        message=screen.text(request.message),
        tags=request.tags._replace(add=[screen.text(tag) for tag in request.tags.add]).checked(),
    )


def _require_sense(request: SaveRequest) -> None:
    has_marks = not request.tags.is_empty or request.priority_chosen is not None
    has_parts = request.sections or request.fields or request.artifacts
    if request.body is None and not has_parts and not has_marks:
        raise invalid("There is nothing to save. Give a body, sections, fields or artifacts.")
    if request.body is not None and request.sections:
        raise invalid("Give either a whole body or sections, not both.")
    is_empty = request.body is not None and not request.body.strip()
    if is_empty and (request.fields or request.artifacts) and not request.reverts:
        raise invalid(
            "An empty body would erase the whole state. Leave the body out to keep it as it is, "
            "or send it alone to empty it. Nothing was saved."
        )
    body_size = len((request.body or "").encode())
    sections_size = sum(len(edit.text.encode()) for edit in request.sections)
    limits.BODY.check(body_size + sections_size)


def _with_refs_bound(request: SaveRequest, pending: Sequence[Pending]) -> SaveRequest:
    """A text cites a new artifact by a ref of the writer's choosing. Put its id there."""
    ids_by_ref: dict[str, str] = {}
    for artifact, staged in zip(request.artifacts, pending, strict=True):
        if not artifact.ref:
            continue
        ref = artifact.ref.lstrip("@")
        if ref in ids_by_ref:
            raise invalid("Two artifacts have the same ref.")
        ids_by_ref[ref] = staged.id
    body = request.body
    if body:
        body = citations.bind_refs(body, ids_by_ref)
    edits = [
        edit._replace(text=citations.bind_refs(edit.text, ids_by_ref)) for edit in request.sections
    ]
    return request._replace(body=body, sections=edits)


class _Save(NamedTuple):
    """One save: what was asked for, and what its writer had seen."""

    ctx: Context
    folder: Folder
    request: SaveRequest
    updates: Updates
    pending: Sequence[Pending]
    seen: Seen

    def proposal(self, base: Document | None) -> Proposal:
        return Proposal(
            base=base.state if base else None,
            body=self.request.body,
            edits=self.request.sections,
            fields=self.updates,
        )

    def base_revision(self, current: Document) -> str:
        if self.request.base_revision:
            return self.seen.base_for(self.request.base_revision)
        if not self.proposal(None).replaces_text:
            return current.revision
        # A connection is not enough: it outlives `/clear`, after which the model has read nothing.
        if self.ctx.session_id and self.seen.revision:
            return self.seen.revision
        raise DossierError(
            "base_revision_required",
            "Replacing text needs the revision that it was based on, "
            "so that nobody's work is overwritten.",
            next_actions=[
                "Recall it and pass its revision (base_revision, or --base), "
                "or append to a section instead."
            ],
        )

    def decide(self, current: Document) -> Edit:
        revision = self.base_revision(current)
        base = base_version(self.ctx.store, self.folder, current, revision)
        merged = reconcile(self.proposal(base), current.state, by_entry=False)
        disputed = list(dict.fromkeys(dispute.title for dispute in merged.disputes))
        if disputed and self.request.refuse_clash:
            titles = ", ".join(disputed)
            raise DossierError("concurrent_edit", f"Someone has changed {titles} since.")
        if disputed:
            raise self.keep_as_conflict(current, base, revision, disputed)
        seen_by.refuse_dropping_unread(self.seen, current.body, merged.body)
        return Edit(
            updates=merged.updates,
            body=merged.body,
            event=self.request.event,
            message=self.request.message,
            warnings=self.merge_warnings(base, current),
            header=current.header_with(self.request.tags, self.mark(current, merged.updates)),
        )

    def mark(self, current: Document, merged: Updates) -> bool | None:
        """What to make of the mark that the priority was chosen."""
        if self.request.reverts:
            return self.request.priority_chosen
        if chooses_default_priority(self.updates, current.fields.updated(merged)):
            return True
        return self.request.priority_chosen

    def version_in_mind(self, current: Document) -> Document | None:
        """The version that the writer had in mind when it saved."""
        given = self.request.base_revision
        revision = self.seen.base_for(given)
        # A whole body is all that its writer has in mind, whatever else it has read.
        is_whole_body = self.request.body is not None
        may_have_read_since = bool(self.seen.revision) and revision != current.revision
        if given and (is_whole_body or not may_have_read_since):
            return base_version(self.ctx.store, self.folder, current, revision)
        return seen_by.view_of(self.ctx, self.folder, current, self.seen)

    def merge_warnings(self, base: Document | None, current: Document) -> list[Notice]:
        """Tells the writer what others changed that it has not seen."""
        known = base
        if not self.request.base_revision and self.ctx.reader and self.seen.revision:
            known = self.version_in_mind(current)
        if not known:
            return []
        changes = describe_changes(known.state, current.state)
        if not changes:
            return []
        return [Notice("merged_with_changes", f"{_MERGED}: {', '.join(changes)}.")]

    def keep_as_conflict(
        self, current: Document, base: Document | None, revision: str, disputed: list[str]
    ) -> SaveDisputed:
        ctx = self.ctx
        folder = self.folder
        body = self.proposal(base).body_on((base or current).body)
        _require_applicable(current, self.updates, body)
        for pending in self.pending:
            folder.archive.admit(pending)
        unsaved = Conflict(
            id="",
            dossier_id=current.id,
            kind=EDIT,
            ts=ctx.store.now(),
            base_revision=revision,
            body=body,
            fields=self.updates,
            artifact_ids=tuple(pending.id for pending in self.pending),
            actor=ctx.actor,
            session=ctx.session_id,
            base_text=base.content.decode() if base else "",
            edits=tuple(self.request.sections),
        )
        conflict = open_conflict(ctx, folder, current, unsaved)
        seen_by.note_told(ctx, folder, current)
        if base:
            cause = f"Someone else changed {', '.join(disputed)}"
        else:
            named = self.request.base_revision or revision
            cause = f"The base revision {named} is unknown"
        if not self.request.tags.is_empty:
            cause += " (send the tags again, since a conflict does not hold them)"
        return SaveDisputed(
            cause,
            slug=folder.slug,
            conflict_id=conflict.id,
            current_revision=current.revision,
            disputed=disputed,
        )

    def note_for_reader(self, done: Committed) -> None:
        """The writer now knows its own change, but not what it was merged with."""
        _reset_save_reminder(self.ctx, done.after.id)
        if not seen_by.is_tracked(self.ctx):
            return
        in_mind = self.version_in_mind(done.before)
        if not in_mind:
            return
        view = done.after
        if in_mind.state != done.before.state:
            body = self.proposal(in_mind).body_on(in_mind.body)
            view = in_mind.revised(self.updates, body, now=None)
        seen_by.note_saved(
            self.ctx,
            self.folder,
            view,
            self.seen.unread,
            told=done.after.revision,
            has_read=bool(self.seen.revision or self.request.base_revision),
        )


def _require_applicable(current: Document, updates: Updates, body: str | None) -> None:
    """A proposal that could never be written is refused now, not kept as a conflict."""
    current.revised(updates, body, now=None)


def _reset_save_reminder(ctx: Context, dossier_id: str) -> None:
    if not ctx.session_id:
        return
    session = SessionFile(ctx.store.home, ctx.session_id)
    if session.read().dossier_id == dossier_id:
        # The end of the turn that saved brings the count to zero.
        session.update({"turns_since_save": -1, "reminded": False})


def update(
    ctx: Context, ref: Ref, fields: Mapping[str, object], base_revision: str = ""
) -> Result[Saved]:
    return save(ctx, ref, SaveRequest(base_revision=base_revision, fields=fields))


def edit_questions(ctx: Context, ref: Ref, action: str, questions: Sequence[str]) -> Result[Saved]:
    """Add to, set or clear the open questions. It adds under the lock, so loses nobody else's."""
    action = choice("action", action, ("add", "set", "clear"))
    if action == "clear" and questions:
        raise invalid("clear takes no questions.")
    if action != "clear" and not questions:
        raise invalid(f"Give at least one question to {action}.")
    folder = ctx.store.locate(ref)
    screen = Screen(ctx, stored=lambda: _stored_texts(ctx, folder, folder.read()))
    questions = [screen.text(question) for question in questions]

    def decide(current: Document) -> Edit:
        wanted = list(questions)
        if action == "add":
            wanted = [*current.fields.open_questions, *questions]
        return Edit(updates=checked({"open_questions": wanted}, ctx.store.today()))

    return commit(ctx, folder, decide).result.warn(*screen.warnings("the questions"))


def undo(ctx: Context, saved: Saved) -> Result[Saved]:
    """Reverse one save, keeping what others have changed since. A new dossier is archived."""
    request = SaveRequest(
        base_revision=saved.revision, message=UNDO, refuse_clash=True, reverts=True
    )
    if not saved.previous_revision:
        return save(ctx, saved.slug, request._replace(fields={"status": "archived"}))
    folder = ctx.store.locate(saved.slug)
    current = folder.read()
    before = base_version(ctx.store, folder, current, saved.previous_revision)
    after = base_version(ctx.store, folder, current, saved.revision)
    if not before or not after:
        raise DossierError("not_found", "That edit is no longer in the history.")
    body = None if before.body == after.body else before.body
    fields = after.fields.changes_to(before.fields)
    tags = TagChange.between(after.tags, before.tags)
    chosen = None
    if before.marks_priority_chosen != after.marks_priority_chosen:
        chosen = before.marks_priority_chosen
    if body is None and not fields and tags.is_empty and chosen is None:
        raise invalid("The version before it has the same fields and text.")
    request = request._replace(body=body, fields=fields, tags=tags, priority_chosen=chosen)
    return save(ctx, saved.slug, request)
