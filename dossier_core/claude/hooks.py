"""Claude Code's hooks. The client waits for them, so what a path does not need is not imported."""

import json
import os
import select
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dossier_core.claude.lengths import units as units
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.text import clip, count, printable
from dossier_core.service.context import Context
from dossier_core.store import files
from dossier_core.store.glance import glance
from dossier_core.store.root import Store
from dossier_core.store.sessions import SessionFile

EVENTS = {
    "session-start": "SessionStart",
    "session-end": "SessionEnd",
    "pre-compaction": "PreCompact",
    "stop": "Stop",
}
_STDIN_PATIENCE = 1.0  # seconds
_READ_BYTES = 1 << 20
_LINE_UNITS = 399  # and a line end
_NAME_CHARACTERS = 48
_HOW_TO_PICK_UP = (
    "To pick one up, find it (dossier_list, dossier_search) and call dossier_session; "
    "dossier_promote adds one."
)
_BEFORE_COMPACTION = (
    "In the summary, keep word for word any decision, finding or next step "
    "not yet saved with dossier_save."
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
        payload = files.parse_record(received)
        if payload is not None:
            return payload
    return {}


def _is_readable_before(deadline: float, descriptor: int) -> bool:
    seconds_left = deadline - time.monotonic()
    if seconds_left <= 0:
        return False
    readable, _, _ = select.select([descriptor], [], [], seconds_left)
    return bool(readable)


def run(
    name: str, payload: dict[str, Any], home: Path | None, complain: Callable[[str], object]
) -> str:
    """What the hook prints.

    It never raises: a failure is told to `complain`, and at session start to the agent too.
    """
    try:
        with explained():
            return _run(name, payload, Store(home))
    except DossierError as error:
        cause = str(error)
    except Exception as error:
        cause = repr(error)
    message = printable(f"Dossier's {name} hook failed: {cause}")
    complain(message)
    if name == "session-start":
        return clip(message, _LINE_UNITS)
    return ""


def _run(name: str, payload: dict[str, Any], store: Store) -> str:
    session_id = str(payload.get("session_id") or os.environ.get("DOSSIER_SESSION", ""))
    is_bound = session_id and SessionFile(store.home, session_id).read().dossier_id
    if not is_bound:
        if name == "session-start" and store.home.is_dir():
            return _library_line(store)
        return ""

    ctx = Context(store, actor="hook", session_id=session_id)
    transcript = str(payload.get("transcript_path") or "")
    if name == "session-start":
        return _session_start(ctx)
    if name == "stop":
        return _stop(ctx, transcript, continuing=bool(payload.get("stop_hook_active")))
    if name == "session-end":
        return _session_end(ctx, transcript)
    return _pre_compaction(ctx, transcript)


def _library_line(store: Store) -> str:
    """What an unbound session is told: how many topics there are, and the names that fit."""
    library = glance(store.home, store.catalog)
    if not library.total and not library.unreadable:
        return ""
    head = f"Dossier: {count(library.live, 'open topic')}"
    if library.unreadable:
        head += f", {library.unreadable} unreadable"

    line = f"{head}. {_HOW_TO_PICK_UP}"
    names = []
    for name in library.top_names:
        names.append(clip(printable(name), _NAME_CHARACTERS))
        listed = "; ".join(names)
        if len(names) < library.live:
            listed += "; …"
        longer_line = f"{head} ({listed}). {_HOW_TO_PICK_UP}"
        if units(longer_line) <= _LINE_UNITS:
            line = longer_line
    return line


def _session_start(ctx: Context) -> str:
    from dossier_core.claude.greeting import greeting

    return greeting(ctx)


def _pre_compaction(ctx: Context, transcript: str) -> str:
    from dossier_core.claude.capture import capture

    capture(ctx, transcript, "compaction")
    return _BEFORE_COMPACTION


def _session_end(ctx: Context, transcript: str) -> str:
    from dossier_core.claude.capture import capture
    from dossier_core.service.context_files import refresh_if_installed

    capture(ctx, transcript, "session end")
    refresh_if_installed(ctx)
    # Fills the cache now, while nobody waits, rather than at the next session's start.
    glance(ctx.store.home, ctx.store.catalog)
    return ""


def _stop(ctx: Context, transcript: str, *, continuing: bool) -> str:
    """Count turns, and ask once for a save when too many have passed without one.

    The client is `continuing` when a stop hook has sent it back to work, which is no new turn.
    """
    session_file = SessionFile(ctx.store.home, ctx.session_id)
    session = session_file.read()
    turns = session.turns_since_save
    if not continuing:
        turns += 1
    turns = max(turns, 0)
    save_is_due = 0 < ctx.store.config.save_reminder_turns <= turns
    remind = save_is_due and not continuing and not session.reminded
    session_file.update(
        {
            "turns_since_save": turns,
            "reminded": session.reminded or remind,
            "transcript_path": transcript,
        }
    )
    if not remind:
        return ""
    slug = ctx.store.locate(session.dossier_id).slug
    reason = (
        f"Dossier: {count(turns, 'turn')} without a save to {slug}. "
        "Save any new decisions, findings and the current state now with dossier_save. "
        "If there is nothing new, just finish."
    )
    return json.dumps({"decision": "block", "reason": reason})
