"""Claude Code's hooks. The client waits for them, so what a path does not need is not imported."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dossier_core.claude import unbound
from dossier_core.claude.lengths import units as units
from dossier_core.claude.unbound import read_payload as read_payload
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.text import clip, count, printable
from dossier_core.service.context import Context
from dossier_core.store.root import Store
from dossier_core.store.sessions import SessionFile

EVENTS = {
    "session-start": "SessionStart",
    "session-end": "SessionEnd",
    "pre-compaction": "PreCompact",
    "stop": "Stop",
}
_BEFORE_COMPACTION = (
    "In the summary, keep word for word any decision, finding or next step "
    "not yet saved with dossier_save."
)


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
        return clip(message, unbound.LINE_UNITS)
    return ""


def _run(name: str, payload: dict[str, Any], store: Store) -> str:
    session_id = unbound.session_id_in(payload)
    # The payload's folder follows each `cd`, and the project's is where the session was started.
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or payload.get("cwd")
    ctx = Context(
        store,
        actor="hook",
        session_id=session_id,
        transcript_path=str(payload.get("transcript_path") or ""),
    )
    if folder:
        ctx = ctx._replace(cwd=Path(str(folder)))
    is_new_fork = unbound.is_new_fork(name, payload)
    if not _is_bound(ctx, is_new_fork=is_new_fork):
        # A fork has its parent's conversation, which holds this line or a dossier's state.
        if name == "session-start" and not is_new_fork and store.home.is_dir():
            return _library_line(store)
        return ""

    SessionFile(store.home, session_id).note_activity(
        store.now(), cwd=ctx.cwd, transcript_path=ctx.transcript_path
    )
    if name == "session-start":
        return _session_start(ctx)
    if name == "stop":
        return _stop(ctx, continuing=bool(payload.get("stop_hook_active")))
    if name == "session-end":
        return _session_end(ctx, ctx.transcript_path)
    return _pre_compaction(ctx, ctx.transcript_path)


def _is_bound(ctx: Context, *, is_new_fork: bool) -> bool:
    """A fork is bound here, if its parent was."""
    if not ctx.session_id or not ctx.store.home.is_dir():
        return False
    session_file = SessionFile(ctx.store.home, ctx.session_id)
    session = session_file.read()
    if not is_new_fork and not session.awaits_parent:
        return bool(session.dossier_id)

    from dossier_core.claude import forks

    if is_new_fork:
        forks.note_fork(ctx)
    forks.inherit(ctx)
    return bool(session_file.read().dossier_id)


def _library_line(store: Store) -> str:
    from dossier_core.store.glance import tallied

    return unbound.library_line(tallied(store.home, store.catalog))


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
    from dossier_core.store.glance import glance

    capture(ctx, transcript, "session end")
    refresh_if_installed(ctx)
    # Fills the cache now, while nobody waits, rather than at the next session's start.
    glance(ctx.store.home, ctx.store.catalog)
    return ""


def _stop(ctx: Context, *, continuing: bool) -> str:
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
    # With `-p`, the answer to a reminder would be printed in place of the real one.
    is_attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
    remind = save_is_due and is_attended and not continuing and not session.reminded
    reminded = session.reminded or remind
    session_file.update({"turns_since_save": turns, "reminded": reminded, "had_turn": True})
    if not remind:
        return ""
    slug = ctx.store.locate(session.dossier_id).slug
    reminder = (
        f"Dossier: {count(turns, 'turn')} without a save to {slug}. "
        "Save any new decisions, findings and the current state now with dossier_save. "
        "If there is nothing new, just finish."
    )
    # A `block` decision also gives the model a turn, but is shown to the user as a problem.
    output = {"hookEventName": EVENTS["stop"], "additionalContext": reminder}
    return json.dumps({"hookSpecificOutput": output})
