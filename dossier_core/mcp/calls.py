"""A tool call, who made it, and its reply."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dossier_core.mcp.cutting import encoded
from dossier_core.model.errors import DossierError
from dossier_core.model.result import Result, envelope

CALLER_KEY = "dossier/caller"  # in `_meta`, on a call that the stdio server forwards


class Caller(NamedTuple):
    session_id: str = ""
    warning: str = ""  # about the session id
    connection: str = ""
    cwd: str = ""
    request_id: str = ""  # set where the call may be made a second time


class Call(NamedTuple):
    name: str
    arguments: Mapping[str, Any]
    caller: Caller


class Reply(NamedTuple):
    text: str
    failed: bool = False


def reply_for(outcome: Result[Any] | DossierError) -> Reply:
    return Reply(text=encoded(envelope(outcome)), failed=isinstance(outcome, DossierError))
