"""`dossier.json`, which says what a remote is."""

import json
from typing import NamedTuple

from dossier_core.model.errors import DossierError, invalid
from dossier_core.model.text import is_token
from dossier_core.store import files
from dossier_core.sync import paths, urls
from dossier_core.sync.clone import BRANCH, Clone
from dossier_core.sync.remotes import Remote

FORMAT = 1
_LARGEST = 1 << 16
_TEAM = "team"
_PERSONAL = "personal"


class Marker(NamedTuple):
    is_team: bool
    id: str


def content_for(remote: Remote) -> bytes:
    kind = _TEAM if remote.is_team else _PERSONAL
    return json.dumps({"format": FORMAT, "kind": kind, "id": remote.id}).encode() + b"\n"


def read(clone: Clone, commit: str) -> Marker | None:
    """None if the commit holds nothing at all."""
    url = urls.shown(clone.url)
    blob = clone.file(commit, paths.MARKER)
    if blob is None and not clone.files(commit):
        return None
    record = {}
    if blob and blob.is_plain and blob.size <= _LARGEST:
        record = files.parse_record(blob.read()) or {}
    version = record.get("format")
    if isinstance(version, int) and version > FORMAT:
        message = f"{url} was written by a newer Dossier. Update Dossier; nothing here is lost."
        raise DossierError("unsupported_schema", message)
    if version != FORMAT or record.get("kind") not in (_TEAM, _PERSONAL):
        raise invalid(
            f'The branch "{BRANCH}" of {url} is not Dossier\'s: it has no readable {paths.MARKER}.'
        )
    remote_id = str(record.get("id", ""))
    if not is_token(remote_id):
        remote_id = ""
    return Marker(is_team=record["kind"] == _TEAM, id=remote_id)


def require_kind(found: Marker, remote: Remote) -> None:
    url = urls.shown(remote.url)
    if found.is_team and not remote.is_team:
        raise invalid(
            f"{url} is a team's, so your whole store will not be sent there. "
            "Connect it with `--team NAME`."
        )
    if remote.is_team and not found.is_team:
        raise invalid(
            f"{url} is for one person's own machines, not a team. "
            "Connect it without `--team`, or give the team a repository of its own."
        )
