"""Writes that are whole or absent, and that survive a power cut."""

import errno
import fcntl
import json
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import IO, Any

TEMP_PREFIX = ".tmp-"
_UNSUPPORTED = (errno.ENOTSUP, errno.EINVAL, errno.ENOTTY)
_BLOCK = 1 << 20

# The inode, the size and the two times. A plain tuple, since the cache holds thousands.
Signature = tuple[int, int, int, int]

# Told the temporary file whose rename will commit a request. Whether that file is still there
# afterwards shows whether a process that died had committed.
commit_witness: ContextVar[Callable[[Path, Path], None] | None] = ContextVar(
    "commit_witness", default=None
)


def signature(path: str | Path, dir_fd: int | None = None) -> Signature | None:
    """Changes whenever the file does; None if it is absent."""
    try:
        info = os.stat(path, dir_fd=dir_fd)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns


def names_in(folder: str | Path) -> list[str]:
    """The visible entries of a folder that may not exist, sorted."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except (FileNotFoundError, NotADirectoryError):
        return []


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    """The rest of an open file, which may be too large to hold whole."""
    return iter(partial(file.read, _BLOCK), b"")


def behind_link(path: Path) -> Path:
    """The file to replace, so that a symlink stays one."""
    if path.is_symlink():
        return path.resolve()
    return path


def temp_path(folder: Path) -> Path:
    return folder / f"{TEMP_PREFIX}{os.urandom(8).hex()}"


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    # On macOS, fsync leaves the data in the drive's cache, which may write it in any order.
    if hasattr(fcntl, "F_FULLFSYNC"):
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            if error.errno not in _UNSUPPORTED:  # as it is on a network share
                raise


def sync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        _sync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(path: Path) -> Path:
    """Create it in a parent that exists, so that no late write recreates a dossier that moved."""
    with suppress(FileExistsError):
        path.mkdir(mode=0o700)
        sync_path(path.parent)
    return path


def _open_private(path: str, flags: int, mode: int = 0o600) -> int:
    return os.open(path, flags, mode)


@contextmanager
def staged(
    folder: Path, chunks: Iterable[bytes], *, sync: bool = True, mode: int = 0o600
) -> Iterator[Path]:
    """A complete temporary file, removed on leaving unless it was published."""
    temp = temp_path(folder)
    try:
        with open(temp, "xb", opener=partial(_open_private, mode=mode)) as file:
            file.writelines(chunks)
            file.flush()
            if sync:
                _sync(file.fileno())
        yield temp
    finally:
        with suppress(OSError):
            temp.unlink()


def publish(temp: Path, target: Path, *, sync: bool = True, commits: bool = False) -> None:
    """Rename into place, keeping the mode of what is replaced.

    `commits` marks the step that applies a request.
    """
    with suppress(FileNotFoundError):
        os.chmod(temp, stat.S_IMODE(os.stat(target).st_mode))
    witness = commit_witness.get()
    if commits and witness:
        witness(temp, target)
    os.replace(temp, target)
    if sync:
        # The rename is visible by now, so reporting a failure would invite the same write again.
        with suppress(OSError):
            sync_path(target.parent)


def write(path: Path, content: bytes | str, *, sync: bool = True, commits: bool = False) -> None:
    """Replace a file atomically, through a symlink if it is one."""
    target = behind_link(path)
    if isinstance(content, str):
        content = content.encode()
    with staged(target.parent, [content], sync=sync) as temp:
        publish(temp, target, sync=sync, commits=commits)


def link(path: Path, *, to: Path) -> None:
    """Make a symlink in the place of any that is there, atomically."""
    temp = temp_path(path.parent)
    temp.symlink_to(to)
    os.replace(temp, path)


def append_record(path: Path, record: Mapping[str, object]) -> None:
    """Add a line to a JSON Lines file. A torn last line is closed first, to damage only itself."""
    line = json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
    with open(path, "a+b", opener=_open_private) as file:
        size = file.seek(0, os.SEEK_END)
        is_torn = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
        if is_torn:
            line = b"\n" + line
        file.write(line)
        file.flush()
        _sync(file.fileno())


def parse_record(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if isinstance(record, dict):
        return record
    return None


def read_record(path: Path) -> dict[str, Any] | None:
    """The JSON object in a file; None if it is absent or damaged."""
    try:
        return parse_record(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_records(path: Path) -> tuple[list[dict[str, Any]], list[int]]:
    """The records of a JSON Lines file, and the numbers of its damaged lines."""
    try:
        lines = path.read_bytes().splitlines()
    except FileNotFoundError:
        return [], []
    records = []
    damaged = []
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        record = parse_record(line)
        if record is None:
            damaged.append(number)
        else:
            records.append(record)
    return records, damaged
