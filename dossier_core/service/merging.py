"""Merging one topic into another. The source is archived with a pointer; nothing is deleted."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import cast

from dossier_core.model import combining
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import MERGED_INTO, checked, choice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.settlement import Settlement, Side
from dossier_core.model.text import name_key
from dossier_core.service import seen
from dossier_core.service.checks import body_warnings, merged_warnings
from dossier_core.service.commit import Edit, Saved, commit, observe, open_conflict, record, writing
from dossier_core.service.context import Context
from dossier_core.service.outcomes import MergeDisputed
from dossier_core.store import files, go_format
from dossier_core.store.conflicts import MERGE, Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder

KEEP = {"target": "current", "source": "proposed", "both": "both"}
# In the source's folder while a merge is under way: which revision of the target will hold which of the source.
INTENT = ".merging"

# One side for everything; the ids of the conflicts to settle by keeping both; or a side or text for each dispute.
Answers = str | Sequence[str] | Mapping[str, str]
# Makes the choices, and answers the edit for the target.
Decide = Callable[[Settlement, Document, Document], Edit]


def source_of(ctx: Context, target: Folder, conflict: Conflict) -> Folder:
    source = conflict.source_id or go_format.merge_source(conflict.id, target.audit.entries())
    if source:
        return ctx.store.locate(source)
    raise DossierError(
        "not_found",
        f"{conflict.id} does not say what was being merged. Discard it and merge again.",
    )


def _conflicts_between(ctx: Context, source: Folder, target: Folder) -> list[Conflict]:
    found = []
    for conflict in target.conflicts.all()[0]:
        try:
            if conflict.kind == MERGE and source_of(ctx, target, conflict).name == source.name:
                found.append(conflict)
        except DossierError:
            continue
    return found


def settlement_for(source: Folder, theirs: Document, target: Folder, ours: Document) -> Settlement:
    body = theirs.body
    for old_id, new_id in target.archive.renamed_ids(source.archive).items():
        body = body.replace(old_id, new_id)
    return combining.combine(ours.fields, ours.body, theirs.fields, body)


def proposal_for(ctx: Context, theirs: Document, ours: Document) -> Conflict:
    proposal = Conflict("", ours.id, MERGE, ctx.store.now(), ours.revision, theirs.body)
    return proposal._replace(actor=ctx.actor, source_id=theirs.id)


@contextmanager
def _both_locked(ctx: Context, source: Folder, target: Folder) -> Iterator[None]:
    first, second = sorted(
        (source, target), key=lambda folder: folder.name
    )  # one order, so no deadlock
    with writing(ctx, first), writing(ctx, second):
        yield


def merge(ctx: Context, source_ref: Ref, target_ref: Ref, answers: Answers = ()) -> Result[Saved]:
    source, target = ctx.store.locate(source_ref), ctx.store.locate(target_ref)

    def decide(settlement: Settlement, theirs: Document, ours: Document) -> Edit:
        known = _conflicts_between(ctx, source, target)
        warnings = _answer(settlement, answers, [conflict.id for conflict in known])
        if not settlement.undecided:
            return Edit(settlement.updates, settlement.body, warnings=warnings)
        conflict = (
            known[0] if known else open_conflict(ctx, target, ours, proposal_for(ctx, theirs, ours))
        )
        open_disputes = [settlement.disputes[n] for n in settlement.undecided]
        raise MergeDisputed(
            source_slug=source.slug,
            slug=target.slug,
            conflict_id=conflict.id,
            disputes=open_disputes,
        )

    return carry_out(ctx, source, target, decide)


def _answer(settlement: Settlement, answers: Answers, conflict_ids: Sequence[str]) -> list[str]:
    if isinstance(answers, Mapping):
        names = {name_key(d.title): n for n, d in enumerate(settlement.disputes)}
        for name, answer in answers.items():
            keys = (
                ("importance", "urgency")
                if name == "priority"
                else (name_key(name.replace("_", " ")),)
            )
            if not (indexes := [names[key] for key in keys if key in names]):
                raise invalid(
                    f'"{name}" is not in dispute. In dispute: {", ".join(names) or "nothing"}.'
                )
            for index in indexes:
                if side := KEEP.get(answer.strip().lower()):
                    settlement.pick(index, cast(Side, side))
                else:
                    settlement.edit(index, answer)
        return []
    if not answers:
        return []
    if not isinstance(answers, str) and (unknown := set(answers) - set(conflict_ids)):
        raise invalid(f"{', '.join(sorted(unknown))}: no such open conflict between these two.")
    side = KEEP[choice("side", answers, tuple(KEEP))] if isinstance(answers, str) else "both"
    return [
        f"The target's {title} stays: a dossier has only one."
        for title in settlement.pick_rest(cast(Side, side))
    ]


def refuse_merged(
    ctx: Context, source: Folder, theirs: Document, target: Folder, ours: Document
) -> None:
    """A source that already points at this target passes, so that an interrupted merge can finish."""
    if theirs.merged_into not in ("", ours.id):
        raise invalid(f"{source.slug} is already merged. {merged_warnings(ctx, theirs)[0]}")
    if ours.merged_into:
        raise invalid(f"{target.slug} is already merged. {merged_warnings(ctx, ours)[0]}")


def carry_out(ctx: Context, source: Folder, target: Folder, decide: Decide) -> Result[Saved]:
    """Artifacts, then the target, then the source. Run again after an interruption, it does what is left."""
    if source.path.resolve() == target.path.resolve():
        raise invalid("A dossier cannot be merged into itself.")
    with _both_locked(ctx, source, target):
        theirs, ours = source.read(), target.read()
        refuse_merged(ctx, source, theirs, target, ours)
        intent = files.read_record(source.path / INTENT) or {}
        taken_in = intent.get("source") == theirs.revision and intent.get("target") in (
            ours.revision,
            *target.revisions(),
        )
        result = Result(Saved(ours.id, target.slug, ours.revision, ours.revision))
        if not taken_in and not theirs.merged_into:
            result = _take_in(ctx, source, theirs, target, decide)
        if not theirs.merged_into:
            pointer = {
                "status": "archived",
                "next_action": f"{MERGED_INTO}{ours.id} ({target.slug})",
            }
            commit(
                ctx,
                source,
                lambda _: Edit(pointer, event="archived", touch=False, merged_into=ours.id),
            )
        for one, other in ((source, target), (target, source)):
            for conflict in _conflicts_between(ctx, one, other):
                other.conflicts.close(conflict.id)
        (source.path / INTENT).unlink(missing_ok=True)
    left = [
        name
        for name in ("conflicts", "chains", "plan")
        if set(files.names_in(source.path / name)) - {"resolved"}
    ]
    return result.warn(*(f"What is in {source.slug}/{name} stays there." for name in left))


def _take_in(
    ctx: Context, source: Folder, theirs: Document, target: Folder, decide: Decide
) -> Result[Saved]:
    def note_intent(new: Document) -> None:
        files.write(
            source.path / INTENT, json.dumps({"source": theirs.revision, "target": new.revision})
        )

    def edit_for(ours: Document) -> Edit:
        edit = decide(settlement_for(source, theirs, target, ours), theirs, ours)
        updates = checked(edit.updates, ctx.store.today())
        observe(ctx, target, ours)
        record(ctx, target, ours, "merge_started", f"Merging {source.slug}")
        copied.extend(target.archive.copy_from(source.archive))
        return edit._replace(
            updates=updates,
            event="merge_completed",
            message=f"Merged {source.slug}",
            before_commit=note_intent,
        )

    copied: list[str] = []
    done = commit(ctx, target, edit_for)
    seen.note_told(ctx, target, done.after)
    result = done.result._replace(data=done.result.data._replace(artifact_ids=copied))
    return result.warn(*body_warnings(ctx, target, done.after, done.before.body))
