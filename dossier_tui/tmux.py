"""Claude Code in a tmux window of its own.

tmux expands formats in its arguments, splits commands at `;` and gives a window the server's
environment. So the command, its folder and its environment go through a file: see `in_window.py`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from dossier_core.claude.launching import Launch, unavailable
from dossier_core.model.ids import slugify

_SESSION_OPTION = "@dossier_session"
_IN_WINDOW = Path(__file__).with_name("in_window.py")


def is_inside() -> bool:
    return bool(os.environ.get("TMUX"))


def _tmux(*arguments: str) -> str:
    try:
        done = subprocess.run(
            ["tmux", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=True,
        )
    except OSError as error:
        raise unavailable(f"tmux could not be started ({error.strerror}).") from None
    except subprocess.CalledProcessError as error:
        raise unavailable(f"tmux failed: {error.stderr.strip()}") from None
    return done.stdout.strip()


def pane_of(session_ids: Sequence[str]) -> str:
    """The pane of the first of these sessions that is running in one. Empty if none is."""
    listed = _tmux("list-panes", "-s", "-F", f"#{{pane_id}} #{{pane_dead}} #{{{_SESSION_OPTION}}}")
    panes = {}
    for line in listed.splitlines():
        match line.split():
            case [pane, "0", session_id]:
                panes[session_id] = pane
    return next((panes[session_id] for session_id in session_ids if session_id in panes), "")


def go_to(pane: str) -> None:
    _tmux("select-window", "-t", pane, ";", "select-pane", "-t", pane)


def open_window(launch: Launch) -> None:
    orders = {
        "command": launch.command,
        "folder": str(launch.folder),
        "environment": launch.environment(),
    }
    # Only its owner can read it, and the window removes it first of all.
    with tempfile.NamedTemporaryFile("w", prefix="dossier-", suffix=".json", delete=False) as file:
        json.dump(orders, file)
    title = slugify(launch.slug) or "claude"
    command = [sys.executable, "-I", str(_IN_WINDOW), file.name]
    try:
        pane = _tmux("new-window", "-P", "-F", "#{pane_id}", "-n", title, "--", *command)
    except BaseException:
        Path(file.name).unlink(missing_ok=True)
        raise
    _tmux("set-option", "-q", "-p", "-t", pane, _SESSION_OPTION, launch.session_id)
