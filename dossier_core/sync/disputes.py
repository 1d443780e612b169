"""The conflicts that sync opens. Two machines that meet the same dispute give it the same id.

Such a conflict has no base. It proposes the merged version with the other side of each dispute, so
that is all that it shows, and all that settling it can change.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from dossier_core.model.ids import derived_id
from dossier_core.model.proposal import Proposal, State
from dossier_core.model.reconcile import reconcile
from dossier_core.model.settlement import Dispute
from dossier_core.store.audit import Entry
from dossier_core.store.audit_entry import SYNC_MERGE
from dossier_core.store.conflicts import EDIT, Conflict
from dossier_core.store.document import Document
from dossier_core.sync.ancestry import Ancestry
from dossier_core.sync.audit_logs import Logs
from dossier_core.sync.version_merge import Merged

Find = Callable[[str], Document | None]
_VERSIONS_OPENED = 30


def of_merge(merged: Merged, base: Document | None, ancestry: Ancestry, find: Find) -> Conflict:
    standing, proposing = merged.standing, merged.proposing
    origin = base.revision if base else standing.revision + proposing.revision
    sides = [(dispute.title, dispute.current, dispute.proposed) for dispute in merged.disputes]
    dispute = merged.disputes[0]
    return _conflict(
        derived_id("conf", repr((origin, sides))),
        merged.version,
        merged.proposed,
        stands=_writer(dispute, dispute.current, standing, proposing, ancestry, find),
        proposes=_writer(dispute, dispute.proposed, proposing, standing, ancestry, find),
    )


def _conflict(
    conflict_id: str, version: Document, proposed: State, *, stands: Entry, proposes: Entry
) -> Conflict:
    return Conflict(
        id=conflict_id,
        dossier_id=version.id,
        kind=EDIT,
        ts=proposes.ts,
        base_revision="",
        body=None if proposed.body == version.body else proposed.body,
        fields=version.fields.changes_to(proposed.fields),
        actor=proposes.author or "sync",
        refused_at=version.revision,
        author=proposes.author,
        current_author=stands.author,
        current_ts=stands.ts,
    )


def _writer(
    dispute: Dispute, text: str, side: Document, rival: Document, ancestry: Ancestry, find: Find
) -> Entry:
    """The event that wrote this side of the dispute, or else the side's last."""
    steps = ancestry.only_in(side.revision, not_in=rival.revision)
    changes = [entry for entry in steps if entry.event != SYNC_MERGE]
    for entry in changes[:_VERSIONS_OPENED]:
        before, after = find(entry.before_revision), find(entry.after_revision)
        if before and after and _wrote(dispute, text, before, after):
            return entry
    return next(iter(changes), Entry(ts=side.last_touched_at, event=""))


def _wrote(dispute: Dispute, text: str, before: Document, after: Document) -> bool:
    if dispute.field:
        return dispute.field in before.fields.changes_to(after.fields)
    if text.strip():
        return text.strip() in after.body and text.strip() not in before.body
    return False


def of_rival_settlements(logs: Logs, version: Document, find: Find) -> Iterator[Conflict]:
    """Where both sides settled one conflict apart: what `version` lacks of either's outcome.

    The versions cannot show this, since keeping the current side makes none.
    """
    settlements = [entry for entry in logs.entries if entry.settles]
    ours = [entry for entry in settlements if entry.id not in logs.their_ids]
    theirs = [entry for entry in settlements if entry.id not in logs.our_ids]
    for one, other in product(ours, theirs):
        if one.settles == other.settles:
            yield from _outvoted(version, find, stands=one, proposes=other)
            yield from _outvoted(version, find, stands=other, proposes=one)


def _outvoted(
    version: Document, find: Find, *, stands: Entry, proposes: Entry
) -> Sequence[Conflict]:
    names = (stands.before_revision, stands.after_revision)
    names_proposed = (proposes.before_revision, proposes.after_revision)
    states = [found.state for found in map(find, (*names, *names_proposed)) if found]
    if len(states) < 4:
        return []
    start, outcome, other_start, other_outcome = states
    # Each settled on a version of their own, so the two outcomes are compared on one of those.
    wanted = _replayed(other_start, other_outcome, onto=start)
    proposed = _replayed(outcome, wanted, onto=version.state)
    if _says_the_same(proposed, version.state):
        return []
    conflict_id = derived_id("conf", stands.id + proposes.id)
    return [_conflict(conflict_id, version, proposed, stands=stands, proposes=proposes)]


def _replayed(before: State, after: State, *, onto: State) -> State:
    proposal = Proposal(base=before, body=after.body, fields=before.fields.changes_to(after.fields))
    settlement = reconcile(proposal, onto, by_entry=True)
    settlement.pick_rest("proposed")
    return State(fields=onto.fields.updated(settlement.updates), body=settlement.body)


def _says_the_same(one: State, other: State) -> bool:
    return one.fields == other.fields and one.body.split() == other.body.split()
