"""Which Claude Code session a call comes from."""

from collections.abc import Mapping
from typing import Any

from dossier_core.model.notices import Notice

JOIN_TOOL = "bind"
_TOOL_USE_ID = "claudecode/toolUseId"
_MOST_JOINS = 1000
_STALE = Notice(
    "session_doubtful",
    "The session id came from CLAUDE_CODE_SESSION_ID, which is stale after /clear, /resume or "
    "--continue. Run `dossier init` to add the hook that gives the right one.",
)


class Identity:
    """The client's PreToolUse hook calls `bind` with the session and the id of the next tool use.

    That join is right where the environment is not: a server outlives the session that started it.
    """

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._joins: dict[str, str] = {}  # session ids by tool use, the oldest first

    def join(self, arguments: Mapping[str, Any]) -> None:
        session_id = arguments.get("session_id")
        tool_use_id = arguments.get("tool_use_id")
        if not isinstance(session_id, str) or not isinstance(tool_use_id, str):
            return
        self._joins[tool_use_id] = session_id
        if len(self._joins) > _MOST_JOINS:
            oldest = next(iter(self._joins))
            del self._joins[oldest]

    def session(
        self, explicit: object = None, meta: Mapping[str, Any] | None = None
    ) -> tuple[str, str]:
        """The session id, empty if unknown, and a warning about it, if any."""
        tool_use_id = str((meta or {}).get(_TOOL_USE_ID))
        joined = self._joins.pop(tool_use_id, "")
        if explicit:
            return str(explicit), ""
        if joined:
            return joined, ""
        inherited = self._environment.get("CLAUDE_CODE_SESSION_ID")
        if inherited:
            return inherited, _STALE
        return self._environment.get("DOSSIER_SESSION", ""), ""
