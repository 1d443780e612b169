"""A session made by `/branch` or `--fork-session` takes over the binding of its parent.

Only the fork's transcript names the parent, and after `--fork-session` that file is not written
until the first prompt. So a fork is noted when it starts, and its hooks and tool calls each try to
inherit until one can.
"""

from contextlib import suppress

from dossier_core.claude import lineage
from dossier_core.model.dates import parse_stamp, stamp
from dossier_core.model.errors import DossierError
from dossier_core.service import sessions
from dossier_core.service.context import Context
from dossier_core.store.readers import ReaderFile
from dossier_core.store.sessions import Session, SessionFile


def note_fork(ctx: Context) -> None:
    fork = {"forked_at": stamp(ctx.store.now()), "transcript_path": ctx.transcript_path}
    SessionFile(ctx.store.home, ctx.session_id).update(fork)


def inherit(ctx: Context) -> None:
    """Does nothing unless the session is a fork that has yet to find its parent."""
    file = SessionFile(ctx.store.home, ctx.session_id)
    fork = file.read()
    if not fork.awaits_parent:
        return
    transcript = ctx.transcript_path or fork.transcript_path
    if not ctx.agent_id:  # a subagent's tool uses are in a file of its own
        lineage.wait_for_tool_use(transcript, ctx.tool_use_id)
    parent_id = lineage.parent_of(transcript, ctx.session_id)
    if not parent_id:
        return
    parent = SessionFile(ctx.store.home, parent_id).read()
    if parent.dossier_id:
        with suppress(DossierError):  # a dossier that has gone leaves the fork unbound
            sessions.switch(ctx._replace(agent_id=""), parent.dossier_id)
            file.update({"turns_since_save": parent.turns_since_save, "reminded": parent.reminded})
        if not _went_on(parent, fork):
            seen = ReaderFile(ctx.store, parent_id, parent.dossier_id).read()
            ReaderFile(ctx.store, ctx.session_id, parent.dossier_id).write(seen)
    file.update({"forked_at": ""})


def _went_on(parent: Session, fork: Session) -> bool:
    """If so, the parent may have read what the fork was never shown."""
    last_active = parse_stamp(parent.last_active)
    forked_at = parse_stamp(fork.forked_at)
    return not last_active or not forked_at or last_active > forked_at
