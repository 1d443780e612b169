"""Who is writing: this copy of the store on this machine, and the person who uses it."""

import os
from contextlib import suppress
from pathlib import Path

from dossier_core.model.ids import derived_id
from dossier_core.model.text import one_line
from dossier_core.store import cache, files
from dossier_core.store.locks import PATIENCE, exclusive

_MACHINE_ID = Path("/etc/machine-id")
_ID_LENGTH = 14
_GIT_SECONDS = 2


def _seed(home: Path) -> Path:
    return home / ".local" / "writer"


def become_writer(home: Path) -> None:
    """Give the store a writer's id if it has none."""
    seed = _seed(home)
    if seed.exists():
        return
    with exclusive(files.make_folder(seed.parent), PATIENCE):
        if not seed.exists():
            files.write(seed, os.urandom(16).hex() + "\n")


def writer_id(home: Path) -> str:
    """The name of this store's own log files, or nothing before its first write.

    It survives a move on one disk, and no copy.
    """
    seed = _seed(home)
    if not seed.exists():
        return ""
    # A copy takes the seed along, but cannot set an inode or a change time. A disk image keeps
    # those too, and differs by its machine.
    machine = b""
    if os.access(_MACHINE_ID, os.R_OK):
        machine = _MACHINE_ID.read_bytes()
    marks = (seed.read_bytes(), seed.stat().st_ctime_ns, seed.parent.stat().st_ino, machine)
    return derived_id("w", repr(marks))[:_ID_LENGTH]


def default_name(home: Path, *, ask_git: bool = True) -> str:
    """git's `user.name`, else the account's. Without `ask_git`, git's last answer stands."""
    memo = home / ".run" / "me"
    settings = tuple(files.signature(path) for path in _git_settings())
    remembered_settings, name = cache.load(memo) or ((), "")
    if ask_git and settings != remembered_settings:
        name = ""
        if any(settings):
            name = _git_name()
        if memo.parent.is_dir():
            cache.save(memo, (settings, name))
    return name or _account_name()


def _git_settings() -> list[str]:
    config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    main = os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig")
    return [main, f"{config_home}/git/config"]


def _git_name() -> str:
    import subprocess  # slow to import, and the answer is remembered

    try:
        # From the root, so that no repository's own name is taken for the user's.
        answer = subprocess.run(
            ["git", "config", "user.name"],
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_GIT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return one_line(answer.stdout)


def _account_name() -> str:
    import getpass

    with suppress(KeyError, OSError):  # a container's user may have no account
        return getpass.getuser()
    return "me"
