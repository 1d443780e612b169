"""What a redaction makes of a remote's files.

They are laid out as a store and put through the store's own survey, in memory. They therefore come
out as the same bytes, under the same revisions, as every store's copies do.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.model.references import FolderName
from dossier_core.service.redacting.formats import decoded
from dossier_core.service.redacting.matching import Target
from dossier_core.service.redacting.surveying import Survey
from dossier_core.service.redacting.walking import Entry
from dossier_core.store import layout
from dossier_core.sync import paths
from dossier_core.sync.failures import SyncFailure
from dossier_core.sync.parcel import Outgoing, Parcel
from dossier_core.sync.redaction_records import is_searchable

_NOWHERE = Path(os.devnull)  # nothing can lie below it
_LONGEST_NAME = 255


class Scrubbed(NamedTuple):
    writes: Outgoing
    refusals: list[str]


class _File(NamedTuple):
    path: str  # on the remote
    topic_id: str | None
    entry: Entry


def topic_of(path: str) -> str | None:
    return min(paths.topic_ids([path]), default=None)


def scrubbed(
    everything: Parcel, targets: Sequence[Target], topics: Collection[str] | None
) -> Scrubbed:
    """`topics` are the ids of the only ones to redact."""
    by_topic = _laid_out(everything)
    together = [file for group in by_topic for file in group]
    outcome = _attempted(together, targets, topics)
    if not outcome.refusals:
        return outcome
    # One topic that the text would break must not keep it in the others.
    apart = Scrubbed(writes={}, refusals=[])
    for group in by_topic:
        outcome = _attempted(group, targets, topics)
        apart.writes.update(outcome.writes)
        apart.refusals.extend(outcome.refusals)
    return apart


def _laid_out(everything: Parcel) -> list[list[_File]]:
    """Each topic's files, and the personal ones."""
    grouped: dict[str | None, list[str]] = defaultdict(list)
    for path in sorted(everything):
        if _is_ordinary(path) and is_searchable(everything[path]):
            grouped[topic_of(path)].append(path)
    taken: set[str] = set()
    groups = []
    for topic_id, members in grouped.items():
        prefix = paths.PERSONAL
        folder = None
        if topic_id:
            prefix = paths.topic(topic_id)
            folder = _folder_name(everything, topic_id, taken)
            taken.add(folder)
        group = []
        for path in members:
            relative = PurePosixPath(folder or "", path.removeprefix(prefix))
            if path.startswith(prefix):
                entry = Entry(_NOWHERE / relative, relative, folder, fetch=everything[path].read)
                group.append(_File(path=path, topic_id=topic_id, entry=entry))
        groups.append(group)
    return groups


def _is_ordinary(path: str) -> bool:
    return all(part not in ("", ".", "..") for part in path.split("/")) and "\0" not in path


def _folder_name(everything: Parcel, topic_id: str, taken: set[str]) -> FolderName:
    blob = everything.get(paths.topic(topic_id) + paths.FOLDER)
    if not blob or not blob.is_plain or blob.size > _LONGEST_NAME:
        return FolderName(topic_id)
    name = decoded(blob.read()).strip()
    is_a_topics = layout.kind_of(f"{name}/dossier.md") is layout.Kind.TOPIC
    if name in taken or not is_a_topics or not _is_ordinary(name):
        return FolderName(topic_id)
    return FolderName(name)


def _attempted(
    files: Sequence[_File], targets: Sequence[Target], topics: Collection[str] | None
) -> Scrubbed:
    try:
        return Scrubbed(writes=_writes(files, targets, topics), refusals=[])
    except SyncFailure:
        raise
    except DossierError as error:
        return Scrubbed(writes={}, refusals=[error.message])


def _writes(
    files: Sequence[_File], targets: Sequence[Target], topics: Collection[str] | None
) -> Outgoing:
    entries = [file.entry for file in files]
    within = None
    if topics is not None:
        ids = set(topics)
        within = {file.entry.topic for file in files if file.entry.topic and file.topic_id in ids}
    survey = Survey(_NOWHERE, targets, entries, within)
    changes = {change.entry.relative: change for change in survey.changes(entries)}
    removed: Outgoing = {}
    written: Outgoing = {}
    for file in files:
        change = changes.get(file.entry.relative)
        path = _new_path(file, survey)
        if change and change.name != file.entry.path.name:
            path = str(PurePosixPath(path).with_name(change.name))
        if path != file.path:
            removed[file.path] = None
        if change:
            written[path] = change.new
        elif path != file.path:
            written[path] = file.entry.content()
    return removed | written


def _new_path(file: _File, survey: Survey) -> str:
    moves = survey.names.moves
    if not moves:
        return file.path
    relative = file.entry.relative
    steps = (*reversed(relative.parents[:-1]), relative)
    names = [moves.get(step, step.name) for step in steps]
    if not file.topic_id or not file.entry.topic:
        return paths.PERSONAL + "/".join(names)
    # An id that was made from the folder's name follows that name.
    topic_id = survey.names.mentions.get(file.topic_id, file.topic_id)
    depth = len(PurePosixPath(file.entry.topic).parts)
    return paths.topic(topic_id) + "/".join(names[depth:])
