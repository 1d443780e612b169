"""The merge of two versions of a `dossier.md`. Its bytes are the same whichever side makes it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.fields import Fields
from dossier_core.model.proposal import Proposal, State
from dossier_core.model.reconcile import reconcile
from dossier_core.model.settlement import Dispute, Settlement
from dossier_core.model.tags import TagChange
from dossier_core.store.document import PRIORITY_CHOSEN, TAGS, Document
from dossier_core.store.yamltext import YamlError, YamlText, text_of
from dossier_core.sync.ancestry import Ancestry

_LATER_HOLDS = ("updated_at", "last_touched_at")
# These follow from the fields, or never clash.
_MERGED_APART = {*Fields._fields, *_LATER_HOLDS, "id", "priority"}
_NEVER_CLASH = ("created_at", "slug", "private", PRIORITY_CHOSEN)
_QUESTIONS = "open_questions"
_DEEPEST_CRISS_CROSS = 20


class Merged(NamedTuple):
    version: Document  # with the standing side of every dispute
    standing: Document  # the side that was written first
    proposing: Document
    disputes: Sequence[Dispute]
    proposed: State  # `version` with the other side of every dispute
    keys_kept: Sequence[str]  # other frontmatter keys that both changed; the standing value holds


def merge(base: Document | None, one: Document, other: Document) -> Merged:
    """With no base, every difference is a dispute."""
    standing, proposing = sorted(map(_timeless, (one, other)), key=_order)
    settlement = _settlement(base, standing, proposing)
    limits.BODY.check(len(settlement.body.encode()))
    keys_taken, keys_kept = _other_keys(base, standing, proposing)
    times = [key for key in _LATER_HOLDS if _time(proposing, key) > _time(standing, key)]
    header = standing.header.with_entries_of(proposing.header, [*times, *keys_taken])
    header = _with_tags_merged(header, base, standing, proposing)
    header = _with_new_comments(header, base, proposing)
    version = standing.with_header(header).revised(
        settlement.updates,
        settlement.body,
        now=None,
        merged_into=text_of(header.values.get("merged_into")),
    )
    settlement.pick_rest("proposed")
    return Merged(
        version=version,
        standing=standing,
        proposing=proposing,
        disputes=settlement.disputes,
        proposed=State(fields=version.fields.updated(settlement.updates), body=settlement.body),
        keys_kept=keys_kept,
    )


def _timeless(version: Document) -> Document:
    """Without its file's time, which differs between machines."""
    return Document(version.content, version.path, version.stored_slug)


def _order(version: Document) -> tuple[datetime, str]:
    return version.last_touched_at, version.revision


def _time(version: Document, key: str) -> datetime:
    moment: datetime = getattr(version, key)
    return moment


def _settlement(base: Document | None, standing: Document, proposing: Document) -> Settlement:
    fields = standing.fields.changes_to(proposing.fields)
    if _QUESTIONS not in standing.header.values and _QUESTIONS not in proposing.header.values:
        fields.pop(_QUESTIONS, None)  # they are a section of the body, and merge as that
    proposal = Proposal(base=base.state if base else None, body=proposing.body, fields=fields)
    return reconcile(proposal, standing.state, by_entry=True)


def _other_keys(
    base: Document | None, standing: Document, proposing: Document
) -> tuple[list[str], list[str]]:
    """The keys to take from the proposing side, and those that both sides changed."""
    was = base.header.values if base else {}
    mine, other = standing.header.values, proposing.header.values
    taken = []
    kept = []
    for key in {**other, **mine}:
        if key in _MERGED_APART or other.get(key) in (mine.get(key), was.get(key)):
            continue
        makes_private = key == "private" and proposing.private
        chooses = key == PRIORITY_CHOSEN and proposing.marks_priority_chosen
        outlives_a_removal = key not in mine
        if mine.get(key) == was.get(key) or makes_private or chooses or outlives_a_removal:
            taken.append(key)
        elif key in other and key not in (*_NEVER_CLASH, TAGS):
            kept.append(key)
    return taken, kept


def _with_tags_merged(
    header: YamlText, base: Document | None, standing: Document, proposing: Document
) -> YamlText:
    """Each side's additions and removals hold. A list that is right already keeps its spelling."""
    was = base.tags if base else ()
    wanted = TagChange.between(was, proposing.tags).applied_to(standing.tags)
    so_far = standing.with_header(header)
    return so_far.header_with(TagChange.between(so_far.tags, wanted), priority_chosen=None)


def _with_new_comments(header: YamlText, base: Document | None, proposing: Document) -> YamlText:
    known = set(header.text.split("\n"))
    if base:
        known.update(base.header.text.split("\n"))
    lines = proposing.header.text.split("\n")
    added = [f"{line}\n" for line in lines if line.startswith("#") and line not in known]
    with suppress(YamlError):
        commented = YamlText(header.text + "".join(added))
        if commented.values == header.values:
            return commented
    return header


def base_of(
    ancestry: Ancestry,
    ones: Sequence[str],
    others: Sequence[str],
    find: Callable[[str], Document | None],
    is_kept: Callable[[str], bool],
    depth: int = 0,
) -> Document | None:
    """The nearest common ancestor or, where there are several, their own merge."""
    base = None
    joined: list[str] = []
    for revision in ancestry.bases(ones, others, is_kept):
        version = find(revision)
        if not version:
            continue
        if base and depth < _DEEPEST_CRISS_CROSS:
            earlier = base_of(ancestry, joined, [revision], find, is_kept, depth + 1)
            version = merge(earlier, base, version).version
        elif base:
            return None
        base = version
        joined.append(revision)
    return base
