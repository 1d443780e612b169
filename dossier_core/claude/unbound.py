"""Hooks in a session that has no topic, which is most sessions.

They are answered without the store's classes, `typing` or `pathlib`, whose imports would take
longer than the work.
"""

from __future__ import annotations

import json
import os
import select
import time

from dossier_core.claude.lengths import units
from dossier_core.model.text import clip, count, is_token, printable
from dossier_core.store import home as homes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from dossier_core.store.tally import Tally

LINE_UNITS = 399  # and a line end
_STDIN_PATIENCE = 1.0  # seconds
_READ_BYTES = 1 << 20
_NAME_CHARACTERS = 48
_HOW_TO_PICK_UP = (
    "To pick one up, find it (dossier_list, dossier_search) and call dossier_session; "
    "dossier_promote adds one."
)


def read_payload(descriptor: int) -> dict[str, Any]:
    """The JSON object on a stream that may never close."""
    received = b""
    deadline = time.monotonic() + _STDIN_PATIENCE
    while _is_readable_before(deadline, descriptor):
        piece = os.read(descriptor, _READ_BYTES)
        if not piece:
            break
        received += piece
        try:
            payload = json.loads(received)
        except (ValueError, RecursionError):
            continue
        if isinstance(payload, dict):
            return payload
    return {}


def _is_readable_before(deadline: float, descriptor: int) -> bool:
    seconds_left = deadline - time.monotonic()
    if seconds_left <= 0:
        return False
    readable, _, _ = select.select([descriptor], [], [], seconds_left)
    return bool(readable)


def session_id_in(payload: dict[str, Any]) -> str:
    return str(payload.get("session_id") or os.environ.get("DOSSIER_SESSION", ""))


def is_new_fork(name: str, payload: dict[str, Any]) -> bool:
    return name == "session-start" and payload.get("source") == "fork"


def answer(name: str, payload: dict[str, Any], home: str | None) -> str | None:
    """What the hook prints, or None if it takes `hooks.run` to tell."""
    store_path = os.path.expanduser(home or homes.default())
    if is_new_fork(name, payload) or _may_be_bound(store_path, session_id_in(payload)):
        return None
    if name != "session-start":
        return ""

    from dossier_core.store import tally

    try:
        library = tally.current(store_path)
    except Exception:
        return None  # a hook never fails, and `hooks.run` reports the cause
    if not library:
        return None
    return library_line(library)


def _may_be_bound(home: str, session_id: str) -> bool:
    if not session_id:
        return False
    if not is_token(session_id):
        return True
    try:
        os.lstat(homes.session_path(home, session_id))
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return True


def library_line(library: Tally) -> str:
    """What an unbound session is told: how many topics there are, and the names that fit."""
    if not (library.live or library.closed or library.unreadable):
        return ""
    head = f"Dossier: {count(len(library.live), 'open topic')}"
    if library.unreadable:
        head += f", {len(library.unreadable)} unreadable"

    line = f"{head}. {_HOW_TO_PICK_UP}"
    names = []
    for name in library.top_names:
        names.append(clip(printable(name), _NAME_CHARACTERS))
        listed = "; ".join(names)
        if len(names) < len(library.live):
            listed += "; …"
        longer_line = f"{head} ({listed}). {_HOW_TO_PICK_UP}"
        if units(longer_line) <= LINE_UNITS:
            line = longer_line
    return line
