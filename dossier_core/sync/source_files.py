"""A topic's sources and originals on their way. They may be large, so none is ever held whole."""

from pathlib import Path

from dossier_core.model.ids import derived_id
from dossier_core.model.notices import Notice
from dossier_core.store import cache, files, layout, originals
from dossier_core.store.artifact_file import MANAGED
from dossier_core.store.folder import Folder
from dossier_core.sync import mirror
from dossier_core.sync.parcel import Blob, Outgoing, Parcel

_FOLDER = "artifacts"
_HASHED_ONCE = 1 << 20  # from this size on, a comparison is remembered


def _is_original(path: str) -> bool:
    top, _, name = path.partition("/")
    return top == originals.FOLDER and bool(originals.source_of(name))


def _is_source(path: str) -> bool:
    if _is_original(path):
        return True
    return path.startswith(f"{_FOLDER}/") and mirror.is_visible(path)


def _among(parcel: Parcel) -> dict[str, Blob]:
    return {path: blob for path, blob in parcel.items() if _is_source(path) and blob.is_plain}


def paths(folder: Folder) -> list[str]:
    found = [
        *mirror.files_under(folder.path, _FOLDER),
        *mirror.files_under(folder.path, originals.FOLDER),
    ]
    return sorted(filter(_is_source, found))


def _is_managed(path: str) -> bool:
    """Dossier wrote it, and its name stands for its content for good."""
    return _is_original(path) or bool(MANAGED.fullmatch(path.removeprefix(f"{_FOLDER}/")))


def _holds(folder: Folder, path: str, blob: Blob) -> bool:
    file = folder.path / path
    if file.stat().st_size != blob.size:
        return False
    if blob.size < _HASHED_ONCE:
        return blob.holds(file)
    name = f"{layout.RUN}/hashed/{derived_id('file', str(file))}"
    memo = mirror.make_parents(folder.home, name, sync=False)
    question = (files.signature(file), blob.id)
    asked, answer = cache.load(memo) or ((), False)
    if asked != question:
        answer = blob.holds(file)
        cache.save(memo, (question, answer))
    return bool(answer)


def _write(root: Path, path: str, blob: Blob, *, sync: bool) -> None:
    target = mirror.make_parents(root, path, sync=sync)
    with files.staged(root, blob.blocks(), sync=sync) as temp:
        files.publish(temp, target, sync=sync)


def place(root: Path, theirs: Parcel) -> None:
    for path, blob in _among(theirs).items():
        _write(root, path, blob, sync=False)


def take(folder: Folder, theirs: Parcel, base: Parcel) -> list[Notice]:
    """The topic's lock is held for each rename alone, so that no save waits for a large file."""
    arrived = {
        path: blob for path, blob in _among(theirs).items() if not _was_given_up(folder, path, base)
    }
    if not arrived:
        return []
    with folder.lock():
        notices = mirror.move_twins_aside(folder.path, paths(folder), arrived)
    for path, blob in arrived.items():
        if not (folder.path / path).exists() or _was_rewritten(folder, path, blob, base.get(path)):
            notices += _take_one(folder, path, blob, base.get(path))
    return notices


def _was_given_up(folder: Folder, path: str, base: Parcel) -> bool:
    """An original that was removed from beside its text, as `redact` does, must not come back."""
    if not _is_original(path) or path not in base or (folder.path / path).exists():
        return False
    return any(folder.archive.path.glob(f"{Path(path).stem}.*"))


def _was_rewritten(folder: Folder, path: str, theirs: Blob, base: Blob | None) -> bool:
    if _is_managed(path) or (base and base.id == theirs.id):
        return False
    return not _holds(folder, path, theirs)


def _take_one(folder: Folder, path: str, theirs: Blob, base: Blob | None) -> list[Notice]:
    notices = []
    with files.staged(folder.path, theirs.blocks()) as temp, folder.lock():
        target = mirror.make_parents(folder.path, path, sync=True)
        if target.exists():
            if _is_managed(path):
                return []
            notices = _make_way(folder, path, base)
        files.publish(temp, target)
    return notices


def _make_way(folder: Folder, path: str, base: Blob | None) -> list[Notice]:
    """For another version of a file that was dropped in by hand."""
    ours = folder.path / path
    if base and _holds(folder, path, base):
        mirror.keep_removed(folder.home, ours)
        return []
    kept = mirror.name_beside(path, mirror.digest_of(ours))
    files.publish(ours, folder.path / kept)
    told = mirror.both_kept(folder.path, path, kept)
    return [Notice(told.code, f"{told} Citations of the old name lead to the other one.")]


def outgoing(folder: Folder, theirs: Parcel) -> Outgoing:
    writes: Outgoing = {}
    for path in paths(folder):
        if path in theirs and (_is_managed(path) or _holds(folder, path, theirs[path])):
            continue
        if not mirror.is_too_large(folder.path / path):
            writes[path] = folder.path / path
    return writes
