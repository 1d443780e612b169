"""Conflicts: listing them, showing what is in dispute, and settling them against the dossier as it is now."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, cast

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import Updates, checked, choice
from dossier_core.model.ids import revision_of
from dossier_core.model.proposal import Proposal
from dossier_core.model.reconcile import reconcile
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.settlement import SIDES, Dispute, Settlement, Side
from dossier_core.service import merging, seen
from dossier_core.service.checks import body_warnings
from dossier_core.service.commit import Edit, Saved, commit, writing
from dossier_core.service.context import Context
from dossier_core.store.conflicts import MERGE, Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.history import History
from dossier_core.store.readers import base_version

KEEP = (*SIDES, "discard")


class ConflictSummary(NamedTuple):
    id: str
    dossier_id: str
    slug: str
    name: str
    kind: str
    ts: datetime
    actor: str

    @property
    def is_merge(self) -> bool:
        return self.kind == MERGE


class ConflictDetail(NamedTuple):
    conflict: ConflictSummary
    revision: str  # of the dossier that the proposal is compared with
    disputes: Sequence[Dispute]
    proposed_body: str | None
    proposed_fields: Updates
    artifact_ids: Sequence[str]
    labels: tuple[str, str]  # of the current and the proposed side
    sources: Sequence[str]  # the ids of the artifacts that either side may cite


class Comparison(NamedTuple):
    """A conflict, ready to be settled piece by piece."""

    detail: ConflictDetail
    settlement: Settlement


class Resolution(NamedTuple):
    keep: str = ""  # a side for all that is in dispute
    body: str | None = None  # or the settled text
    fields: Mapping[str, object] = {}
    revision: str = (
        ""  # what the person was looking at; if the dossier has moved on, nothing is applied
    )


def _summary(folder: Folder, name: str, conflict: Conflict) -> ConflictSummary:
    return ConflictSummary(
        conflict.id,
        conflict.dossier_id,
        folder.slug,
        name,
        conflict.kind,
        conflict.ts,
        conflict.actor,
    )


def list_conflicts(ctx: Context, ref: Ref = "") -> Result[list[ConflictSummary]]:
    store = ctx.store
    if ref:
        folder = store.locate(ref, by_name=True)
        named = [(folder, folder.read().fields.name)]
    else:
        named = [
            (store.folder(row.folder), row.fields.name)
            for row in store.catalog.snapshot().rows
            if row.conflicts
        ]
    found, warnings = [], []
    for folder, name in named:
        conflicts, problems = folder.conflicts.all()
        found += [_summary(folder, name, conflict) for conflict in conflicts]
        warnings += problems
    return Result(found, warnings)


def _settlement(ctx: Context, folder: Folder, current: Document, conflict: Conflict) -> Settlement:
    """The proposal, replayed on the dossier as it is now."""
    base = _base_of(ctx, folder, current, conflict)
    proposal = Proposal(
        base=base.state if base else None,
        body=None if conflict.edits else conflict.body,
        edits=conflict.edits,
        fields=conflict.fields,
    )
    then = _refused_at(ctx, folder, conflict) or current
    return reconcile(proposal, current.state, by_entry=True, refused_at=then.state)


def _base_of(
    ctx: Context, folder: Folder, current: Document, conflict: Conflict
) -> Document | None:
    if conflict.base_text:
        with suppress(DossierError):
            return Document(conflict.base_text.encode(), folder.file, folder.slug)
    return base_version(ctx.store, folder, current, conflict.base_revision)


def _refused_at(ctx: Context, folder: Folder, conflict: Conflict) -> Document | None:
    if conflict.refused_at:
        return folder.version(conflict.refused_at)
    history = History(folder, ctx.store.now())  # before format 3, only the log says
    opened = (entry for entry in history.entries if conflict.id in entry.message)
    revision = next((entry.before_revision for entry in opened), "")
    return history.version(revision) or history.at(conflict.ts)


def _comparison(
    folder: Folder,
    current: Document,
    conflict: Conflict,
    settlement: Settlement,
    *,
    revision: str,
    labels: tuple[str, str],
    citing: Sequence[Folder],
) -> Result[Comparison]:
    sources = [artifact.id for cited in citing for artifact in cited.archive.all()[0]]
    detail = ConflictDetail(
        conflict=_summary(folder, current.fields.name, conflict),
        revision=revision,
        disputes=settlement.disputes,
        proposed_body=conflict.body,
        proposed_fields=conflict.fields,
        artifact_ids=conflict.artifact_ids,
        labels=labels,
        sources=list(dict.fromkeys(sources)),
    )
    return Result(Comparison(detail, settlement))


def _merge_comparison(
    source: Folder, theirs: Document, target: Folder, ours: Document, conflict: Conflict
) -> Result[Comparison]:
    return _comparison(
        target,
        ours,
        conflict,
        merging.settlement_for(source, theirs, target, ours),
        revision=_pair_revision(ours, theirs),
        labels=(f"{ours.fields.name} (survives)", theirs.fields.name),
        citing=[target, source],
    )


def compare(ctx: Context, ref: Ref, conflict_id: str) -> Result[Comparison]:
    folder = ctx.store.locate(ref, by_name=True)
    current, conflict = folder.read(), folder.conflicts.read(conflict_id)
    if conflict.kind == MERGE:
        source = merging.source_of(ctx, folder, conflict)
        return _merge_comparison(source, source.read(), folder, current, conflict)
    by = f" by {conflict.actor}" if conflict.actor else ""
    return _comparison(
        folder,
        current,
        conflict,
        _settlement(ctx, folder, current, conflict),
        revision=current.revision,
        labels=("Current", f"Proposed{by}, {conflict.ts.astimezone():%m/%d %H:%M}"),
        citing=[folder],
    )


def compare_merge(ctx: Context, source_ref: Ref, target_ref: Ref) -> Result[Comparison]:
    """What merging two topics would leave to decide. It stores nothing."""
    source, target = ctx.store.locate(source_ref), ctx.store.locate(target_ref)
    theirs, ours = source.read(), target.read()
    merging.refuse_merged(ctx, source, theirs, target, ours)
    return _merge_comparison(source, theirs, target, ours, merging.proposal_for(ctx, theirs, ours))


def _pair_revision(target: Document, source: Document) -> str:
    return revision_of(target.content + source.content)


def show_conflict(ctx: Context, ref: Ref, conflict_id: str) -> Result[ConflictDetail]:
    advice = (
        "Ask the person which side of the disputes to keep (current, proposed or both), then settle "
        "it with that. The rest of the proposal is applied either way; discard applies none of it."
    )
    folder = ctx.store.locate(ref, by_name=True)
    seen.note_told(ctx, folder, folder.read())
    return Result(compare(ctx, ref, conflict_id).data.detail, next_actions=[advice])


def _settled(ctx: Context, resolution: Resolution, settlement: Settlement, revision: str) -> Edit:
    if resolution.revision not in ("", revision):
        message = "The dossier changed while this conflict was being settled. Look at it again."
        raise DossierError("concurrent_edit", message, details={"current_revision": revision})
    side = choice("side", resolution.keep or "current", SIDES)
    single = settlement.pick_rest(cast(Side, side))
    return Edit(
        updates=checked({**settlement.updates, **resolution.fields}, ctx.store.today()),
        body=settlement.body if resolution.body is None else resolution.body,
        warnings=[f"The {title} stays as it is: a dossier has only one." for title in single],
    )


def _merge_as_settled(
    ctx: Context, source: Folder, target: Folder, resolution: Resolution
) -> Result[Saved]:
    def decide(settlement: Settlement, theirs: Document, ours: Document) -> Edit:
        return _settled(ctx, resolution, settlement, _pair_revision(ours, theirs))

    return merging.carry_out(ctx, source, target, decide)


def resolve_merge(
    ctx: Context, source_ref: Ref, target_ref: Ref, resolution: Resolution
) -> Result[Saved]:
    """Merge two topics with the choices that were made on `compare_merge`."""
    return _merge_as_settled(
        ctx, ctx.store.locate(source_ref), ctx.store.locate(target_ref), resolution
    )


def resolve(ctx: Context, ref: Ref, conflict_id: str, resolution: Resolution) -> Result[Saved]:
    folder = ctx.store.locate(ref)
    if not resolution.keep and resolution.body is None:
        raise invalid("Say what to keep (current, proposed or both), or give the settled text.")
    keep = choice("side", resolution.keep or "current", KEEP)
    outcome = (
        "discarded"
        if keep == "discard"
        else f"kept {keep}"
        if resolution.body is None
        else "piece by piece"
    )
    closing = Edit(event="conflict_resolved", message=f"Conflict {conflict_id} settled: {outcome}")

    def decide(current: Document) -> Edit:
        if keep == "discard":
            return closing
        settlement = _settlement(ctx, folder, current, folder.conflicts.read(conflict_id))
        edit = _settled(ctx, resolution, settlement, current.revision)
        return edit._replace(event=closing.event, message=closing.message)

    if keep != "discard" and (conflict := folder.conflicts.read(conflict_id)).kind == MERGE:
        source = merging.source_of(ctx, folder, conflict)
        return _merge_as_settled(ctx, source, folder, resolution)
    with writing(ctx, folder):
        folder.conflicts.require(conflict_id)
        done = commit(ctx, folder, decide)
        folder.conflicts.close(conflict_id)
    if resolution.body is None or keep == "discard":
        seen.note_told(ctx, folder, done.after)
    else:
        with suppress(OSError, DossierError):  # bookkeeping: the settlement is committed
            seen.note_saved(ctx, folder, done.after)
    return done.result.warn(*body_warnings(ctx, folder, done.after, done.before.body))
