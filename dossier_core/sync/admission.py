"""What may come in from a remote. All of it is data, and none of it is trusted."""

import unicodedata
from collections.abc import Callable
from pathlib import Path

from dossier_core.model import limits
from dossier_core.model.errors import invalid
from dossier_core.model.limits import Limit
from dossier_core.model.notices import Notice
from dossier_core.store import layout, originals
from dossier_core.store.document import Document
from dossier_core.store.layout import Kind
from dossier_core.sync import paths
from dossier_core.sync.parcel import Blob, Parcel

_STATE = "dossier.md"
_FOLDERS = ("artifacts", "originals", "history", "conflicts", "audit", "plan", "chains", "runs")
_NOT_FROM_A_TEAM = ("plan", "chains", "runs")
_PERSONAL_FILES = (".gitignore", "meetings.log")
_NOT_OURS = "Dossier keeps no such file there"

_NAME_BYTES = 255
_PATH_BYTES = 700  # macOS allows 1,024 with the store's own path
_NAMED_AT_MOST = 5

_VERSION = Limit("It", limits.BODY.size + limits.FRONTMATTER.size, limits.BODY.label)
_SOURCE = Limit("It", limits.ARTIFACT.size + limits.FRONTMATTER.size, limits.ARTIFACT.label)
_FOLDER_NAME = Limit("It", 1 << 10, "1 KB")
_ANY_OTHER = Limit("It", 128 << 20, "128 MB")


def admitted_topic(
    topic_id: str, parcel: Parcel, *, from_team: bool
) -> tuple[Parcel, list[Notice]]:
    """A topic's files without those that may not come in. Raises if the topic itself may not."""
    if not _is_plain_name(topic_id):
        raise invalid(f"{_quoted(topic_id)} is not a topic's id.")
    admitted, notices = _sifted(parcel, lambda path: _fault_in_topic(path, from_team=from_team))
    _check_state(topic_id, parcel, admitted)
    return admitted, notices


def admitted_personal(parcel: Parcel) -> tuple[Parcel, list[Notice]]:
    """Personal files, by their paths in the store, without those that may not come in."""
    return _sifted(parcel, _fault_in_personal)


def wanted_folder(parcel: Parcel) -> str:
    """The folder name that an admitted topic asks for; empty if it is not a plain name."""
    if paths.FOLDER not in parcel:
        return ""
    name = parcel[paths.FOLDER].read().decode(errors="surrogateescape").strip()
    if not _is_plain_name(name) or name.startswith("."):
        return ""
    return name


def _check_state(topic_id: str, parcel: Parcel, admitted: Parcel) -> None:
    if _STATE not in parcel:
        raise invalid(f"The remote has no {_STATE} for it.")
    if not parcel[_STATE].is_plain:
        raise invalid(f"The remote's {_STATE} is a link, not a file.")
    subject = f"The remote's {_STATE}"
    _VERSION._replace(subject=subject).check(parcel[_STATE].size)
    state = Document(admitted[_STATE].read(), Path(subject), wanted_folder(admitted))
    limits.BODY.check(len(state.body.encode()))
    if state.id != topic_id:
        raise invalid(f"{subject} has the id of another topic, {_quoted(state.id)}.")


def _sifted(parcel: Parcel, fault_in: Callable[[str], str]) -> tuple[Parcel, list[Notice]]:
    admitted: dict[str, Blob] = {}
    notices = []
    spellings = _Spellings()
    for path in sorted(parcel, key=lambda path: (path != _STATE, path)):
        blob = parcel[path]
        fault = _fault_in_name(path) or fault_in(path) or _fault_in_blob(path, blob)
        if not fault and not spellings.claim(path):
            fault = "on a Mac its name would be another file's"
        if fault:
            notices.append(Notice("left_out", f"{_quoted(path)} was not taken in: {fault}."))
        else:
            admitted[path] = blob
    unnamed = len(notices) - _NAMED_AT_MOST
    if unnamed > 1:
        notices[_NAMED_AT_MOST:] = [Notice("left_out", f"{unnamed} more files were not taken in.")]
    return admitted, notices


def _fault_in_name(path: str) -> str:
    if not all(map(_is_plain_name, path.split("/"))):
        return "its name is not a plain file name"
    if len(path.encode()) > _PATH_BYTES:
        return "its path is too long"
    return ""


def _fault_in_topic(path: str, *, from_team: bool) -> str:
    if path == paths.FOLDER:
        return ""
    top, _, below = path.partition("/")
    if bool(below) != (top in _FOLDERS):
        return _NOT_OURS
    if not _is_of_kind(f"topic/{path}", Kind.TOPIC):
        return _NOT_OURS
    if from_team and top in _NOT_FROM_A_TEAM:
        return "plans, chains and runs are not shared with a team"
    if top == originals.FOLDER and not originals.source_of(below):
        return _NOT_OURS
    # A pack is refused unread, since a small one can unpack to any size.
    if top == "history" and ("/" in below or not below.endswith(".md")):
        return "versions travel only as Markdown files"
    return ""


def _fault_in_personal(path: str) -> str:
    if not _is_of_kind(path, Kind.PERSONAL):
        return _NOT_OURS
    top, _, below = path.partition("/")
    if bool(below) == (top in _PERSONAL_FILES):
        return _NOT_OURS
    if any(path == place.pattern for place in layout.PLACES) and below:
        return _NOT_OURS  # a file in the place of one of our folders
    return ""


def _is_of_kind(path: str, kind: Kind) -> bool:
    """Also as a Mac would read it, where `context/Library.md` is the derived `library.md`."""
    return layout.kind_of(path) is kind and layout.kind_of(_folded(path)) is kind


def _fault_in_blob(path: str, blob: Blob) -> str:
    if not blob.is_plain:
        return "it is a link, not a file"
    limit = _limit_of(path)
    if blob.size > limit.size:
        return f"it is over the limit of {limit.label}"
    return ""


def _limit_of(path: str) -> Limit:
    if path == paths.FOLDER:
        return _FOLDER_NAME
    if path.startswith(("artifacts/", "originals/")):
        return _SOURCE
    if path == _STATE or path.startswith("history/"):
        return _VERSION
    return _ANY_OTHER


def _is_plain_name(name: str) -> bool:
    if _folded(name) in ("", ".", "..", ".git") or "/" in name:
        return False
    if not name.isprintable() and any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        return False
    return len(name.encode()) <= _NAME_BYTES


def _folded(path: str) -> str:
    """Equal for paths that a Mac takes for the same."""
    if path.isascii():
        return path.lower()
    visible = "".join(char for char in path if unicodedata.category(char) != "Cf")
    return unicodedata.normalize("NFC", visible.casefold())


def _quoted(text: str) -> str:
    return repr(text[:120])


class _Spellings:
    """Keeps two paths from leading to one place, or one through another that is a file."""

    def __init__(self) -> None:
        self._files: set[str] = set()
        self._folders: set[str] = set()

    def claim(self, path: str) -> bool:
        folded = _folded(path)
        parts = folded.split("/")
        above = {"/".join(parts[:depth]) for depth in range(1, len(parts))}
        if folded in self._files or folded in self._folders or above & self._files:
            return False
        self._files.add(folded)
        self._folders |= above
        return True
