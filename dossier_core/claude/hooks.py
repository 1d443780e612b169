"""Claude Code's hooks. The client waits for them, so what a path does not need is not imported."""

import json
import os
import select
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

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
_STDIN_PATIENCE = 1.0
_LINE_UNITS = 399  # and a line end


def read_payload(descriptor: int) -> dict[str, Any]:
    """The JSON object on a stream that may never close."""
    received, deadline = b"", time.monotonic() + _STDIN_PATIENCE
    while (left := deadline - time.monotonic()) > 0 and select.select([descriptor], [], [], left)[
        0
    ]:
        received += (piece := os.read(descriptor, 1 << 20))
        if (payload := files.parse_record(received)) is not None or not piece:
            return payload or {}
    return {}


def units(text: str) -> int:
    """Length as the client measures it."""
    return len(text.encode("utf-16-le", "replace")) // 2


def run(
    name: str, payload: dict[str, Any], home: Path | None, complain: Callable[[str], object]
) -> str:
    """What the hook prints. It never raises: a failure is told to `complain`, and at session start to the agent."""
    try:
        with explained():
            return _run(name, payload, Store(home))
    except Exception as error:
        message = printable(
            f"Dossier's {name} hook failed: {error if isinstance(error, DossierError) else repr(error)}"
        )
        complain(message)
        return clip(message, _LINE_UNITS) if name == "session-start" else ""


def _run(name: str, payload: dict[str, Any], store: Store) -> str:
    session_id = str(payload.get("session_id") or os.environ.get("DOSSIER_SESSION", ""))
    ctx = Context(store, "hook", session_id)
    if not session_id or not SessionFile(store.home, session_id).read().dossier_id:
        return _library_line(store) if name == "session-start" and store.home.is_dir() else ""
    transcript = str(payload.get("transcript_path") or "")
    if name == "stop":
        return _stop(ctx, transcript, bool(payload.get("stop_hook_active")))
    if name == "session-start":
        from dossier_core.claude.greeting import greeting

        return greeting(ctx)

    from dossier_core.claude.capture import capture
    from dossier_core.service.context_files import refresh_if_installed

    capture(ctx, transcript, "session end" if name == "session-end" else "compaction")
    if name == "session-end":
        refresh_if_installed(ctx)
        glance(
            store.home, store.catalog
        )  # now, while nobody waits, rather than at the next session's start
        return ""
    return "In the summary, keep word for word any decision, finding or next step not yet saved with dossier_save."


def _library_line(store: Store) -> str:
    found = glance(store.home, store.catalog)
    if not found.total and not found.unreadable:
        return ""
    head = f"Dossier: {count(found.live, 'open topic')}" + (
        f", {found.unreadable} unreadable" if found.unreadable else ""
    )
    tail = ". To pick one up, find it (dossier_list, dossier_search) and call dossier_session; dossier_promote adds one."
    names: list[str] = []
    line = head + tail
    for name in found.top_names:
        names.append(clip(printable(name), 48))
        longer = f"{head} ({'; '.join(names)}{'; …' if len(names) < found.live else ''}){tail}"
        line = longer if units(longer) <= _LINE_UNITS else line
    return line


def _stop(ctx: Context, transcript: str, continuing: bool) -> str:
    """Count turns, and ask once for a save when too many have passed without one."""
    file = SessionFile(ctx.store.home, ctx.session_id)
    session = file.read()
    turns = max(session.turns_since_save + (not continuing), 0)
    limit = ctx.store.config.save_reminder_turns
    ask = not continuing and not session.reminded and 0 < limit <= turns
    file.update(
        {
            "turns_since_save": turns,
            "reminded": session.reminded or ask,
            "transcript_path": transcript,
        }
    )
    if not ask:
        return ""
    reason = (
        f"Dossier: {count(turns, 'turn')} without a save to {ctx.store.locate(session.dossier_id).slug}. Save any new "
        "decisions, findings and the current state now with dossier_save. If there is nothing new, just finish."
    )
    return json.dumps({"decision": "block", "reason": reason})
