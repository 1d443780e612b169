"""Keeps what was cut from a reply, so that it can be read without repeating a call that wrote."""

import time
from contextlib import suppress
from pathlib import Path

from dossier_core.mcp.cutting import encoded
from dossier_core.model.errors import DossierError
from dossier_core.model.ids import derived_id
from dossier_core.model.result import Json
from dossier_core.model.text import is_token
from dossier_core.store import files
from dossier_core.store.root import Store

_FOLDER = "remainders"
_LIFE = 24 * 3600  # seconds


def id_of(whole: str | list[Json]) -> str:
    """It follows from the content, so a reply that is given again takes no more space."""
    return derived_id("rest", encoded(whole))


def keep(store: Store, whole: str | list[Json]) -> None:
    folder = store.run(_FOLDER)
    _prune(folder)
    files.write(folder / id_of(whole), encoded({"whole": whole}), sync=False)


def read(store: Store, rest_id: str) -> str | list[Json]:
    record = None
    if is_token(rest_id):  # anything else could name a path outside the folder
        record = files.read_record(store.run(_FOLDER) / rest_id)
    if not record:
        message = f'Nothing is kept as "{rest_id}". What was cut from a reply is kept for a day.'
        advice = "Read it afresh with the tool that shows it. Do not repeat a call that wrote."
        raise DossierError("not_found", message, next_actions=[advice])
    whole: str | list[Json] = record["whole"]
    return whole


def _prune(folder: Path) -> None:
    for name in files.names_in(folder):
        with suppress(OSError):  # another process may be pruning too
            path = folder / name
            age = time.time() - path.stat().st_mtime
            if age > _LIFE:
                path.unlink()
