"""Runs one tool call and words its reply."""

import json
import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from dossier_core.mcp.tools import TOOLS
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.result import Result, envelope
from dossier_core.service.context import Context

log = logging.getLogger(__name__)


class Call(NamedTuple):
    name: str
    arguments: Mapping[str, Any]
    meta: Mapping[str, Any]


class Reply(NamedTuple):
    text: str
    failed: bool = False


def reply_for(outcome: Result[Any] | DossierError) -> Reply:
    text = json.dumps(envelope(outcome), ensure_ascii=False, separators=(",", ":"))
    return Reply(text.encode(errors="replace").decode(), isinstance(outcome, DossierError))


def dispatch(ctx: Context, call: Call) -> Reply:
    try:
        if not (tool := TOOLS.get(call.name)):
            raise DossierError("not_found", f'There is no tool "{call.name}". Tools: {", ".join(TOOLS)}.')
        try:
            args = tool.arguments.model_validate(dict(call.arguments))
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:10]]
            raise invalid(f"{'; '.join(faults)}. Arguments: {', '.join(tool.arguments.model_fields)}.") from None
        with explained():
            return reply_for(tool.handler(ctx, args))
    except DossierError as error:
        return reply_for(error)
    except Exception as error:
        log.exception("%s failed", call.name)
        return reply_for(DossierError("internal_error", f"{call.name} failed unexpectedly: {error!r}"))
