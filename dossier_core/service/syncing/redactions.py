"""The first step of a round, after which no redacted text is left here or at the remote's tip.

Records that have arrived are followed. Then whatever is new on the remote is searched for every
text that this store has a fingerprint of, and one commit removes what is found and records it.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.notices import Notice
from dossier_core.model.references import FolderName
from dossier_core.model.text import count
from dossier_core.service import redacting
from dossier_core.service.redacting import fingerprints
from dossier_core.service.redacting.fingerprints import Fingerprint, Seeker
from dossier_core.service.redacting.matching import Target, may_travel
from dossier_core.service.syncing import sharing
from dossier_core.service.syncing.scrubbing import scrubbed, topic_of
from dossier_core.service.syncing.visit import Visit
from dossier_core.sync import paths, redaction_records, urls
from dossier_core.sync.failures import SyncFailure
from dossier_core.sync.parcel import Blob, Parcel
from dossier_core.sync.redaction_records import Record, Span


class _Redaction(NamedTuple):
    author: str
    targets: list[Target]
    topics: list[str] | None


def settle(visit: Visit) -> bool:
    """False if someone else pushed first."""
    fetched = visit.tip
    arrived = _recorded(visit, since=visit.ledger.commit)
    for redaction in arrived:
        _follow(visit, redaction)
    if not _clean_the_tip(visit):
        return False
    ours = _recorded(visit, since=fetched)
    for redaction in ours:  # an earlier round may have been taking the text in meanwhile
        _follow(visit, redaction)
    _clean_the_bases(visit, [*arrived, *ours])
    return True


def _recorded(visit: Visit, *, since: str) -> list[_Redaction]:
    if not visit.tip or visit.tip == since:
        return []
    earlier = visit.files(since, paths.REDACTIONS)
    found = []
    for name, blob in sorted(visit.files(visit.tip, paths.REDACTIONS).items()):
        if name in earlier:
            continue
        try:
            found.append(_read(visit, blob))
        except SyncFailure:
            raise
        except DossierError as error:
            _tell_of_refusal(visit, "A redaction", error)
    return found


def _read(visit: Visit, blob: Blob) -> _Redaction:
    record = redaction_records.read(blob)
    if not visit.clone.descends(visit.tip, record.commit):
        raise invalid(
            f"The history that it points into is gone. Ask {record.author} what to redact here."
        )
    targets = _targets(record, visit.files(record.commit, ""))
    return _Redaction(author=record.author, targets=targets, topics=_reach(visit, record))


def _targets(record: Record, everything: Parcel) -> list[Target]:
    texts = redaction_records.texts_at(record, everything)
    targets = []
    for span, text in zip(record.spans, texts, strict=True):
        target = fingerprints.target_of(text, span.lead_in)
        if not may_travel(target):
            raise invalid("Its text is one that `dossier redact` would refuse.")
        targets.append(target)
    return targets


def _reach(visit: Visit, record: Record) -> list[str] | None:
    """A team speaks only for the topics that are shared with it, or are about to arrive from it."""
    if not visit.remote.is_team:
        return record.topics
    team = visit.remote.name
    shared = sharing.shared_ids(visit.ctx, team)
    held = {row.id for row in visit.ctx.store.catalog.snapshot().rows}
    others = paths.topic_ids(visit.files(visit.tip, "")) - shared - held
    shared |= {topic_id for topic_id in others if sharing.accepts(visit.ctx, team, topic_id)}
    if record.topics is not None:
        shared &= set(record.topics)
    return sorted(shared)


def _follow(visit: Visit, redaction: _Redaction) -> None:
    """Any failure but a refusal ends the round, which would otherwise send the text back."""
    store = visit.ctx.store
    within = None
    if redaction.topics is not None:
        within = _folders(visit, set(redaction.topics))
    try:
        followed = redacting.follow(store, redaction.targets, within)
    except DossierError as error:
        if error.code != "invalid_input":
            raise
        _tell_of_refusal(visit, f"{redaction.author}'s redaction", error)
        return
    fingerprints.keep(store, redaction.targets, author=redaction.author, topics=redaction.topics)
    visit.notices += [Notice("sync_redacted", warning) for warning in followed.warnings]
    if not followed.data:
        return
    visit.received.add(paths.REDACTIONS)
    message = (
        f"{redaction.author} redacted a text, which is now gone from "
        f"{count(len(followed.data), 'place')} here. The git history of "
        f"{urls.shown(visit.remote.url)} keeps what was pushed."
    )
    visit.notices.append(Notice("sync_redacted", message))


def _folders(visit: Visit, topic_ids: set[str]) -> set[FolderName]:
    """With those that cannot be read just now, which the ledger knows."""
    snapshot = visit.ctx.store.catalog.snapshot()
    known = {topic.folder for key, topic in visit.ledger.topics.items() if key in topic_ids}
    unreadable = known.intersection(broken.folder for broken in snapshot.unreadable)
    return unreadable | {row.folder for row in snapshot.rows if row.id in topic_ids}


def _tell_of_refusal(visit: Visit, subject: str, error: DossierError) -> None:
    message = f"{subject} from {urls.shown(visit.remote.url)} was not applied. {error.message}"
    visit.notices.append(Notice("sync_redacted", message))


def _clean_the_tip(visit: Visit) -> bool:
    ledger = visit.ledger
    known = fingerprints.kept(visit.ctx.store.home)
    salts = [fingerprint.salt for fingerprint in known]
    has_new = not set(salts) <= set(ledger.sought)
    if not known or (not has_new and ledger.searched == visit.tip):
        return True
    if has_new:
        visit.clone.drop_unpushed()
    everything = visit.files(visit.tip, "")
    commit = visit.tip
    for record in _findings(visit, known, everything):
        commit = _commit_without(visit, commit, record, _targets(record, everything))
    if commit != visit.tip:
        if not visit.clone.push(commit):
            return False
        visit.tip = commit
        visit.sent.add(paths.REDACTIONS)
    ledger.searched = visit.tip
    ledger.sought = salts
    return True


def _findings(visit: Visit, known: Sequence[Fingerprint], everything: Parcel) -> list[Record]:
    if not everything:
        return []
    moved = set(visit.clone.changed(visit.ledger.searched or None, visit.tip))
    seekers = list(map(Seeker, known))
    new = [seeker for seeker in seekers if seeker.fingerprint.salt not in visit.ledger.sought]
    found: dict[Seeker, Span] = {}
    for position, path in enumerate(sorted(everything)):
        due = seekers if path in moved else new
        topic_id = topic_of(path)
        due = [one for one in due if one not in found and one.fingerprint.covers(topic_id)]
        if due and (topic_id or path.startswith(paths.PERSONAL)):
            found |= _spans_in(everything[path], path, position, due)
    return _as_records(visit, found, on_the_remote=paths.topic_ids(everything))


def _spans_in(
    blob: Blob, path: str, position: int, seekers: Sequence[Seeker]
) -> dict[Seeker, Span]:
    if not redaction_records.is_searchable(blob):
        return {}
    found = {}
    for in_name, holder in ((True, redaction_records.name_bytes(path)), (False, blob.read())):
        for seeker in seekers:
            offset = seeker.offset_in(holder)
            if offset is not None:
                found[seeker] = Span(
                    file=position,
                    in_name=in_name,
                    offset=offset,
                    length=seeker.fingerprint.length,
                    lead_in=seeker.fingerprint.lead_in,
                )
    return found


def _as_records(visit: Visit, found: dict[Seeker, Span], on_the_remote: set[str]) -> list[Record]:
    """One for each author and reach. None names a topic that the remote does not know."""
    grouped: dict[tuple[str, frozenset[str] | None], list[Span]] = defaultdict(list)
    for seeker, span in found.items():
        reach = None
        if seeker.fingerprint.topics is not None:
            reach = frozenset(on_the_remote.intersection(seeker.fingerprint.topics))
        grouped[seeker.fingerprint.author, reach].append(span)
    records = []
    for (author, reach), spans in grouped.items():
        topics = None if reach is None else sorted(reach)
        records.append(Record(author=author, commit=visit.tip, spans=spans, topics=topics))
    return records


def _commit_without(visit: Visit, parent: str, record: Record, targets: list[Target]) -> str:
    writes, refusals = scrubbed(visit.files(parent, ""), targets, record.topics)
    for refusal in refusals:
        message = f"A redacted text is still on {urls.shown(visit.remote.url)}. {refusal}"
        visit.notices.append(Notice("sync_redacted", message))
    if not writes:
        return parent
    writes[redaction_records.new_path()] = redaction_records.content_of(record)
    return visit.clone.commit(parent, writes, author=visit.ctx.author)


def _clean_the_bases(visit: Visit, latest: Sequence[_Redaction]) -> None:
    """Against a base that held the text, both sides would seem to have changed the same lines."""
    ledger = visit.ledger
    visit.clean_bases.clear()
    for base in set(ledger.behind.values()) - {"", ledger.commit}:
        prefixes = tuple(prefix for prefix, commit in ledger.behind.items() if commit == base)
        visit.clean_bases[base] = _cleaned(visit, base, _recorded(visit, since=base), prefixes)
    if ledger.commit:
        visit.clean_bases[ledger.commit] = _cleaned(visit, ledger.commit, latest, ("",))


def _cleaned(
    visit: Visit, commit: str, redactions: Sequence[_Redaction], prefixes: tuple[str, ...]
) -> str:
    """A commit that is never pushed."""
    for redaction in redactions:
        everything = visit.files(commit, "")
        wanted = {path: blob for path, blob in everything.items() if path.startswith(prefixes)}
        writes = scrubbed(wanted, redaction.targets, redaction.topics).writes
        if writes:
            commit = visit.clone.commit(commit, writes, author=visit.ctx.author)
    return commit
