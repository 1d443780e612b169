"""The one merge of a proposal into the current version, for saving and for settling a conflict."""

from collections.abc import Sequence

from dossier_core.model import sections
from dossier_core.model.fields import Fields, Value
from dossier_core.model.merge import Part, merge_bodies
from dossier_core.model.proposal import Proposal, State
from dossier_core.model.sections import SectionEdit, heading_key
from dossier_core.model.settlement import Dispute, Settlement, merge_fields

_QUESTIONS = "open_questions"


def reconcile(
    proposal: Proposal, current: State, *, by_entry: bool, refused_at: State | None = None
) -> Settlement:
    """What merges by itself, and what is in dispute.

    A save is not merged `by_entry`: a section or field that both changed is for a person to see.
    `refused_at` is the version that turned the proposal into a conflict. Settling that conflict
    undoes nothing that came later.
    """
    parts = _merged_body(proposal, current.body, by_entry, refused_at)
    updates, disputes = _merged_fields(proposal, current.fields, by_entry, refused_at)
    return Settlement(parts, updates, disputes)


def _merged_body(
    proposal: Proposal, current: str, by_entry: bool, refused_at: State | None
) -> list[Part]:
    base = proposal.base.body if proposal.base else None
    then = refused_at.body if refused_at else current
    proposed = proposal.body
    if proposal.edits:
        plain, contested = _sorted_edits(proposal.edits, base, current)
        current = sections.apply(current, plain)
        if contested:
            proposed = sections.apply(then if base is None else base, contested)
    if proposed is None:
        return [current]
    return merge_bodies(base, current, proposed, by_line=by_entry, refused_at=then)


def _sorted_edits(
    edits: Sequence[SectionEdit], base: str | None, current: str
) -> tuple[list[SectionEdit], list[SectionEdit]]:
    """The edits that apply as they are, and those that replace what someone else has changed."""
    replaced = {heading_key(edit.heading) for edit in edits if edit.replace}
    if base == current or not replaced:
        return list(edits), []
    if base is None:
        contested, resent = replaced, set[str]()
    else:
        was = _contents(base)
        now = _contents(current)
        wanted = _contents(sections.apply(base, edits))
        resent = {key for key in replaced if wanted.get(key) == was.get(key)}
        contested = {key for key in replaced - resent if now.get(key) != was.get(key)}
    return (
        [edit for edit in edits if heading_key(edit.heading) not in contested | resent],
        [edit for edit in edits if heading_key(edit.heading) in contested],
    )


def _contents(body: str) -> dict[str, str]:
    return {
        section.name: section.content.replace("\r\n", "\n").strip()
        for section in sections.split(body)
        if not section.repeat
    }


def _merged_fields(
    proposal: Proposal, current: Fields, by_entry: bool, refused_at: State | None
) -> tuple[dict[str, Value], list[Dispute]]:
    base = proposal.base.fields if proposal.base else None
    wanted = dict(proposal.fields)
    if refused_at and not base:
        # With no base, only a value that differed from the dossier's can have been a change.
        wanted = refused_at.fields.changes_to(refused_at.fields.updated(wanted))
    updates, disputes = merge_fields(base, current, wanted)
    if by_entry and base and any(dispute.field == _QUESTIONS for dispute in disputes):
        questions = _merged_questions(base, current, base.updated(wanted))
        if questions is not None:
            updates[_QUESTIONS] = questions
            disputes = [dispute for dispute in disputes if dispute.field != _QUESTIONS]
    return updates, disputes


def _merged_questions(base: Fields, current: Fields, proposed: Fields) -> tuple[str, ...] | None:
    """None if both may have reworded the same question."""
    was, ours, theirs = base.open_questions, current.open_questions, proposed.open_questions
    both_dropped_one = any(asked not in ours and asked not in theirs for asked in was)
    added = [asked for asked in theirs if asked not in was and asked not in ours]
    if both_dropped_one and added and not set(ours) <= set(was):
        return None
    kept = [asked for asked in ours if asked in theirs or asked not in was]
    return (*kept, *added)
