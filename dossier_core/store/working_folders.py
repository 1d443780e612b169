"""`.local/work/<dossier id>.json`: where on this machine work on a topic was last started."""

import json
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from dossier_core.model.dates import parse_stamp, stamp
from dossier_core.store import files, layout
from dossier_core.store.root import Store


class WorkingFolder(NamedTuple):
    path: Path
    used_at: datetime


def _file(store: Store, dossier_id: str) -> Path:
    name = quote(dossier_id, safe="")  # an id can be edited by hand
    return store.home / layout.WORKING_FOLDERS / f"{name}.json"


def remembered(store: Store, dossier_id: str) -> WorkingFolder | None:
    """A damaged record is as good as none."""
    record = files.read_record(_file(store, dossier_id)) or {}
    path = record.get("folder")
    used_at = parse_stamp(str(record.get("used_at")))
    if not (path and isinstance(path, str) and used_at):
        return None
    return WorkingFolder(path=Path(path), used_at=used_at)


def remember(store: Store, dossier_id: str, path: Path) -> None:
    store.place(layout.WORKING_FOLDERS)
    record = {"folder": str(path), "used_at": stamp(store.now())}
    files.write(_file(store, dossier_id), json.dumps(record, indent=2) + "\n")
