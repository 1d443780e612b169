"""Conflicts: listing them, showing what is in dispute, and settling them against the dossier as it is now."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, cast

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import Updates, checked, choice
from dossier_core.model.ids import revision_of
from dossier_core.model.merge import Part, merge_bodies
from dossier_core.model.result import Result
from dossier_core.model.settlement import SIDES, Dispute, Settlement, Side, merge_fields
from dossier_core.service import merging
from dossier_core.service.checks import body_warnings
from dossier_core.service.commit import Edit, Saved, commit, writing
from dossier_core.service.context import Context
from dossier_core.store.conflicts import MERGE, Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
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
    revision: str = ""  # what the person was looking at; if the dossier has moved on, nothing is applied


def _summary(folder: Folder, name: str, conflict: Conflict) -> ConflictSummary:
    return ConflictSummary(
        conflict.id, conflict.dossier_id, folder.slug, name, conflict.kind, conflict.ts, conflict.actor
    )


def list_conflicts(ctx: Context, ref: str = "") -> Result[list[ConflictSummary]]:
    store = ctx.store
    if ref:
        folder = store.locate(ref, by_name=True)
        named = [(folder, folder.read().fields.name)]
    else:
        named = [(store.folder(row.folder), row.fields.name) for row in store.catalog.snapshot().rows if row.conflicts]
    found, warnings = [], []
    for folder, name in named:
        conflicts, problems = folder.conflicts.all()
        found += [_summary(folder, name, conflict) for conflict in conflicts]
        warnings += problems
    return Result(found, warnings)


def _settlement(ctx: Context, folder: Folder, current: Document, conflict: Conflict, *, by_line: bool) -> Settlement:
    base = base_version(ctx.store, folder, current, conflict.base_revision)
    parts: list[Part] = [current.body]
    if conflict.body is not None:
        parts = merge_bodies(base.body if base else None, current.body, conflict.body, by_line=by_line)
    return Settlement(parts, *merge_fields(base.fields if base else None, current.fields, conflict.fields))


def compare(ctx: Context, ref: str, conflict_id: str) -> Result[Comparison]:
    folder = ctx.store.locate(ref, by_name=True)
    current, conflict = folder.read(), folder.conflicts.read(conflict_id)
    sources = [artifact.id for artifact in folder.archive.all()[0]]
    if conflict.kind == MERGE:
        source = merging.source_of(ctx, folder, conflict)
        theirs = source.read()
        settlement = merging.settlement_for(source, theirs, folder, current)
        revision = _pair_revision(current, theirs)
        labels = (f"{current.fields.name} (survives)", theirs.fields.name)
        sources += [artifact.id for artifact in source.archive.all()[0] if artifact.id not in sources]
    else:
        settlement, revision = _settlement(ctx, folder, current, conflict, by_line=True), current.revision
        by = f" by {conflict.actor}" if conflict.actor else ""
        labels = ("Current", f"Proposed{by}, {conflict.ts.astimezone():%m/%d %H:%M}")
    summary = _summary(folder, current.fields.name, conflict)
    proposal = (conflict.body, conflict.fields, conflict.artifact_ids)
    return Result(
        Comparison(ConflictDetail(summary, revision, settlement.disputes, *proposal, labels, sources), settlement)
    )


def _pair_revision(target: Document, source: Document) -> str:
    return revision_of(target.content + source.content)


def show_conflict(ctx: Context, ref: str, conflict_id: str) -> Result[ConflictDetail]:
    advice = "Ask the person which to keep (current, proposed or both), then settle it with that."
    return Result(compare(ctx, ref, conflict_id).data.detail, next_actions=[advice])


def resolve(ctx: Context, ref: str, conflict_id: str, resolution: Resolution) -> Result[Saved]:
    folder = ctx.store.locate(ref)
    if not resolution.keep and resolution.body is None:
        raise invalid("Say what to keep (current, proposed or both), or give the settled text.")
    keep = choice("side", resolution.keep or "current", KEEP)
    outcome = "discarded" if keep == "discard" else f"kept {keep}" if resolution.body is None else "piece by piece"
    closing = Edit(event="conflict_resolved", message=f"Conflict {conflict_id} settled: {outcome}")

    def settled(settlement: Settlement, revision: str) -> Edit:
        if resolution.revision not in ("", revision):
            message = "The dossier changed while this conflict was being settled. Look at it again."
            raise DossierError("concurrent_edit", message, details={"current_revision": revision})
        single = settlement.pick_rest(cast(Side, keep))
        return closing._replace(
            updates=checked({**settlement.updates, **resolution.fields}, ctx.store.today()),
            body=settlement.body if resolution.body is None else resolution.body,
            warnings=[f"The {title} stays as it is: a dossier has only one." for title in single],
        )

    def decide(current: Document) -> Edit:
        if keep == "discard":
            return closing
        # Keeping the current side leaves a section that both changed exactly as it is.
        settlement = _settlement(ctx, folder, current, folder.conflicts.read(conflict_id), by_line=keep != "current")
        return settled(settlement, current.revision)

    if keep != "discard" and (conflict := folder.conflicts.read(conflict_id)).kind == MERGE:
        source = merging.source_of(ctx, folder, conflict)
        return merging.carry_out(ctx, source, folder, lambda s, theirs, ours: settled(s, _pair_revision(ours, theirs)))
    with writing(ctx, folder):
        folder.conflicts.require(conflict_id)
        done = commit(ctx, folder, decide)
        folder.conflicts.close(conflict_id)
    return done.result.warn(*body_warnings(ctx, folder, done.after, done.before.body))
