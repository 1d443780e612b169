"""Writing a file map into a workspace: every file or none."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from dossier_core.chains.inventory import Inventory
from dossier_core.chains.outputs import LARGEST_FILE, require_safe_path
from dossier_core.chains.run import Run
from dossier_core.model.errors import invalid, not_utf8
from dossier_core.store import files
from dossier_core.store.names import composed, may_be_within


class Write(NamedTuple):
    name: str
    path: Path
    old: str | None  # None if there is no such file yet
    new: str


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def plan(run: Run, file_map: Mapping[str, str], store: Path) -> list[Write]:
    """What would be written. Anything unsafe refuses the whole map."""
    workspace = run.graph.initialiser.workspace
    if not workspace:
        raise invalid(
            "The chain had no workspace when this run began. "
            "Set one on the initialiser and run it again."
        )
    root = Path(workspace).expanduser().resolve()
    writes: list[Write] = []
    for name, new in file_map.items():
        path = _destination(name, root=root, store=store)
        if any(_overlap(path, other.path) for other in writes):
            raise invalid(f'"{name}" is the same file as another in the map.')
        writes.append(Write(name=name, path=path, old=_present_text(name, path), new=new))
    inventory = Inventory(store, run.id)
    for write in writes:
        _require_no_lost_edit(run, write, root=root, inventory=inventory)
    _require_none_deleted(run, writes, root=root, inventory=inventory)
    return writes


def _destination(name: str, *, root: Path, store: Path) -> Path:
    """Where a name leads once symlinks are followed, which must be as safe as the name itself."""
    require_safe_path(name)
    path = Path(os.path.realpath(root / name))
    if not path.is_relative_to(root):
        raise invalid(f'"{name}" leads outside the workspace through a symlink.')
    require_safe_path(str(path.relative_to(root)))
    if may_be_within(path, store):
        raise invalid(f'"{name}" is inside the store, which chains never write to.')
    return path


def _overlap(one: Path, other: Path) -> bool:
    return may_be_within(one, other) or may_be_within(other, one)


def _present_text(name: str, path: Path) -> str | None:
    if not os.path.lexists(path):
        nearest_parent = next(folder for folder in path.parents if os.path.lexists(folder))
        if not nearest_parent.is_dir():
            raise invalid(f'"{name}" needs a folder where there is a file.')
        return None
    if not path.is_file() or path.stat().st_size > LARGEST_FILE:
        raise invalid(f'"{name}" would replace a folder, or a file over 1 MB.')
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise not_utf8(path) from None


def _require_no_lost_edit(run: Run, write: Write, *, root: Path, inventory: Inventory) -> None:
    if write.old is None or write.old == write.new:
        return
    changed_since_start = write.path.stat().st_ctime_ns > run.events[0]["began_ns"]
    known_to_run = sha256(write.old) in run.hashes.get(write.name, ())
    if changed_since_start and not known_to_run:
        # Following this advice must not count as deleting it.
        inventory.release(str(write.path.relative_to(root)))
        raise invalid(
            f'"{write.name}" has changed since the run began. '
            "Move it aside and retry, or start a new run."
        )


def _require_none_deleted(
    run: Run, writes: Sequence[Write], *, root: Path, inventory: Inventory
) -> None:
    """Once a run is done, asking for its files again is a way to get them back."""
    absent = {}
    for write in writes:
        if write.old is None:
            absent[_folded(write.name)] = write.name
            absent[_folded(str(write.path.relative_to(root)))] = write.name
    if not absent or run.state == "done":
        return
    for earlier in [*inventory.names(), *run.written]:
        name = absent.get(_folded(earlier))
        if name and not os.path.lexists(root / earlier):
            raise invalid(f'"{name}" was deleted during the run. To write it, start a new run.')


def _folded(name: str) -> str:
    return composed(name.casefold())


def diff(writes: Sequence[Write]) -> str:
    rows: list[str] = []
    for write in writes:
        old_text = write.old or ""
        rows += unified_diff(
            old_text.splitlines(),
            write.new.splitlines(),
            fromfile="(new)" if write.old is None else write.name,
            tofile=write.name,
            lineterm="",
        )
    return "".join(f"{row}\n" for row in rows)


def carry_out(writes: Sequence[Write]) -> None:
    """A failure puts everything back. After a crash, doing it again finishes it."""
    changes = [write for write in writes if write.old != write.new]
    made_folders: list[Path] = []
    placed: list[Write] = []
    try:
        with ExitStack() as stack:
            temporary_files = []
            for write in changes:
                for folder in reversed(write.path.parents):
                    if not folder.exists():
                        folder.mkdir()
                        made_folders.append(folder)
                staging = files.staged(write.path.parent, [write.new.encode()], mode=0o666)
                temporary_files.append(stack.enter_context(staging))
            for write, temporary in zip(changes, temporary_files, strict=True):
                files.publish(temporary, write.path)
                placed.append(write)
    except OSError:
        _put_back(placed, made_folders)
        raise


def _put_back(placed: Sequence[Write], made_folders: Sequence[Path]) -> None:
    for write in placed:
        if write.old is None:
            write.path.unlink()
        else:
            files.write(write.path, write.old)
    for folder in reversed(made_folders):
        with suppress(OSError):
            folder.rmdir()
