"""The part of a topic's past that a team may see, told as if there were no other."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from dossier_core.store import eventlog
from dossier_core.store.audit_entry import Entry
from dossier_core.sync.ancestry import is_a_step

_ABOUT_CONFLICTS = "conflict_"


class Told(NamedTuple):
    """An event that the team lacks. `entry` names only events and versions that it may see."""

    entry: Entry
    is_whole: bool  # whether the version before it is the one that it was really made from


class TeamView(NamedTuple):
    revisions: set[str]
    told: list[Told]


def team_view(
    entries: Sequence[Entry],
    *,
    since: Collection[str],
    current: str,
    their_events: Collection[str],
    their_revisions: Collection[str],
) -> TeamView:
    """What was done in knowledge of the events `since`, and the current version if it stems
    from that. A version that another machine made meanwhile is earlier history too.
    """
    visible = set(their_revisions)
    # For each version and event, itself if the team sees it, or else its nearest that it does.
    versions: dict[str, tuple[str, ...]] = {revision: (revision,) for revision in visible}
    events: dict[str, tuple[str, ...]] = {}
    later: set[str] = set()
    making_current = _last_to_make(entries, current)
    told = []
    for entry in _share_first(entries, since):
        if entry.id in since or not later.isdisjoint(entry.follows):
            later.add(entry.id)
        made = entry.after_revision
        follows = _nearest(events, entry.follows)
        parents = _nearest(versions, entry.parents)
        if entry.id in since and not entry.makes_version:
            parents = versions.get(made, ())

        if entry.id in since:
            goes = True
        elif is_a_step(entry):
            is_wanted = entry.id in later or entry.id == making_current
            goes = is_wanted and bool(parents)
        else:
            goes = entry.id in later and made in visible and is_about_a_conflict(entry)

        if goes and entry.id not in their_events:
            told.append(_told(entry, parents=parents, follows=follows, is_first=entry.id in since))
        if goes or entry.id in their_events:
            events[entry.id] = (entry.id,)
        else:
            events[entry.id] = follows
        if goes and made:
            visible.add(made)
            versions[made] = (made,)
        elif entry.makes_version and made not in visible:
            versions[made] = parents
    return TeamView(revisions=visible, told=told)


def _share_first(entries: Sequence[Entry], since: Collection[str]) -> list[Entry]:
    """What another machine did meanwhile comes after the share, whatever its clock said."""
    past = eventlog.ancestry({entry.id: entry.follows for entry in entries}, since)
    return sorted(entries, key=lambda entry: entry.id not in past)


def is_about_a_conflict(entry: Entry) -> bool:
    return entry.event.startswith(_ABOUT_CONFLICTS)


def _last_to_make(entries: Sequence[Entry], revision: str) -> str:
    for entry in reversed(entries):
        if entry.makes_version and entry.after_revision == revision:
            return entry.id
    return ""


def _nearest(known: dict[str, tuple[str, ...]], names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(near for name in names for near in known.get(name, ())))


def _told(
    entry: Entry, *, parents: tuple[str, ...], follows: tuple[str, ...], is_first: bool
) -> Told:
    made = entry.after_revision
    brings_version = is_a_step(entry) or (is_first and parents != (made,))
    if not brings_version:
        return Told(entry._replace(follows=follows), is_whole=True)
    before = next(iter(parents), "")
    seen = entry._replace(before_revision=before, parents=parents, follows=follows)
    return Told(seen, is_whole=not is_first and before == entry.before_revision)
