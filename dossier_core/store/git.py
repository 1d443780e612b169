"""A store that its owner keeps in git: the `.gitignore`, and read-only questions to git."""

import os
import re
from pathlib import Path

from dossier_core.store import files, layout
from dossier_core.store.layout import Place, Within

_FIRST = "# Dossier: what stays on this machine. Put your own lines outside this block."
_LAST = "# Dossier: end"
_BLOCK = re.compile(rb"# Dossier: what stays.*\n(?:(?!# Dossier: ).*\n)*# Dossier: end\r?\n?")
_PATIENCE = 10  # seconds


def _rules(place: Place) -> list[str]:
    if place.within is Within.ANY_FOLDER:
        return [place.pattern]
    if place.within is Within.TOPIC:
        return [f"/*/{place.pattern}", f"/archive/*/{place.pattern}"]
    return [f"/{place.pattern}"]


def _ignored() -> list[str]:
    """The rules for all that stays here, but for those within a folder that has its own."""
    rules = []
    for place in layout.PLACES:
        if not place.kind.travels:
            rules += _rules(place)
    return [rule for rule in rules if os.path.dirname(rule) not in rules]


def _with_block(existing: bytes) -> bytes:
    newline = "\r\n" if b"\r\n" in existing else "\n"
    block = newline.join([_FIRST, *_ignored(), _LAST, ""]).encode()
    found = _BLOCK.search(existing)
    if found:
        return existing[: found.start()] + block + existing[found.end() :]
    if existing and not existing.endswith(b"\n"):
        existing += newline.encode()
    return existing + block


def _ignore_file(home: Path) -> bytes:
    try:
        return (home / ".gitignore").read_bytes()
    except FileNotFoundError:
        return b""


def ignores_what_is_local(home: Path) -> bool:
    existing = _ignore_file(home)
    return _with_block(existing) == existing


def write_ignore_file(home: Path) -> None:
    """Bring Dossier's block up to date. Every other line stays."""
    if not ignores_what_is_local(home):
        files.write(home / ".gitignore", _with_block(_ignore_file(home)))


def own_rules(home: Path) -> bytes:
    """The lines outside Dossier's block."""
    lines = _BLOCK.sub(b"", _ignore_file(home)).splitlines()
    return b"".join(line + b"\n" for line in lines)


def write_own_rules(home: Path, rules: bytes) -> None:
    """Dossier's block comes last, so that no line before it lets git see what is local."""
    files.write(home / ".gitignore", _with_block(_BLOCK.sub(b"", rules)))


def in_repository(folder: Path) -> bool:
    return any(os.path.lexists(parent / ".git") for parent in (folder, *folder.parents))


def tracked(folder: Path) -> list[str]:
    """The paths below a folder that git has in its index."""
    return _listed(folder)


def is_unmerged(file: Path) -> bool:
    """Whether git is waiting for a conflict in this file to be settled."""
    return bool(_listed(file.parent, "--unmerged", "--", file.name))


def _listed(folder: Path, *arguments: str) -> list[str]:
    """Nothing where there is no repository, or no git."""
    if not in_repository(folder):
        return []
    import subprocess  # slow to import, and most reads never come here

    command = ["git", "ls-files", "-z", *arguments]
    try:
        asked = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [os.fsdecode(name) for name in asked.stdout.split(b"\0") if name]
