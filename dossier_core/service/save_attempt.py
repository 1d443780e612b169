"""One save under the lock: merged with what its writer had not seen, or kept as a conflict."""

from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.differences import describe_changes
from dossier_core.model.errors import DossierError
from dossier_core.model.fields import Updates, chooses_default_priority
from dossier_core.model.notices import Notice
from dossier_core.model.proposal import Proposal
from dossier_core.model.reconcile import reconcile
from dossier_core.service import seen as seen_by
from dossier_core.service.commit import Committed, Edit, open_conflict
from dossier_core.service.context import Context
from dossier_core.service.outcomes import SaveDisputed
from dossier_core.service.save_request import SaveRequest
from dossier_core.store.archive import Pending
from dossier_core.store.conflicts import EDIT, Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.readers import Seen, base_version
from dossier_core.store.sessions import SessionFile

_MERGED = "The dossier had changed meanwhile; this save was merged with that"


class SaveAttempt(NamedTuple):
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
            header=current.header_with(
                self.request.tags, self.mark(current, merged.updates), self.request.aliases
            ),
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
        ).with_tags(self.request.tags)
        conflict = open_conflict(ctx, folder, current, unsaved)
        seen_by.note_told(ctx, folder, current)
        if base:
            cause = f"Someone else changed {', '.join(disputed)}"
        else:
            named = self.request.base_revision or revision
            cause = f"The base revision {named} is unknown"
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
