"""The first half of a round: taking in what the remote has."""

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.references import FolderName, slug_of
from dossier_core.service.syncing import holdings as held
from dossier_core.service.syncing import namesakes, personal, settling_in, sharing
from dossier_core.service.syncing.holdings import Holdings
from dossier_core.service.syncing.topic_files import take_files
from dossier_core.service.syncing.versions import take_version
from dossier_core.service.syncing.visit import Visit
from dossier_core.sync import folder_names, paths, signatures
from dossier_core.sync.failures import SyncFailure
from dossier_core.sync.ledger import UNSENT, Topic, note_personal_taken
from dossier_core.sync.parcel import Parcel


def take_in(visit: Visit) -> Holdings:
    """Afterwards the ledger stands at the tip, and marks as unsent all that may have to go."""
    ledger = visit.ledger
    moved = list(ledger.behind)
    if visit.tip and visit.tip != ledger.commit:
        moved += visit.clone.changed(ledger.commit or None, visit.tip)
    namesakes.keep_apart(visit, paths.topic_ids(moved))
    if not visit.remote.is_team:
        _take_personal(visit, has_moved=any(path.startswith(paths.PERSONAL) for path in moved))
    holdings = held.survey(visit.ctx, visit.remote, ledger)
    _take_topics(visit, holdings, moved=paths.topic_ids(moved))
    ledger.behind = {prefix: visit.base_of(prefix) for prefix in visit.troubles}
    ledger.commit = visit.tip
    return holdings


def _take_personal(visit: Visit, *, has_moved: bool) -> None:
    before = personal.signature(visit.ctx.store.home)
    if not has_moved and before == visit.ledger.personal:
        return
    visit.ledger.personal = UNSENT
    with visit.alone(paths.PERSONAL, "What is personal"):
        theirs, notices = visit.personal_at(visit.tip)
        base, _ = visit.personal_at(visit.clean_base_of(paths.PERSONAL))
        visit.notices += [*notices, *personal.take_personal(visit.ctx, theirs, base)]
    if has_moved and personal.signature(visit.ctx.store.home) != before:
        visit.received.add(paths.PERSONAL)
        if paths.PERSONAL not in visit.troubles:
            note_personal_taken(visit.ctx.store.home, visit.remote.name, commit=visit.tip)


def _take_topics(visit: Visit, holdings: Holdings, moved: set[str]) -> None:
    ledger = visit.ledger
    gone = ledger.topics.keys() - holdings.folders.keys() - holdings.unreadable.keys()
    # One that changed here may be an older copy put back, which must not go out as the newest.
    changed = held.changed(visit.ctx, holdings, ledger)
    new = []
    renamed: dict[str, FolderName] = {}
    for topic_id in sorted(moved | gone | changed):
        if paths.topic(topic_id) in visit.troubles or not _is_welcome(visit, holdings, topic_id):
            continue
        name = holdings.folders.get(topic_id)
        if name:
            with visit.alone(paths.topic(topic_id), slug_of(name)):
                renamed |= _take_topic(visit, holdings, topic_id, name)
        elif topic_id in holdings.unreadable:
            visit.troubles[paths.topic(topic_id)] = unreadable_trouble(holdings, topic_id)
        elif visit.tip:
            new.append(topic_id)
    settling_in.follow_renames(visit, holdings, renamed)
    settling_in.place(visit, holdings, new)
    if visit.remote.is_team:
        _review_merged(visit, holdings, new)
    _forget_what_has_left(visit, holdings, arrivals=set(new))


def _review_merged(visit: Visit, holdings: Holdings, new: list[str]) -> None:
    """A team's new topic may claim to go on in one of ours, which only the merge undoes."""
    placed = [holdings.folders[topic_id] for topic_id in new if topic_id in holdings.folders]
    if not placed:
        return
    with_new = holdings._replace(shared=sharing.shared_ids(visit.ctx, visit.remote.name))
    for row in visit.ctx.store.catalog.rows_of(placed).values():
        if row.merged_into:
            with visit.alone(paths.topic(row.id), row.slug):
                _take_topic(visit, with_new, row.id, row.folder)


def unreadable_trouble(holdings: Holdings, topic_id: str) -> str:
    broken = holdings.unreadable[topic_id]
    return f"{slug_of(broken.folder)} is not synced until it can be read: {broken.message}"


def _is_welcome(visit: Visit, holdings: Holdings, topic_id: str) -> bool:
    if holdings.is_for_remote(topic_id):
        return True
    if topic_id in holdings.folders or topic_id in holdings.unreadable:
        return False
    return sharing.accepts(visit.ctx, visit.remote.name, topic_id)


def _take_topic(
    visit: Visit, holdings: Holdings, topic_id: str, name: FolderName
) -> dict[str, FolderName]:
    """Answers the name that it should have instead, if there is one."""
    ctx = visit.ctx
    known = visit.ledger.topics.get(topic_id)
    if not paths.is_topic_id(topic_id):
        raise invalid("its `id:` is not a plain word. Delete that line so that it gets one.")
    settling_in.fix_id(ctx, name, topic_id)
    theirs, notices = visit.topic_at(visit.tip, topic_id)
    if theirs:
        folder = ctx.store.folder(name)
        before = signatures.of_topic(folder.path)
        base: Parcel = {}
        if known:
            base = _base(visit, topic_id)
        visit.notices += [notice.about(folder.slug) for notice in notices]
        visit.notices += take_files(ctx, folder, theirs, base)
        visit.notices += take_version(ctx, folder, theirs, shared=holdings.shared)
        if _ids(theirs) != _ids(base) and signatures.of_topic(folder.path) != before:
            visit.received.add(paths.topic(topic_id))
    # The old name stays on record until the new one has been sent.
    last_name = known.folder if known else name
    visit.ledger.topics[topic_id] = Topic(folder=last_name)
    if not theirs or visit.remote.is_team or last_name != name:
        return {}
    wanted = settling_in.wanted_name(visit, topic_id)
    if wanted == name or not folder_names.can_travel(name):
        return {}
    return {topic_id: wanted}


def _ids(parcel: Parcel) -> dict[str, str]:
    return {path: blob.id for path, blob in parcel.items()}


def _base(visit: Visit, topic_id: str) -> Parcel:
    try:
        base, _ = visit.topic_at(visit.clean_base_of(paths.topic(topic_id)), topic_id)
    except SyncFailure:
        raise
    except DossierError:  # it was refused then, so nothing of it was taken
        return {}
    return base


def _forget_what_has_left(visit: Visit, holdings: Holdings, arrivals: set[str]) -> None:
    """So that a topic which is shared again is joined afresh, with all that it missed."""
    for topic_id in list(visit.ledger.topics):
        if paths.topic(topic_id) in visit.troubles:
            continue
        is_here = topic_id in holdings.folders or topic_id in holdings.unreadable
        belongs = holdings.is_for_remote(topic_id) or topic_id in arrivals
        if not (is_here and belongs):
            del visit.ledger.topics[topic_id]
            visit.ledger.held_back.pop(paths.topic(topic_id), None)
