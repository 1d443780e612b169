"""Conflicts: listing them, showing their disputes, and settling them on the present version."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, cast

from dossier_core.model.date_format import moment_text
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import Updates, checked, choice, chooses_default_priority
from dossier_core.model.ids import revision_of
from dossier_core.model.notices import Notice
from dossier_core.model.proposal import Proposal
from dossier_core.model.reconcile import reconcile
from dossier_core.model.references import Ref, Slug
from dossier_core.model.result import Result
from dossier_core.model.settlement import SIDES, Dispute, Settlement, Side
from dossier_core.service import merging, seen
from dossier_core.service.checks import body_warnings
from dossier_core.service.commit import Edit, Saved, commit, writing
from dossier_core.service.context import Context
from dossier_core.service.screening import Screen
from dossier_core.store.conflicts import MERGE, Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.history import History
from dossier_core.store.readers import base_version
from dossier_core.store.yamltext import YamlText

KEEP = (*SIDES, "discard")


class ConflictSummary(NamedTuple):
    id: str
    dossier_id: str
    slug: Slug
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
    add_tags: Sequence[str] = ()  # whichever side is kept
    remove_tags: Sequence[str] = ()


class Comparison(NamedTuple):
    """A conflict, ready to be settled piece by piece."""

    detail: ConflictDetail
    settlement: Settlement


class Resolution(NamedTuple):
    keep: str = ""  # a side for all that is in dispute
    body: str | None = None  # or the settled text
    fields: Mapping[str, object] = {}
    revision: str = ""  # what the person saw; if the dossier has moved on, nothing is applied


def _summary(folder: Folder, name: str, conflict: Conflict) -> ConflictSummary:
    return ConflictSummary(
        id=conflict.id,
        dossier_id=conflict.dossier_id,
        slug=folder.slug,
        name=name,
        kind=conflict.kind,
        ts=conflict.ts,
        actor=conflict.actor,
    )


def list_conflicts(ctx: Context, ref: Ref = "") -> Result[list[ConflictSummary]]:
    """Those of one dossier or, given none, of all."""
    summaries = []
    warnings: list[str] = []
    for folder, name in _folders_with_names(ctx, ref):
        conflicts, unreadable = folder.conflicts.all()
        summaries += [_summary(folder, name, conflict) for conflict in conflicts]
        warnings += unreadable
    return Result(summaries, warnings)


def _folders_with_names(ctx: Context, ref: Ref) -> list[tuple[Folder, str]]:
    if ref:
        folder = ctx.store.locate(ref, by_name=True)
        return [(folder, folder.read().fields.name)]
    rows = ctx.store.catalog.snapshot().rows
    return [(ctx.store.folder(row.folder), row.fields.name) for row in rows if row.conflicts]


def _settlement(ctx: Context, folder: Folder, current: Document, conflict: Conflict) -> Settlement:
    """The proposal, replayed on the dossier as it is now."""
    base = _base_of(ctx, folder, current, conflict)
    proposal = Proposal(
        base=base.state if base else None,
        body=None if conflict.edits else conflict.body,
        edits=conflict.edits,
        fields=conflict.fields,
    )
    refused_at = _refused_at(ctx, folder, conflict) or current
    return reconcile(proposal, current.state, by_entry=True, refused_at=refused_at.state)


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
    revision = ""
    for entry in history.entries:
        if conflict.id in entry.message:  # the first to name it is the one that opened it
            revision = entry.before_revision
            break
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

    detail = ConflictDetail(
        conflict=_summary(folder, current.fields.name, conflict),
        revision=revision,
        disputes=settlement.disputes,
        proposed_body=conflict.body,
        proposed_fields=conflict.fields,
        artifact_ids=conflict.artifact_ids,
        labels=labels,
        sources=_artifact_ids(citing),
        add_tags=conflict.add_tags,
        remove_tags=conflict.remove_tags,
    )
    return Result(Comparison(detail=detail, settlement=settlement))


def _artifact_ids(folders: Sequence[Folder]) -> list[str]:
    ids = []
    for folder in folders:
        artifacts, _unreadable = folder.archive.all()
        ids += [artifact.id for artifact in artifacts]
    return list(dict.fromkeys(ids))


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
    current = folder.read()
    conflict = folder.conflicts.read(conflict_id)
    if conflict.kind == MERGE:
        source = merging.source_of(ctx, folder, conflict)
        return _merge_comparison(source, source.read(), folder, current, conflict)

    settlement = _settlement(ctx, folder, current, conflict)
    current_label = _current_label(ctx, folder, conflict, settlement)
    return _comparison(
        folder,
        current,
        conflict,
        settlement,
        revision=current.revision,
        labels=(current_label, _proposal_label(conflict, me=ctx.author)),
        citing=[folder],
    )


def _current_label(ctx: Context, folder: Folder, conflict: Conflict, settlement: Settlement) -> str:
    """It names the writer only while the text in dispute is still theirs."""
    if not (conflict.current_author and conflict.current_ts):
        return "Current"
    opened_on = _refused_at(ctx, folder, conflict)
    if opened_on:
        written = {each.current for each in _settlement(ctx, folder, opened_on, conflict).disputes}
        if any(dispute.current not in written for dispute in settlement.disputes):
            return "Current, edited since the conflict opened"
    return f"Current, by {conflict.current_author}, {moment_text(conflict.current_ts)}"


def _proposal_label(conflict: Conflict, *, me: str) -> str:
    when = moment_text(conflict.ts)
    if conflict.author not in ("", me):
        return f"Proposed by {conflict.author}, {when}"
    if conflict.actor:
        return f"Proposed by {conflict.actor}, {when}"
    return f"Proposed, {when}"


def compare_merge(ctx: Context, source_ref: Ref, target_ref: Ref) -> Result[Comparison]:
    """What merging two topics would leave to decide. It stores nothing."""
    source = ctx.store.locate(source_ref)
    target = ctx.store.locate(target_ref)
    theirs = source.read()
    ours = target.read()
    merging.refuse_merged(ctx, source, theirs, target, ours)
    return _merge_comparison(source, theirs, target, ours, merging.proposal_for(ctx, theirs, ours))


def _pair_revision(target: Document, source: Document) -> str:
    return revision_of(target.content + source.content)


def show_conflict(ctx: Context, ref: Ref, conflict_id: str) -> Result[ConflictDetail]:
    advice = (
        "Ask the person which side of the disputes to keep (current, proposed or both), "
        "then settle it with that. "
        "The rest of the proposal is applied either way; discard applies none of it."
    )
    folder = ctx.store.locate(ref, by_name=True)
    seen.note_told(ctx, folder, folder.read())
    comparison = compare(ctx, ref, conflict_id).data
    return Result(comparison.detail, next_actions=[advice])


def _settled(ctx: Context, resolution: Resolution, settlement: Settlement, revision: str) -> Edit:
    if resolution.revision not in ("", revision):
        message = "The dossier changed while this conflict was being settled. Look at it again."
        raise DossierError("concurrent_edit", message, details={"current_revision": revision})
    side = choice("side", resolution.keep or "current", SIDES)
    staying = settlement.pick_rest(cast(Side, side))
    warnings = [
        Notice("value_kept", f"The {title} stays as it is: a dossier has only one.")
        for title in staying
    ]
    sides = [text for one in settlement.disputes for text in (one.current, one.proposed)]
    screen = Screen(ctx, stored=lambda: [settlement.body, *sides])
    fields = screen.values(resolution.fields)
    updates = checked({**settlement.updates, **fields}, ctx.store.today())
    body = settlement.body
    if resolution.body is not None:
        body = screen.text(resolution.body)
    warnings += screen.warnings("the settled text")
    return Edit(updates=updates, body=body, warnings=warnings)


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
    source = ctx.store.locate(source_ref)
    target = ctx.store.locate(target_ref)
    return _merge_as_settled(ctx, source, target, resolution)


def resolve(ctx: Context, ref: Ref, conflict_id: str, resolution: Resolution) -> Result[Saved]:
    folder = ctx.store.locate(ref)
    if not resolution.keep and resolution.body is None:
        raise invalid("Say what to keep (current, proposed or both), or give the settled text.")
    keep = choice("side", resolution.keep or "current", KEEP)
    discards = keep == "discard"
    if not discards:
        conflict = folder.conflicts.read(conflict_id)
        if conflict.kind == MERGE:
            source = merging.source_of(ctx, folder, conflict)
            return _merge_as_settled(ctx, source, folder, resolution)
    message = f"Conflict {conflict_id} settled: {_how_settled(keep, resolution)}"

    def decide(current: Document) -> Edit:
        edit = Edit()
        if not discards:
            proposal = folder.conflicts.read(conflict_id)
            settlement = _settlement(ctx, folder, current, proposal)
            edit = _settled(ctx, resolution, settlement, current.revision)
            edit = edit._replace(header=_settled_header(current, proposal, edit))
        return edit._replace(event="conflict_resolved", message=message, settles=conflict_id)

    with writing(ctx, folder):
        folder.conflicts.require(conflict_id)
        done = commit(ctx, folder, decide)
        folder.conflicts.close(conflict_id)
    if discards or resolution.body is None:
        seen.note_told(ctx, folder, done.after)
    else:
        with suppress(OSError, DossierError):  # bookkeeping: the settlement is committed
            seen.note_saved(ctx, folder, done.after)
    return done.result.warn(*body_warnings(ctx, folder, done.after, done.before.body))


def _settled_header(current: Document, proposal: Conflict, edit: Edit) -> YamlText:
    chooses = chooses_default_priority(proposal.fields, current.fields.updated(edit.updates))
    return current.header_with(proposal.tags, chooses or current.marks_priority_chosen)


def _how_settled(keep: str, resolution: Resolution) -> str:
    if keep == "discard":
        return "discarded"
    if resolution.body is None:
        return f"kept {keep}"
    return "piece by piece"
