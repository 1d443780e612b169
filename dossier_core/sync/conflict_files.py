"""A topic's conflicts here and on a remote: all that either side has, settled if either did."""

import re
from pathlib import Path

from dossier_core.model.errors import DossierError
from dossier_core.store import files, frontmatter
from dossier_core.store.conflicts import MERGE
from dossier_core.store.folder import Folder
from dossier_core.store.yamltext import text_of
from dossier_core.sync.parcel import Outgoing, Parcel

CONFLICT = re.compile(r"conflicts/(resolved/)?[^/.][^/]*\.(md|json)")
_OPEN = "conflicts/"
_SETTLED = "conflicts/resolved/"


def _proposal(name: str) -> str:
    return f"{Path(name).stem}.md"


def _their_names(theirs: Parcel) -> list[str]:
    """A proposal comes after the file that is needed to settle it."""
    return sorted(filter(CONFLICT.fullmatch, theirs), key=lambda name: name.endswith(".md"))


def is_topic_merge(name: str, theirs: Parcel) -> bool:
    """Settling one of those would pour the topic that it names into this one."""
    blob = theirs.get(_OPEN + _proposal(name))
    if not blob:
        return False
    try:
        header = frontmatter.parse(frontmatter.decoded(blob.read(), Path(name)), Path(name)).yaml
    except DossierError:
        return False
    return text_of(header.values.get("kind")) == MERGE


def take(folder: Folder, theirs: Parcel, *, from_team: bool) -> list[str]:
    """Answers the ids of those that are newly open here. The caller holds the lock."""
    opened = []
    for name in _their_names(theirs):
        path = folder.path / name
        is_open = not name.startswith(_SETTLED)
        if is_open and folder.conflicts.was_ever_opened(path.stem):
            continue
        if path.exists() or (from_team and is_topic_merge(name, theirs)):
            continue
        files.make_folder(folder.conflicts.path)
        files.make_folder(path.parent)
        files.write(path, theirs[name].read())
        if is_open and path.suffix == ".md":
            opened.append(path.stem)
    for conflict_id in folder.conflicts.ids():
        if (folder.path / _SETTLED / f"{conflict_id}.md").exists():
            folder.conflicts.close(conflict_id)
    return [conflict_id for conflict_id in opened if conflict_id in folder.conflicts.ids()]


def outgoing(folder: Folder, theirs: Parcel) -> Outgoing:
    ours = [
        place + name
        for place in (_OPEN, _SETTLED)
        for name in files.names_in(folder.path / place)
        if CONFLICT.fullmatch(place + name)
    ]
    settled = {*ours, *theirs}

    def is_outdated(name: str) -> bool:
        return not name.startswith(_SETTLED) and _SETTLED + _proposal(name) in settled

    writes: Outgoing = dict.fromkeys(filter(is_outdated, _their_names(theirs)))
    for name in ours:
        if name not in theirs and not is_outdated(name):
            writes[name] = (folder.path / name).read_bytes()
    return writes
