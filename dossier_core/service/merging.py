"""Merging one topic into another. The source is archived with a pointer; nothing is deleted."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from dossier_core.chains import memory
from dossier_core.model import combining
from dossier_core.model.aliases import AliasChange
from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.fields import MERGED_INTO, Updates, checked, choice
from dossier_core.model.notices import Notice
from dossier_core.model.references import Ref
from dossier_core.model.result import Result
from dossier_core.model.settlement import Settlement, Side
from dossier_core.model.tags import TagChange
from dossier_core.model.text import name_key
from dossier_core.service import chain_memory, seen
from dossier_core.service.checks import body_warnings, merged_warnings
from dossier_core.service.commit import Edit, Saved, commit, observe, open_conflict, record, writing
from dossier_core.service.context import Context
from dossier_core.service.outcomes import MergeDisputed
from dossier_core.service.teams import teams_of
from dossier_core.store import files, go_format
from dossier_core.store.conflicts import MERGE, Conflict
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.yamltext import YamlText

KEEP: dict[str, Side] = {"target": "current", "source": "proposed", "both": "both"}
# A file in the source's folder while a merge is under way. It says which revision of the target
# will hold which revision of the source.
INTENT = ".merging"

# One side for everything; or the ids of the conflicts to settle by keeping both; or a side or a
# text for each dispute.
Answers = str | Sequence[str] | Mapping[str, str]
# Given the source's version (`theirs`) and the target's (`ours`), it makes the choices and answers
# the edit for the target.
Decide = Callable[[Settlement, Document, Document], Edit]


def source_of(ctx: Context, target: Folder, conflict: Conflict) -> Folder:
    source = conflict.source_id or go_format.merge_source(conflict.id, target.audit.entries())
    if source:
        return ctx.store.locate(source)
    raise DossierError(
        "not_found",
        f"{conflict.id} does not say what was being merged. Discard it and merge again.",
    )


def _is_merge_from(ctx: Context, source: Folder, target: Folder, conflict: Conflict) -> bool:
    if conflict.kind != MERGE:
        return False
    try:
        return source_of(ctx, target, conflict).name == source.name
    except DossierError:
        return False


def _conflicts_between(ctx: Context, source: Folder, target: Folder) -> list[Conflict]:
    conflicts, _unreadable = target.conflicts.all()
    return [conflict for conflict in conflicts if _is_merge_from(ctx, source, target, conflict)]


def settlement_for(source: Folder, theirs: Document, target: Folder, ours: Document) -> Settlement:
    body = theirs.body
    for old_id, new_id in target.archive.renamed_ids(source.archive).items():
        body = body.replace(old_id, new_id)
    return combining.combine(ours.fields, ours.body, theirs.fields, body)


def proposal_for(ctx: Context, theirs: Document, ours: Document) -> Conflict:
    return Conflict(
        id="",
        dossier_id=ours.id,
        kind=MERGE,
        ts=ctx.store.now(),
        base_revision=ours.revision,
        body=theirs.body,
        actor=ctx.actor,
        source_id=theirs.id,
    )


@contextmanager
def _both_locked(ctx: Context, source: Folder, target: Folder) -> Iterator[None]:
    """Always in the same order, so that two merges cannot deadlock."""
    first, second = sorted((source, target), key=lambda folder: folder.name)
    with writing(ctx, first), writing(ctx, second):
        yield


def merge(ctx: Context, source_ref: Ref, target_ref: Ref, answers: Answers = ()) -> Result[Saved]:
    """Raises `MergeDisputed` if the answers leave something undecided."""
    source = ctx.store.locate(source_ref)
    target = ctx.store.locate(target_ref)

    def decide(settlement: Settlement, theirs: Document, ours: Document) -> Edit:
        already_open = _conflicts_between(ctx, source, target)
        warnings = _apply_answers(settlement, answers, [conflict.id for conflict in already_open])
        if not settlement.undecided:
            return Edit(updates=settlement.updates, body=settlement.body, warnings=warnings)
        if already_open:
            conflict = already_open[0]
        else:
            conflict = open_conflict(ctx, target, ours, proposal_for(ctx, theirs, ours))
        raise MergeDisputed(
            source_slug=source.slug,
            slug=target.slug,
            conflict_id=conflict.id,
            disputes=[settlement.disputes[index] for index in settlement.undecided],
        )

    return carry_out(ctx, source, target, decide)


def _apply_answers(
    settlement: Settlement, answers: Answers, conflict_ids: Sequence[str]
) -> list[Notice]:
    if not answers:
        return []
    if isinstance(answers, Mapping):
        _answer_each(settlement, answers)
        return []
    if isinstance(answers, str):
        side = KEEP[choice("side", answers, tuple(KEEP))]
    else:
        _require_open(answers, conflict_ids)
        side = "both"
    staying = settlement.pick_rest(side)
    return [
        Notice("value_kept", f"The target's {title} stays: a dossier has only one.")
        for title in staying
    ]


def _require_open(given_ids: Sequence[str], open_ids: Sequence[str]) -> None:
    unknown = sorted(set(given_ids) - set(open_ids))
    if unknown:
        raise invalid(f"{', '.join(unknown)}: no such open conflict between these two.")


def _answer_each(settlement: Settlement, answers: Mapping[str, str]) -> None:
    for name, answer in answers.items():
        side = KEEP.get(answer.strip().lower())
        for index in _disputes_named(settlement, name):
            if side:
                settlement.pick(index, side)
            else:
                settlement.edit(index, answer)


def _disputes_named(settlement: Settlement, name: str) -> list[int]:
    """Their indexes. `priority` names two fields."""
    index_of = {name_key(dispute.title): index for index, dispute in enumerate(settlement.disputes)}
    if name == "priority":
        keys = ["importance", "urgency"]
    else:
        keys = [name_key(name.replace("_", " "))]
    indexes = [index_of[key] for key in keys if key in index_of]
    if not indexes:
        in_dispute = ", ".join(index_of) or "nothing"
        raise invalid(f'"{name}" is not in dispute. In dispute: {in_dispute}.')
    return indexes


def refuse_merged(
    ctx: Context, source: Folder, theirs: Document, target: Folder, ours: Document
) -> None:
    """Refuse what is merged already, or would change who can read it.

    A source that points at this target passes, so that an interrupted merge can finish.
    """
    if theirs.merged_into not in ("", ours.id):
        raise _already_merged(ctx, source, theirs)
    if ours.merged_into:
        raise _already_merged(ctx, target, ours)
    if theirs.private and not ours.private and not theirs.merged_into:
        raise _would_publish(source, target)
    if not theirs.merged_into:
        _require_same_readers(ctx, source, theirs, target, ours)


def _require_same_readers(
    ctx: Context, source: Folder, theirs: Document, target: Folder, ours: Document
) -> None:
    of_source = set(teams_of(ctx, theirs.id))
    of_target = set(teams_of(ctx, ours.id))
    if of_target - of_source:
        team = min(of_target - of_source)
        raise invalid(
            f"{target.slug} is shared with {team} and {source.slug} is not, so merging would "
            f"publish it. Share {source.slug} first."
        )
    if of_source - of_target:
        team = min(of_source - of_target)
        raise invalid(
            f"{source.slug} is shared with {team}, who cannot follow it into {target.slug}. "
            f"Share {target.slug} first, or run `dossier share {source.slug} --stop`."
        )


def _would_publish(source: Folder, target: Folder) -> DossierError:
    return invalid(
        f"{source.slug} is private and {target.slug} is not, so merging would publish it. "
        f"Make {target.slug} private first, or merge it into {source.slug} instead."
    )


def _already_merged(ctx: Context, folder: Folder, version: Document) -> DossierError:
    [where_to_go] = merged_warnings(ctx, version)
    return invalid(f"{folder.slug} is already merged. {where_to_go}")


def carry_out(ctx: Context, source: Folder, target: Folder, decide: Decide) -> Result[Saved]:
    """Write the artifacts, then the target, then the source.

    Run again after an interruption, it does what is left.
    """
    if source.path.resolve() == target.path.resolve():
        raise invalid("A dossier cannot be merged into itself.")
    with _both_locked(ctx, source, target):
        theirs = source.read()
        ours = target.read()
        refuse_merged(ctx, source, theirs, target, ours)
        if _is_taken_in(source, theirs, target, ours) or theirs.merged_into:
            unchanged = Saved(
                id=ours.id,
                slug=target.slug,
                revision=ours.revision,
                previous_revision=ours.revision,
            )
            result = Result(unchanged)
        else:
            result = _take_in(ctx, source, theirs, target, decide)
        if not theirs.merged_into:
            result = result.warn(*chain_memory.carry_over(source, target))
            _archive_with_pointer(ctx, source, target, target_id=ours.id)
        _close_merge_conflicts(ctx, source=source, target=target)
        _close_merge_conflicts(ctx, source=target, target=source)
        (source.path / INTENT).unlink(missing_ok=True)
    return result.warn(*_left_behind(source))


def _is_taken_in(source: Folder, theirs: Document, target: Folder, ours: Document) -> bool:
    """Whether an interrupted merge got as far as writing the target."""
    intent = files.read_record(source.path / INTENT) or {}
    if intent.get("source") != theirs.revision:
        return False
    return intent.get("target") in (ours.revision, *target.revisions())


def _take_in(
    ctx: Context, source: Folder, theirs: Document, target: Folder, decide: Decide
) -> Result[Saved]:
    copied_ids: list[str] = []

    def note_intent(new: Document) -> None:
        intent = {"source": theirs.revision, "target": new.revision}
        files.write(source.path / INTENT, json.dumps(intent))

    def edit_for(ours: Document) -> Edit:
        settlement = settlement_for(source, theirs, target, ours)
        edit = decide(settlement, theirs, ours)
        updates = checked(edit.updates, ctx.store.today())
        observe(ctx, target, ours)
        record(ctx, target, ours, "merge_started", f"Merging {source.slug}")
        copied_ids.extend(target.archive.copy_from(source.archive))
        return edit._replace(
            updates=updates,
            header=_header_of_both(theirs, ours),
            event="merge_completed",
            message=f"Merged {source.slug}",
            before_commit=note_intent,
        )

    done = commit(ctx, target, edit_for)
    seen.note_told(ctx, target, done.after)
    saved = done.result.data._replace(artifact_ids=copied_ids)
    result = done.result._replace(data=saved)
    return result.warn(*body_warnings(ctx, target, done.after, done.before.body))


def _header_of_both(theirs: Document, ours: Document) -> YamlText:
    return ours.header_with(
        TagChange(add=theirs.tags),
        priority_chosen=ours.marks_priority_chosen or theirs.marks_priority_chosen,
        alias_change=AliasChange(add=theirs.aliases),
    )


def _archive_with_pointer(ctx: Context, source: Folder, target: Folder, *, target_id: str) -> None:
    pointer: Updates = {
        "status": "archived",
        "next_action": f"{MERGED_INTO}{target_id} ({target.slug})",
    }
    edit = Edit(updates=pointer, event="archived", touch=False, merged_into=target_id)
    commit(ctx, source, lambda _: edit)


def _close_merge_conflicts(ctx: Context, *, source: Folder, target: Folder) -> None:
    for conflict in _conflicts_between(ctx, source, target):
        target.conflicts.close(conflict.id)


def _left_behind(source: Folder) -> list[Notice]:
    warnings = []
    for name in ("conflicts", "chains", "plan"):
        contents = set(files.names_in(source.path / name)) - {"resolved", memory.NAME}
        if contents:
            warnings.append(Notice("file_kept", f"What is in {source.slug}/{name} stays there."))
    return warnings
