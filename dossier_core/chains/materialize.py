"""Writing a file map into a workspace: every file or none."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains.outputs import LARGEST_FILE, check_path
from dossier_core.chains.run import Run
from dossier_core.model.errors import invalid, not_utf8
from dossier_core.store import files
from dossier_core.store.names import may_be_within


class Write(NamedTuple):
    name: str
    path: Path
    old: str | None
    new: str


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def plan(run: Run, file_map: Mapping[str, str], store: Path) -> list[Write]:
    """What would be written. Anything unsafe refuses the whole map."""
    if not run.graph.initialiser.workspace:
        raise invalid(
            "The chain had no workspace when this run began. Set one on the initialiser and run it again."
        )
    root = Path(run.graph.initialiser.workspace).expanduser().resolve()
    writes: list[Write] = []
    for name, new in file_map.items():
        check_path(name)
        if not (path := Path(os.path.realpath(root / name))).is_relative_to(root):
            raise invalid(f'"{name}" leads outside the workspace through a symlink.')
        check_path(str(path.relative_to(root)))
        if may_be_within(path, store):
            raise invalid(f'"{name}" is inside the store, which chains never write to.')
        if any(
            may_be_within(path, other.path) or may_be_within(other.path, path) for other in writes
        ):
            raise invalid(f'"{name}" is the same file as another in the map.')
        writes.append(Write(name, path, _replaced(run, name, path, new), new))
    return writes


def _replaced(run: Run, name: str, path: Path, new: str) -> str | None:
    if not os.path.lexists(path):
        if not next(folder for folder in path.parents if os.path.lexists(folder)).is_dir():
            raise invalid(f'"{name}" needs a folder where there is a file.')
        return None
    if not path.is_file() or path.stat().st_size > LARGEST_FILE:
        raise invalid(f'"{name}" would replace a folder, or a file over 1 MB.')
    try:
        old = path.read_bytes().decode()
    except UnicodeDecodeError:
        raise not_utf8(path) from None
    if (
        path.stat().st_ctime_ns > run.events[0]["began_ns"]
        and old != new
        and sha256(old) not in run.hashes.get(name, ())
    ):
        raise invalid(
            f'"{name}" has changed since the run began. Move it aside and retry, or start a new run.'
        )
    return old


def diff(writes: Sequence[Write]) -> str:
    rows = (
        unified_diff(
            (w.old or "").splitlines(),
            w.new.splitlines(),
            "(new)" if w.old is None else w.name,
            w.name,
            lineterm="",
        )
        for w in writes
    )
    return "".join(f"{row}\n" for one in rows for row in one)


def carry_out(writes: Sequence[Write]) -> None:
    """A failure puts everything back. After a crash, doing it again finishes it."""
    made: list[Path] = []
    placed: list[Write] = []
    try:
        with ExitStack() as stack:
            staged = []
            for write in (write for write in writes if write.old != write.new):
                for folder in (
                    folder for folder in reversed(write.path.parents) if not folder.exists()
                ):
                    folder.mkdir()
                    made.append(folder)
                staged.append(
                    (
                        write,
                        stack.enter_context(
                            files.staged(write.path.parent, [write.new.encode()], mode=0o666)
                        ),
                    )
                )
            for write, temp in staged:
                files.publish(temp, write.path)
                placed.append(write)
    except OSError:
        for write in placed:
            write.path.unlink() if write.old is None else files.write(write.path, write.old)
        for folder in reversed(made):
            with suppress(OSError):
                folder.rmdir()
        raise
