"""What a team is sent of a shared topic. A file or a key that is not picked here stays."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from dossier_core.model.dates import stamp
from dossier_core.model.fields import describe
from dossier_core.model.ids import revision_of
from dossier_core.service.syncing import team_sources
from dossier_core.service.syncing.versions import CURRENT, their_revisions
from dossier_core.store import eventlog, files, frontmatter, originals
from dossier_core.store.archive import HELD_BACK
from dossier_core.store.artifact_file import MANAGED, Stored
from dossier_core.store.audit_entry import SYNC_MERGE
from dossier_core.store.conflicts import MERGE
from dossier_core.store.document import Document
from dossier_core.store.folder import Folder
from dossier_core.store.shares import Share
from dossier_core.store.yamltext import text_of
from dossier_core.sync.parcel import Outgoing, Parcel
from dossier_core.sync.team_view import Told, is_about_a_conflict, team_view


class WasPrivate(Exception):
    """The topic has been private since it was shared."""


def team_parcel(
    folder: Folder,
    share: Share,
    theirs: Parcel,
    everything: Outgoing,
    *,
    secret_patterns: Sequence[str],
) -> Outgoing:
    """`everything` is what one's own remote would get. The caller holds the topic's lock."""
    current = folder.read()
    entries = folder.audit.entries()
    their_records = list(_records(theirs))
    view = team_view(
        entries,
        since=share.since,
        current=current.revision,
        their_events={str(record.get("id")) for record in their_records},
        their_revisions=_revisions_in(theirs),
    )
    has_heard_of_share = any(entry.id in share.since for entry in entries)
    if not has_heard_of_share or current.revision not in view.revisions:
        return {}  # the share has come from another machine ahead of the version that it is of

    versions = {current.revision: current}
    for told in view.told:
        version = folder.version(told.entry.after_revision)
        if version:
            versions.setdefault(told.entry.after_revision, version)
    if any(version.private for version in versions.values()):
        raise WasPrivate

    hidden = {entry.after_revision for entry in entries} | set(folder.revisions())
    hidden -= {"", *view.revisions}
    outgoing = _conflicts(everything, theirs, share, hidden=hidden)
    texts = [_text(content) for content in outgoing.values()]
    texts += [version.content.decode() for version in versions.values()]
    ids = team_sources.cited_ids(texts)
    sources = team_sources.cited(folder, ids, transcripts=share.transcripts)
    outgoing |= _sources(sources, theirs, secret_patterns)

    told_so = {held for record in their_records for held in _held_back_by(record)}
    held = {source.stored.artifact.id for source in sources if source.held_because}
    sent = {source.stored.artifact.id for source in sources} - held
    conflict_ids = {_conflict_id(path) for path in (*outgoing, *theirs) if _is_conflict(path)}
    records = [_record(folder, told, sent, conflict_ids) for told in view.told]
    if records and held - told_so:
        records[-1][HELD_BACK] = sorted(held - told_so)
    outgoing |= _logs(folder, records, theirs)

    for revision, version in versions.items():
        if f"history/{revision}.md" not in theirs:
            outgoing[f"history/{revision}.md"] = version.content
    if CURRENT in everything:
        outgoing[CURRENT] = current.content
    return outgoing


def _is_log(path: str) -> bool:
    return path.startswith("audit/") and path.endswith(".jsonl")


def _records(theirs: Parcel) -> Iterator[Mapping[str, object]]:
    for path in filter(_is_log, theirs):
        yield from filter(None, map(files.parse_record, theirs[path].read().splitlines()))


def last_events(theirs: Parcel) -> tuple[str, ...]:
    """The ids of the team's events that no other follows."""
    records = list(_records(theirs))
    followed = {earlier for record in records for earlier in _listed(record.get("follows"))}
    return tuple(sorted({str(record.get("id")) for record in records} - followed))


def _held_back_by(record: Mapping[str, object]) -> list[str]:
    return _listed(record.get(HELD_BACK))


def _listed(value: object) -> list[str]:
    if isinstance(value, list):
        return [str(item) for item in value]
    return []


def _revisions_in(theirs: Parcel) -> set[str]:
    found = set(their_revisions(theirs))
    if CURRENT in theirs:
        found.add(revision_of(theirs[CURRENT].read()))
    return found


def _text(content: bytes | Path | None) -> str:
    if isinstance(content, Path):
        content = content.read_bytes()
    return (content or b"").decode(errors="replace")


def _is_conflict(path: str) -> bool:
    return path.startswith("conflicts/")


