"""The path by which Claude Code starts Dossier, and making one that lasts."""

import os
import shlex
import shutil
import sys
import sysconfig
import tempfile
import venv
from datetime import datetime
from pathlib import Path

from dossier_core.model.result import Result
from dossier_core.resources import ASSETS, STYLES
from dossier_core.store import cache, files

_PACKAGES = Path(__file__).parents[2]


def stable_path() -> Path:
    return Path.home() / ".local" / "bin" / "dossier"


def _copy_folder() -> Path:
    return Path.home() / ".local" / "share" / "dossier" / "runtime"


def _running() -> Path:
    started = Path(sys.argv[0])
    return (
        started.absolute()
        if started.name == "dossier"
        else Path(sys.executable).with_name("dossier")
    )


def is_volatile(path: Path) -> bool:
    """Whether it lies where things get cleaned away: a temporary or cache folder, or a checkout's environment."""
    if path == stable_path():
        return False
    scratch = (tempfile.gettempdir(), "/tmp", Path.home() / ".cache", cache.cache_root().parent)
    in_checkout = any((folder / "pyproject.toml").exists() for folder in path.parents[:3])
    return in_checkout or any(
        path.resolve().is_relative_to(Path(folder).resolve()) for folder in scratch
    )


def current() -> Path:
    """The best path to register: the stable one if it leads to this program or to a copy that `install` made."""
    stable, running = stable_path(), _running()
    copied = stable.resolve().is_relative_to(_copy_folder().resolve()) and is_volatile(running)
    return (
        stable if stable.exists() and (copied or stable.resolve() == running.resolve()) else running
    )


def install() -> Result[Path]:
    """Make `~/.local/bin/dossier`: a link to this program or, if that may vanish, to a copy of its environment."""
    stable, running = stable_path(), _running()
    warnings = []
    if stable.resolve() != running.resolve():
        target = _copy_environment() if is_volatile(running) else running
        stable.parent.mkdir(parents=True, exist_ok=True)
        if stable.exists() and not stable.is_symlink():
            backup = stable.rename(f"{stable}.{datetime.now():%Y%m%d-%H%M%S}.bak")
            warnings.append(f"The program that was at {stable} is now {backup}.")
        (link := files.temp_path(stable.parent)).symlink_to(target)
        os.replace(link, stable)
    if str(stable.parent) not in os.get_exec_path():
        warnings.append(f"{stable.parent} is not on your PATH.")
    return Result(stable, warnings)


def _copy_environment() -> Path:
    """Copied rather than installed, so that it needs no network."""
    final = _copy_folder()
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=final.parent) as scratch:
        venv.create(draft := Path(scratch, "new"), symlinks=True)
        site = Path(sysconfig.get_path("purelib", "venv", {"base": str(draft)}))
        editable = shutil.ignore_patterns("*dossier*.pth")
        shutil.copytree(sysconfig.get_path("purelib"), site, ignore=editable, dirs_exist_ok=True)
        for package in ("dossier_core", "dossier_tui"):
            shutil.copytree(_PACKAGES / package, site / package, dirs_exist_ok=True)
        for data in (ASSETS, STYLES):
            shutil.copytree(data, site / "dossier_core" / "_data" / data.name, dirs_exist_ok=True)
        launcher = draft / "bin" / "dossier"
        launcher.write_text(
            f'#!/bin/sh\nexec {shlex.quote(str(final / "bin" / "python"))} -I -m dossier_tui "$@"\n'
        )
        launcher.chmod(0o755)
        if final.exists():
            final.rename(Path(scratch, "old"))
        draft.rename(final)
    return final / "bin" / "dossier"
