"""The text of files that are not plain text. Each kind's reader is imported when it is used."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from dossier_core.extract import unreadable
from dossier_core.model import limits
from dossier_core.model.errors import DossierError
from dossier_core.model.notices import Notice
from dossier_core.store import inputs

_SLACK = "slack"
# A suffix, and the module here whose `read` takes it.
_READERS = {
    ".pdf": "pdf",
    ".docx": "word",
    ".docm": "word",
    ".dotx": "word",
    ".html": "web_page",
    ".htm": "web_page",
    ".xhtml": "web_page",
    ".eml": "mail",
    ".vtt": "captions",
    ".srt": "captions",
    ".zip": _SLACK,
}


class Extracted(NamedTuple):
    text: str
    title: str = ""
    warnings: Sequence[Notice] = ()


def _is_slack_folder(path: Path) -> bool:
    lists = ("channels.json", "groups.json", "dms.json", "mpims.json")
    if not any((path / name).is_file() for name in lists):
        return False
    return (path / "users.json").is_file() or any(path.glob("*/????-??-??.json"))


def _reader_of(path: Path) -> str | None:
    if not path.is_dir():
        return _READERS.get(path.suffix.lower())
    if _is_slack_folder(path):
        return _SLACK
    return None


def has_reader(path: Path) -> bool:
    return _reader_of(path) is not None


def read(path: Path) -> Extracted:
    """Raises a `DossierError` that names the cause if the file gives no text."""
    if not path.exists():
        raise DossierError("not_found", f"There is no file {path}.")
    reader = _reader_of(path)
    if reader is None:
        raise unreadable.unknown_kind(path)
    inputs.refuse_private_note(path)
    if path.is_file():
        size = path.stat().st_size
        limits.ARTIFACT.check(size)
        if not size:
            raise unreadable.refusal(f"{path.name} is empty. Download or export it again.")
    extracted: Extracted = import_module(f"{__name__}.{reader}").read(path)
    return extracted
