"""The second half of a round: working out what the remote lacks, and pushing it."""

from typing import NamedTuple

from dossier_core.model.notices import Notice
from dossier_core.model.references import slug_of
from dossier_core.service.syncing import personal, sharing, topic_files
from dossier_core.service.syncing.holdings import Holdings
from dossier_core.service.syncing.taking import unreadable_trouble
from dossier_core.service.syncing.versions import our_version
from dossier_core.service.syncing.visit import Visit
from dossier_core.service.teams import Stopped
from dossier_core.store.folder import Folder
from dossier_core.sync import folder_names, ledger, paths
from dossier_core.sync.ledger import UNSENT, Topic
from dossier_core.sync.parcel import Outgoing, Parcel


class _Ours(NamedTuple):
    writes: Outgoing
    signature: str  # from before the files were read, so that no later change is missed


def send(visit: Visit, holdings: Holdings, also: Outgoing) -> bool:
    """False if someone else pushed first."""
    home = visit.ctx.store.home
    _note_what_stays(visit, holdings)
    writes = dict(also)
    going = {}
    for topic_id, ours in _topics(visit, holdings).items():
        topic = Topic(folder=holdings.folders[topic_id], signature=ours.signature)
        if ours.writes:
            going[topic_id] = topic
            writes |= paths.under(paths.topic(topic_id), ours.writes)
        else:
            visit.ledger.topics[topic_id] = topic
    _note_sharing_that_ended(visit, holdings)
    own = _personal(visit)
    writes |= paths.under(paths.PERSONAL, own.writes)
    if not own.writes:
        visit.ledger.personal = own.signature
    if writes and not _pushed(visit, writes):
        return False
    visit.ledger.topics.update(going)
    visit.ledger.personal = own.signature
    ledger.save(home, visit.remote.name, visit.ledger)
    visit.sent.update(map(paths.topic, going))
    if own.writes:
        visit.sent.add(paths.PERSONAL)
    return True


def _pushed(visit: Visit, writes: Outgoing) -> bool:
    commit = visit.clone.commit(visit.tip or None, writes, author=visit.ctx.author)
    visit.ledger.pushing = commit
    ledger.save(visit.ctx.store.home, visit.remote.name, visit.ledger)
    if not visit.clone.push(commit):
        return False
    visit.ledger.commit = commit
    visit.ledger.pushing = ""
    return True


def _note_what_stays(visit: Visit, holdings: Holdings) -> None:
    for topic_id in holdings.unreadable:
        if holdings.is_for_remote(topic_id):
            visit.troubles[paths.topic(topic_id)] = unreadable_trouble(holdings, topic_id)
    for name, topic_id in holdings.copies.items():
        if holdings.is_for_remote(topic_id):
            visit.troubles[name] = (
                f"{name} is not synced, since it repeats another topic's id. "
                "Delete its `id:` line so that it gets its own."
            )


def _note_sharing_that_ended(visit: Visit, holdings: Holdings) -> None:
    if holdings.shared is None:
        return
    team = visit.remote.name
    for topic_id in holdings.shared - sharing.shared_ids(visit.ctx, team):
        if topic_id in holdings.folders:
            slug = slug_of(holdings.folders[topic_id])
            stopped = Stopped(id=topic_id, slug=slug, teams=[team])
            visit.notices.append(Notice("no_longer_shared", stopped.describe()))


def _topics(visit: Visit, holdings: Holdings) -> dict[str, _Ours]:
    found = {}
    for topic_id, known in visit.ledger.topics.items():
        name = holdings.folders.get(topic_id)
        # What could not be taken in must not be written over.
        if not name or known.signature != UNSENT or paths.topic(topic_id) in visit.troubles:
            continue
        with visit.alone(paths.topic(topic_id), slug_of(name)):
            found[topic_id] = _topic(visit, holdings, topic_id, visit.ctx.store.folder(name))
    return found


def _topic(visit: Visit, holdings: Holdings, topic_id: str, folder: Folder) -> _Ours:
    theirs, _ = visit.topic_at(visit.tip, topic_id)
    signature = holdings.signature(topic_id, folder.path)
    writes = _lacking(visit, folder, theirs)
    after = holdings.signature(topic_id, folder.path)
    if after != signature:  # as when that put a hand edit on the record
        signature = after
        writes = _lacking(visit, folder, theirs)
    _note_held_back(visit, paths.topic(topic_id), _too_large(visit, folder))
    if writes or theirs:
        writes |= _name(visit, topic_id, folder)
    return _Ours(writes=writes, signature=signature)


def _too_large(visit: Visit, folder: Folder) -> list[Notice]:
    if visit.remote.is_team:
        return sharing.too_large_for_team(folder)
    return topic_files.held_back(folder)


def _note_held_back(visit: Visit, prefix: str, notices: list[Notice]) -> None:
    visit.ledger.held_back.pop(prefix, None)
    if notices:
        visit.ledger.held_back[prefix] = list(map(str, notices))


def _lacking(visit: Visit, folder: Folder, theirs: Parcel) -> Outgoing:
    if visit.remote.is_team:
        return sharing.for_team(visit.ctx, folder, visit.remote.name, theirs)
    return our_version(visit.ctx, folder, theirs) | topic_files.our_files(folder, theirs)


def _name(visit: Visit, topic_id: str, folder: Folder) -> Outgoing:
    """A team keeps the first name that it was given."""
    stored = None
    if visit.tip:
        stored = visit.clone.file(visit.tip, paths.topic(topic_id) + paths.FOLDER)
    if visit.remote.is_team:
        return {} if stored else {paths.FOLDER: folder_names.content_for(folder.slug)}
    content = folder_names.content_for(folder.name)
    if stored and (stored.holds(content) or not folder_names.can_travel(folder.name)):
        return {}
    return {paths.FOLDER: content}


def _personal(visit: Visit) -> _Ours:
    unchanged = _Ours(writes={}, signature=visit.ledger.personal)
    if visit.remote.is_team or unchanged.signature != UNSENT or paths.PERSONAL in visit.troubles:
        return unchanged
    with visit.alone(paths.PERSONAL, "What is personal"):
        signature = personal.signature(visit.ctx.store.home)
        theirs, _ = visit.personal_at(visit.tip)
        _note_held_back(visit, paths.PERSONAL, personal.held_back(visit.ctx))
        return _Ours(writes=personal.our_personal(visit.ctx, theirs), signature=signature)
    return unchanged
