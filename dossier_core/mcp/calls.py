"""A tool call, who made it, and its reply."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from dossier_core.claude.identity import Identity
from dossier_core.mcp.cutting import encoded
from dossier_core.model.errors import DossierError
from dossier_core.model.result import Result, envelope
from dossier_core.service.context import Context
from dossier_core.store.sessions import checked_id

CALLER_KEY = "dossier/caller"  # in `_meta`, on a call that the stdio server forwards


class Caller(NamedTuple):
    session_id: str = ""
    warning: str = ""  # about the session id
    connection: str = ""
    cwd: str = ""
    request_id: str = ""  # set where the call may be made a second time
    agent_id: str = ""  # of a subagent
    transcript_path: str = ""
    tool_use_id: str = ""


class Call(NamedTuple):
    name: str
    arguments: Mapping[str, Any]
    caller: Caller


class Reply(NamedTuple):
    text: str
    failed: bool = False


def caller_of(
    identity: Identity, anyone: Caller, arguments: Mapping[str, Any], meta: Mapping[str, Any]
) -> Caller:
    """`anyone` is what is known of every caller on the transport."""
    forwarded = meta.get(CALLER_KEY)
    if isinstance(forwarded, dict):
        fields = {name: str(forwarded.get(name, "")) for name in Caller._fields}
        return Caller(**fields)
    origin = identity.origin(arguments.get("session_id"), meta)
    return anyone._replace(
        session_id=origin.session_id,
        warning=origin.warning,
        agent_id=origin.agent_id,
        transcript_path=origin.transcript_path,
        tool_use_id=origin.tool_use_id,
    )


def context_for(call: Call, base: Context) -> Context:
    """The context in which a call runs on the store of `base`."""
    caller = call.caller
    ctx = Context(
        base.store,
        actor="agent",
        connection=caller.connection,
        agent_id=caller.agent_id,
        transcript_path=caller.transcript_path,
        tool_use_id=caller.tool_use_id,
    )
    if caller.session_id:
        ctx = ctx._replace(session_id=checked_id(caller.session_id))
    if caller.cwd:
        ctx = ctx._replace(cwd=Path(caller.cwd))
    return ctx


def reply_for(outcome: Result[Any] | DossierError) -> Reply:
    return Reply(text=encoded(envelope(outcome)), failed=isinstance(outcome, DossierError))
