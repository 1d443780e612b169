"""Keeping apart two topics that were made by hand, in two stores, in folders of one name.

Without an `id:` line a topic's id follows from its folder's name, so both have the same one.
"""

import re
from collections.abc import Set

from dossier_core.model.ids import derived_id
from dossier_core.model.notices import Notice
from dossier_core.service import teams
from dossier_core.service.commit import adopt, record, writing
from dossier_core.service.context import Context
from dossier_core.service.syncing import holdings, sharing
from dossier_core.service.syncing.team_parcel import last_events
from dossier_core.service.syncing.versions import (
    CURRENT,
    recorded_version,
    their_document,
    their_revisions,
)
from dossier_core.service.syncing.visit import Visit
from dossier_core.store import notes, shares
from dossier_core.store.folder import Folder
from dossier_core.store.sessions import SessionFile, sessions_of
from dossier_core.sync import ledger, paths, remotes
from dossier_core.sync.audit_logs import Logs
from dossier_core.sync.parcel import Parcel

_DERIVED = re.compile(r"dos_[0-9a-f]{26}")


def keep_apart(visit: Visit, moved: Set[str]) -> None:
    """Before what is personal is taken in, while every note here is still about our topic."""
    meeting = set(moved)
    if visit.remote.is_team:
        meeting |= sharing.shared_ids(visit.ctx, visit.remote.name) - visit.ledger.topics.keys()
    strangers = [
        topic_id
        for topic_id in sorted(meeting)
        if _DERIVED.fullmatch(topic_id) and not _has_met(visit, topic_id)
    ]
    if not strangers:
        return
    folders = holdings.survey(visit.ctx, visit.remote, visit.ledger).folders
    for topic_id in strangers:
        if topic_id in folders:
            folder = visit.ctx.store.folder(folders[topic_id])
            with visit.alone(paths.topic(topic_id), folder.slug):
                _meet(visit, folder, topic_id)


def _has_met(visit: Visit, topic_id: str) -> bool:
    """The ledger also lists a topic whose first push lost a race."""
    prefix = paths.topic(topic_id)
    return topic_id in visit.ledger.topics and bool(visit.files(visit.base_of(prefix), prefix))


def _meet(visit: Visit, folder: Folder, topic_id: str) -> None:
    theirs, _ = visit.topic_at(visit.tip, topic_id)
    if CURRENT not in theirs or _are_one_topic(folder, theirs):
        return
    if visit.remote.is_team:
        _part_from_a_teams(visit, folder, topic_id, theirs)
        return
    _stop_sharing(visit, folder, topic_id)
    _give_own_id(visit, folder)


def _are_one_topic(folder: Folder, theirs: Parcel) -> bool:
    """As when a store was copied: they say the same, or have a version or an event in common."""
    with folder.lock():
        ours = folder.read()
        revisions = {ours.revision, *folder.revisions()}
        logs = Logs(folder, theirs)
    other = their_document(folder, theirs)
    if ours.state == other.state or logs.our_ids & logs.their_ids:
        return True
    return not revisions.isdisjoint({other.revision, *their_revisions(theirs)})


def _part_from_a_teams(visit: Visit, folder: Folder, topic_id: str, theirs: Parcel) -> None:
    ctx, team = visit.ctx, visit.remote
    if _is_known_elsewhere(visit, topic_id):
        _stop_sharing(visit, folder, topic_id, team.id)
        message = (
            f"{team.name} has another {folder.slug}. Both were made by hand and have one id, so "
            "theirs does not come here and yours does not go. To exchange them, each of you "
            "copies the text into a new topic and shares that."
        )
        visit.notices.append(Notice("not_synced", message))
        return
    standing = shares.read(ctx.store.home).get((topic_id, team.id))
    if not standing or not standing.is_on:
        _give_own_id(visit, folder)
        return
    # The old id is now their topic's, which is shared from how the team has it.
    arrival = shares.Share(
        event=shares.SHARED,
        topic_id=topic_id,
        team_id=team.id,
        team=team.name,
        since=last_events(theirs),
    )
    _give_own_id(visit, folder)
    teams.note(ctx, arrival)
    sharing.begin_anew(ctx, folder, team, transcripts=standing.transcripts)


def _is_known_elsewhere(visit: Visit, topic_id: str) -> bool:
    """Then it has to keep its id, or it would come back from there as a second topic."""
    home = visit.ctx.store.home
    others = [remote for remote in remotes.all(home) if remote.name != visit.remote.name]
    if any(topic_id in ledger.load(home, remote.name).topics for remote in others):
        return True
    return bool(set(teams.teams_of(visit.ctx, topic_id)) - {visit.remote.name})


def _stop_sharing(visit: Visit, folder: Folder, topic_id: str, team_id: str = "") -> None:
    ended = teams.end(visit.ctx, topic_id, team_id)
    if ended:
        stopped = teams.Stopped(id=topic_id, slug=folder.slug, teams=ended)
        visit.notices.append(Notice("no_longer_shared", stopped.describe()))


def _give_own_id(visit: Visit, folder: Folder) -> None:
    """The id follows from the first version, so copies of this store arrive at the same one."""
    ctx = visit.ctx._replace(actor="sync")
    with notes.locked(ctx.store), writing(ctx, folder):
        current = recorded_version(ctx, folder)
        revisions = (entry.after_revision for entry in folder.audit.entries())
        first = next(filter(None, revisions), current.revision)
        own_id = derived_id("dos", f"{current.id} {first}")
        _point_at(ctx, own_id, instead_of=current.id)
        healed = current.revised({}, body=None, now=None)
        new = healed.with_header(healed.header.edited({"id": own_id}))
        folder.keep(current)
        folder.keep(new)
        visit.notices += adopt(ctx, folder, current, new)
        message = "got its own id, since another topic had the same"
        record(ctx, folder, new, "save", message, before=current.revision, edited=())
    visit.ledger.topics.pop(current.id, None)


def _point_at(ctx: Context, topic_id: str, *, instead_of: str) -> None:
    for note in notes.read_all(ctx.store).readable:
        if note.topic == instead_of:
            notes.mark(ctx.store, note, note.state, topic=topic_id, person=note.person)
    for session in sessions_of(ctx.store, instead_of):
        SessionFile(ctx.store.home, session.session_id).update({"dossier_id": topic_id})
