"""Which Claude Code session a call comes from."""

from collections.abc import Mapping
from typing import Any

JOIN_TOOL = "bind"
_TOOL_USE_ID = "claudecode/toolUseId"
_MOST_JOINS = 1000
_STALE = (
    "The session id came from CLAUDE_CODE_SESSION_ID, which is stale after /clear, /resume or --continue. "
    "Run `dossier init` to add the hook that gives the right one."
)


class Identity:
    """The client's PreToolUse hook calls `bind` with the session and the id of the tool use that comes next.

    That join is right where the environment is not: a server outlives the session that started it.
    """

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._joins: dict[str, str] = {}

    def join(self, arguments: Mapping[str, Any]) -> None:
        session, use = arguments.get("session_id"), arguments.get("tool_use_id")
        if isinstance(session, str) and isinstance(use, str):
            self._joins[use] = session
            if len(self._joins) > _MOST_JOINS:
                del self._joins[next(iter(self._joins))]

    def session(
        self, explicit: object = None, meta: Mapping[str, Any] | None = None
    ) -> tuple[str, str]:
        """The session id, empty if unknown, and a warning about it, if any."""
        joined = self._joins.pop(str((meta or {}).get(_TOOL_USE_ID)), "")
        if explicit or joined:
            return str(explicit or joined), ""
        if inherited := self._environment.get("CLAUDE_CODE_SESSION_ID"):
            return inherited, _STALE
        return self._environment.get("DOSSIER_SESSION", ""), ""
