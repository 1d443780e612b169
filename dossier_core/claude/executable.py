"""The path by which Claude Code starts Dossier, and making one that lasts."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from datetime import datetime
from pathlib import Path

from dossier_core import __version__
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.resources import ASSETS, STYLES
from dossier_core.store import cache, files

_PACKAGES = Path(__file__).parents[2]
_VERSION_SECONDS = 20
_EDITABLE_LINKS = "*dossier*.pth"
_BYTECODE_BEING_WRITTEN = "*.pyc.*"  # by another Python, which renames it before it can be copied


def stable_path() -> Path:
    return Path.home() / ".local" / "bin" / "dossier"


def _copy_folder() -> Path:
    return Path.home() / ".local" / "share" / "dossier" / "runtime"


def _running() -> Path:
    started = Path(sys.argv[0])
    if started.name == "dossier":
        return started.absolute()
    return Path(sys.executable).with_name("dossier")


def _lies_in(path: Path, folder: Path | str) -> bool:
    return path.resolve().is_relative_to(Path(folder).resolve())


def _lies_in_a_checkout(path: Path) -> bool:
    """The home folder is no checkout, whatever lies in it: tools install programs below it."""
    home = Path.home()
    folders = [folder for folder in path.parents if not _lies_in(home, folder)]
    return any((folder / "pyproject.toml").exists() for folder in folders)


def is_volatile(path: Path) -> bool:
    """Whether it lies where things get cleaned away: a temporary or cache folder, or a checkout."""
    if path == stable_path():
        return False
    if _lies_in_a_checkout(path):
        return True
    scratch = (tempfile.gettempdir(), "/tmp", Path.home() / ".cache", cache.cache_root().parent)
    return any(_lies_in(path, folder) for folder in scratch)


def current() -> Path:
    """The path to register: the stable one if it leads to this program or to `install`'s copy."""
    stable = stable_path()
    running = _running()
    leads_here = stable.resolve() == running.resolve()
    leads_to_copy = _lies_in(stable, _copy_folder()) and is_volatile(running)
    if stable.exists() and (leads_here or leads_to_copy):
        return stable
    return running


def earlier_version(program: Path) -> str | None:
    """The version of another install, if it is older: it may refuse a store that this one opens."""
    if program.resolve() == _running().resolve():
        return None
    try:
        answer = subprocess.run(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_VERSION_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    name, _, version = answer.stdout.strip().partition(" ")
    if name == "dossier" and _numbers(version) < _numbers(__version__):
        return version
    return None


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def install() -> Result[Path]:
    """Make `~/.local/bin/dossier`: a link to this program or, if that may vanish, to a copy."""
    stable = stable_path()
    target = _running()
    warnings = []
    if stable.resolve() != target.resolve():
        if is_volatile(target):
            target = _copy_environment()
        stable.parent.mkdir(parents=True, exist_ok=True)
        if stable.exists() and not stable.is_symlink():
            backup = stable.rename(f"{stable}.{datetime.now():%Y%m%d-%H%M%S}.bak")
            moved = f"The program that was at {stable} is now {backup}."
            warnings.append(Notice("file_kept", moved))
        files.link(stable, to=target)
    if str(stable.parent) not in os.get_exec_path():
        warnings.append(Notice("setup", f"{stable.parent} is not on your PATH."))
    return Result(stable, warnings)


def _copy_environment() -> Path:
    """Answers the copy's launcher. Copied rather than installed, so that it needs no network."""
    final = _copy_folder()
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=final.parent) as scratch:
        draft = Path(scratch, "new")
        venv.create(draft, symlinks=True)
        _copy_packages(draft)
        _write_launcher(draft / "bin" / "dossier", python=final / "bin" / "python")
        if final.exists():
            final.rename(Path(scratch, "old"))
        draft.rename(final)
    return final / "bin" / "dossier"


def _copy_packages(environment: Path) -> None:
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    _copy_into(site, source=Path(sysconfig.get_path("purelib")))
    for package in ("dossier_core", "dossier_tui"):
        _copy_into(site / package, source=_PACKAGES / package)
    for data in (ASSETS, STYLES):
        _copy_into(site / "dossier_core" / "_data" / data.name, source=data)


def _copy_into(target: Path, *, source: Path) -> None:
    left_out = shutil.ignore_patterns(_EDITABLE_LINKS, _BYTECODE_BEING_WRITTEN)
    shutil.copytree(source, target, ignore=left_out, dirs_exist_ok=True)


def _write_launcher(path: Path, python: Path) -> None:
    quoted_python = shlex.quote(str(python))
    path.write_text(f'#!/bin/sh\nexec {quoted_python} -I -m dossier_tui "$@"\n')
    path.chmod(0o755)