def _conflict_id(path: str) -> str:
    return Path(path).name.partition(".")[0]


def _conflicts(
    everything: Outgoing, theirs: Parcel, share: Share, *, hidden: Collection[str]
) -> Outgoing:
    ours = {path: content for path, content in everything.items() if _is_conflict(path)}
    allowed = {_conflict_id(path) for path in theirs if _is_conflict(path)}
    for path, content in ours.items():
        is_proposal = content is not None and Path(path).name == f"{_conflict_id(path)}.md"
        if not is_proposal or _conflict_id(path) in share.earlier_conflicts:
            continue
        if _is_about_what_is_shared(_text(content), Path(path), hidden):
            allowed.add(_conflict_id(path))
    return {path: content for path, content in ours.items() if _conflict_id(path) in allowed}


def _is_about_what_is_shared(conflict: str, path: Path, hidden: Collection[str]) -> bool:
    """A conflict holds its base, and that of a topic merge holds the other topic."""
    values = frontmatter.parse(conflict, path).yaml.values
    base = text_of(values.get("base_revision")) or text_of(values.get("refused_at"))
    return text_of(values.get("kind")) != MERGE and base not in hidden


def _sources(
    sources: list[team_sources.Cited], theirs: Parcel, secret_patterns: Sequence[str]
) -> Outgoing:
    outgoing: Outgoing = {}
    for stored, held_because in sources:
        file = stored.artifact.path
        path = f"artifacts/{file.name}"
        if held_because:
            continue
        outgoing |= _original(stored, theirs, secret_patterns)
        if path in theirs and (MANAGED.fullmatch(file.name) or theirs[path].holds(file)):
            continue
        outgoing[path] = team_sources.as_sent(stored)
    return outgoing


def _original(stored: Stored, theirs: Parcel, secret_patterns: Sequence[str]) -> Outgoing:
    original = stored.original()
    if not original:
        return {}
    path = f"{originals.FOLDER}/{original.name}"
    if path in theirs or team_sources.why_original_stays(original, secret_patterns):
        return {}
    return {path: original}


def _record(
    folder: Folder, told: Told, sources: Collection[str], conflict_ids: Collection[str]
) -> dict[str, object]:
    entry = told.entry
    record: dict[str, object] = {
        "ts": stamp(entry.ts),
        "event": entry.event,
        "dossier_id": entry.dossier_id,
        "actor": entry.actor,
        "author": entry.author,
        "before_revision": entry.before_revision,
        "after_revision": entry.after_revision,
        "parents": list(entry.parents),
        "message": _message(folder, told, conflict_ids),
        "artifacts_added": [added for added in entry.artifacts_added if added in sources],
    }
    if entry.settles in conflict_ids:
        record["settles"] = entry.settles
    record = {key: value for key, value in record.items() if value}
    if told.is_whole and entry.edited is not None:
        record["edited"] = list(entry.edited)
    return record | {"id": entry.id, "follows": list(entry.follows)}


def _message(folder: Folder, told: Told, conflict_ids: Collection[str]) -> str:
    """Made anew, since the stored one may name an earlier value, another topic or a chain."""
    entry = told.entry
    if entry.event == SYNC_MERGE and len(entry.parents) > 1:
        return "merged changes made apart"  # each is in the log already, under its author's name
    names_their_conflict = any(conflict_id in entry.message for conflict_id in conflict_ids)
    if told.is_whole and is_about_a_conflict(entry) and names_their_conflict:
        return entry.message
    before = folder.version(entry.before_revision)
    after = folder.version(entry.after_revision)
    if not before or not after:
        return ""
    return _changes(before, after)


def _changes(before: Document, after: Document) -> str:
    return "; ".join(describe(before.fields, after.fields))


def _logs(folder: Folder, records: list[dict[str, object]], theirs: Parcel) -> Outgoing:
    """Each event goes at the end of the team's copy of the file that holds it here."""
    if not records:
        return {}
    log_of: dict[str, str] = {}
    for file in eventlog.EventLog(folder.path / "audit").paths():
        log_of |= {event.id: f"audit/{file.name}" for event in eventlog.read_file(file)}
    logs: dict[str, list[bytes]] = {}
    for record in records:
        path = log_of.get(str(record["id"]))
        if not path:
            continue  # from before format 3, and so from before any share
        if path not in logs and path in theirs:
            logs[path] = theirs[path].read().splitlines()
        logs.setdefault(path, []).append(json.dumps(record, ensure_ascii=False).encode())
    return {path: b"\n".join(lines) + b"\n" for path, lines in logs.items()}
