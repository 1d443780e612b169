"""Which of a topic's sources a team gets, and in what form."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import citations, secrets
from dossier_core.model.errors import DossierError
from dossier_core.store import frontmatter, originals
from dossier_core.store.artifact_file import MANAGED, Stored
from dossier_core.store.folder import Folder
from dossier_core.sync.mirror import LARGEST_SENT

TRANSCRIPT = "a transcript"
TOO_LARGE = "over 100 MB"
HOLDS_A_SECRET = "may hold a secret"
_OF_THIS_MACHINE = re.compile(
    r"(?:^|\s)(?:[/~]\S|file:|[a-z]:\\)|^(?:claude code )?session |^chain ", re.IGNORECASE
)


class Cited(NamedTuple):
    stored: Stored
    held_because: str  # empty if it goes


def cited_ids(texts: Iterable[str]) -> list[str]:
    found = [citation.artifact_id for text in texts for citation in citations.find_all(text)]
    return list(dict.fromkeys(found))


def cited(folder: Folder, ids: Iterable[str], *, transcripts: bool) -> list[Cited]:
    """Those that the archive has and can read. What kind another is, nobody can tell."""
    found = []
    for artifact_id in ids:
        try:
            stored = folder.archive.find(artifact_id)
        except DossierError:
            continue
        if stored:
            found.append(Cited(stored, _why_held(stored, transcripts=transcripts)))
    return found


def _why_held(stored: Stored, *, transcripts: bool) -> str:
    if stored.artifact.type.casefold() == "transcript" and not transcripts:
        return TRANSCRIPT
    if stored.offset + stored.artifact.size_bytes > LARGEST_SENT:
        return TOO_LARGE
    return ""


def why_original_stays(original: Path, secret_patterns: Sequence[str]) -> str:
    """Empty if it goes with its source. Nobody who reads the text sees what else it holds."""
    if original.stat().st_size > LARGEST_SENT:
        return TOO_LARGE
    texts = originals.texts_in(original.read_bytes())
    if any(secrets.find_secrets(text, secret_patterns) for text in texts):
        return HOLDS_A_SECRET
    return ""


def as_sent(stored: Stored) -> bytes | Path:
    """Without the path or the session that it came from. Its lines stay as they are."""
    artifact = stored.artifact
    public = {
        key: value
        for key, value in artifact.provenance.items()
        if not _OF_THIS_MACHINE.search(value)
    }
    if public == artifact.provenance or not MANAGED.fullmatch(artifact.path.name):
        return artifact.path
    content = artifact.path.read_bytes()
    header = frontmatter.parse(content[: stored.offset].decode(), artifact.path)
    return header.edited({"provenance": public or None}, body=None) + content[stored.offset :]
