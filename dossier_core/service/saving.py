"""Saving: fields, a whole body or sections, merged with whatever happened since the writer last looked."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from dossier_core.model import citations, limits, sections
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import Updates, checked, choice
from dossier_core.model.merge import clashes, merge_bodies
from dossier_core.model.result import Result
from dossier_core.model.sections import SectionEdit
from dossier_core.model.settlement import merge_fields
from dossier_core.service import seen as seen_by
from dossier_core.service.checks import body_warnings
from dossier_core.service.commit import Committed, Edit, Saved, commit, open_conflict, staging
from dossier_core.service.context import Context
from dossier_core.store.archive import Pending
from dossier_core.store.conflicts import EDIT, Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.readers import Seen, base_version
from dossier_core.store.sessions import SessionFile


class SaveRequest(NamedTuple):
    base_revision: str = ""
    body: str | None = None
    sections: Sequence[SectionEdit] = ()
    fields: Mapping[str, object] = {}
    artifacts: Sequence[NewArtifact] = ()
    event: str = ""
    message: str = ""
    refuse_clash: bool = False  # instead of keeping the proposal as a conflict


def save(ctx: Context, ref: str, request: SaveRequest) -> Result[Saved]:
    folder = ctx.store.locate(ref)
    if request.body is None and not (request.sections or request.fields or request.artifacts):
        raise invalid("There is nothing to save. Give a body, sections, fields or artifacts.")
    if request.body is not None and request.sections:
        raise invalid("Give either a whole body or sections, not both.")
    limits.BODY.check(len((request.body or "").encode()) + sum(len(edit.text) for edit in request.sections))
    updates = checked(request.fields, ctx.store.today())
    dossier_id = folder.read().id
    seen = seen_by.last_seen(ctx, dossier_id)
    with staging(ctx, folder, dossier_id, request.artifacts) as pending:
        attempt = _Save(ctx, folder, _with_refs(request, pending), updates, pending, seen)
        done = commit(ctx, folder, attempt.decide, pending)
    if ctx.reader:
        with suppress(OSError, DossierError):  # bookkeeping: the save itself is committed
            attempt.note_for_reader(done)
    return done.result.warn(*body_warnings(ctx, folder, done.after, done.before.body))


def _with_refs(request: SaveRequest, pending: Sequence[Pending]) -> SaveRequest:
    refs = [(new.ref.lstrip("@"), staged.id) for new, staged in zip(request.artifacts, pending, strict=True) if new.ref]
    if len(ids := dict(refs)) < len(refs):
        raise invalid("Two artifacts have the same ref.")
    body = request.body and citations.bind_refs(request.body, ids)
    edits = [edit._replace(text=citations.bind_refs(edit.text, ids)) for edit in request.sections]
    return request._replace(body=body, sections=edits)


class _Save(NamedTuple):
    ctx: Context
    folder: Folder
    request: SaveRequest
    updates: Updates
    pending: Sequence[Pending]
    seen: Seen

    @property
    def replaces_text(self) -> bool:
        return self.request.body is not None or any(edit.replace for edit in self.request.sections)

    def base_revision(self, current: Document) -> str:
        if self.request.base_revision:
            return self.request.base_revision
        if not self.replaces_text:
            return current.revision
        if self.ctx.session_id and self.seen.revision:
            return self.seen.revision
        raise DossierError(
            "base_revision_required",
            "Replacing text needs the revision that it was based on, so that nobody's work is overwritten.",
            next_actions=[
                "Recall it and pass its revision (base_revision, or --base), or append to a section instead."
            ],
        )

    def proposed_body(self, base: Document) -> str | None:
        if self.request.sections:
            return sections.apply(base.body, self.request.sections)
        return self.request.body

    def decide(self, current: Document) -> Edit:
        revision = self.base_revision(current)
        base = base_version(self.ctx.store, self.folder, current, revision)
        updates, disputes = merge_fields(base.fields if base else None, current.fields, self.updates)
        body, disputed = self.merged_body(base, current)
        if disputed := [*(dispute.title for dispute in disputes), *disputed]:
            if self.request.refuse_clash:
                raise DossierError("concurrent_edit", f"Someone has changed {', '.join(disputed)} since.")
            raise self.conflict(current, base, revision, disputed)
        if body is not None:
            seen_by.refuse_dropping_unread(self.seen, current.body, body)
        moved = revision != current.revision and (self.replaces_text or self.updates)
        warnings = ["The dossier had changed meanwhile; this save was merged with that."] if moved else []
        return Edit(updates, body, self.request.event, self.request.message, warnings)

    def merged_body(self, base: Document | None, current: Document) -> tuple[str | None, list[str]]:
        """The new body, or the sections in dispute."""
        if self.request.body is not None:
            parts = merge_bodies(base.body if base else None, current.body, self.request.body, by_line=False)
            disputed = [clash.section or "the title" for clash in clashes(parts)]
            return "".join(part for part in parts if isinstance(part, str)), disputed
        edits, disputed = [], []
        for edit in self.request.sections:
            if edit.replace and base is not current:
                now, wanted = (_content(text, edit.heading) for text in (current.body, sections.apply("", [edit])))
                was = _content(base.body, edit.heading) if base else None
                if was == wanted:
                    continue
                if now not in (was, wanted):
                    disputed.append(edit.heading)
            edits.append(edit)
        return (sections.apply(current.body, edits) if edits else None), disputed

    def conflict(self, current: Document, base: Document | None, revision: str, disputed: list[str]) -> DossierError:
        ctx, folder = self.ctx, self.folder
        body = self.proposed_body(base or current)
        current.revised(self.updates, body, None)  # a proposal that could never be applied is refused instead
        for pending in self.pending:
            folder.archive.admit(pending)
        ids = tuple(pending.id for pending in self.pending)
        proposal = Conflict("", current.id, EDIT, ctx.store.now(), revision, body, self.updates, ids, ctx.actor)
        conflict = open_conflict(ctx, folder, current, proposal._replace(session=ctx.session_id))
        cause = f"Someone else changed {', '.join(disputed)}" if base else f"The base revision {revision} is unknown"
        return DossierError(
            "concurrent_edit",
            f"{cause}. The dossier is unchanged; your version is kept whole as conflict {conflict.id}.",
            details={"conflict_id": conflict.id, "current_revision": current.revision, "disputed": disputed},
            next_actions=[
                f"Saving it again will not help. A person settles it: in the app, with `dossier resolve {folder.slug} "
                f"{conflict.id} --keep …`, or through dossier_conflict."
            ],
        )

    def note_for_reader(self, done: Committed) -> None:
        """The writer now knows its own change, but not what it was merged with."""
        ctx, request = self.ctx, self.request
        if ctx.session_id and (file := SessionFile(ctx.store.home, ctx.session_id)).read().dossier_id == done.after.id:
            file.update({"turns_since_save": -1, "reminded": False})
        start = (request.body is not None and request.base_revision) or self.seen.revision
        known = base_version(ctx.store, self.folder, done.before, start)
        if known is done.before:
            seen_by.note_saved(ctx, self.folder, done.after, self.seen.unread)
        elif known:
            own = known.revised(self.updates, self.proposed_body(known), None)
            seen_by.note_saved(ctx, self.folder, own, self.seen.unread)


def _content(body: str, heading: str) -> str:
    section = sections.find(body, heading)
    return section.content.replace("\r\n", "\n").strip() if section else ""


def update(ctx: Context, ref: str, fields: Mapping[str, object], base_revision: str = "") -> Result[Saved]:
    return save(ctx, ref, SaveRequest(base_revision, fields=fields))


def edit_questions(ctx: Context, ref: str, action: str, questions: Sequence[str]) -> Result[Saved]:
    """Add to, set or clear the open questions. Adding happens under the lock, so it cannot lose another's."""
    action = choice("action", action, ("add", "set", "clear"))
    if bool(questions) == (action == "clear"):
        raise invalid("clear takes no questions." if questions else f"Give at least one question to {action}.")

    def decide(current: Document) -> Edit:
        kept = current.fields.open_questions if action == "add" else ()
        return Edit(checked({"open_questions": [*kept, *questions]}, ctx.store.today()))

    return commit(ctx, ctx.store.locate(ref), decide).result


def undo(ctx: Context, saved: Saved) -> Result[Saved]:
    """Reverse one save, keeping what others have changed since. A creation is reversed by archiving."""
    request = SaveRequest(base_revision=saved.revision, message="undo", refuse_clash=True)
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
    if body is None and not fields:
        raise invalid("The version before it has the same fields and text.")
    return save(ctx, saved.slug, request._replace(body=body, fields=fields))
