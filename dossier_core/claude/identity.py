"""Which Claude Code session a call comes from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dossier_core.model.notices import Notice

JOIN_TOOL = "bind"
_TOOL_USE_ID = "claudecode/toolUseId"
_MOST_JOINS = 1000
_STALE = Notice(
    "session_doubtful",
    "The session id came from CLAUDE_CODE_SESSION_ID, which is stale after /clear, /resume or "
    "--continue. Run `dossier init` to add the hook that gives the right one.",
)


class Origin(NamedTuple):
    """Where a call comes from. What is not known is empty."""

    session_id: str = ""
    warning: str = ""  # about the session id
    agent_id: str = ""  # of a subagent
    transcript_path: str = ""
    tool_use_id: str = ""


class Identity:
    """The client's PreToolUse hook calls `bind` with the session and the id of the next tool use.

    That join is right where the environment is not: a server outlives the session that started it.
    """

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._joins: dict[str, Origin] = {}  # by tool use, the oldest first

    def join(self, arguments: Mapping[str, Any]) -> None:
        tool_use_id = _given(arguments, "tool_use_id")
        if not tool_use_id:
            return
        self._joins[tool_use_id] = Origin(
            session_id=_given(arguments, "session_id"),
            agent_id=_given(arguments, "agent_id"),
            transcript_path=_given(arguments, "transcript_path"),
            tool_use_id=tool_use_id,
        )
        if len(self._joins) > _MOST_JOINS:
            oldest = next(iter(self._joins))
            del self._joins[oldest]

    def origin(self, explicit: object = None, meta: Mapping[str, Any] | None = None) -> Origin:
        """`explicit` is a session id that the call itself names."""
        tool_use_id = str((meta or {}).get(_TOOL_USE_ID))
        joined = self._joins.pop(tool_use_id, Origin())
        if explicit and explicit != joined.session_id:
            # The transcript is that of the calling session, not of the one that it names.
            return joined._replace(session_id=str(explicit), transcript_path="")
        if joined.session_id:
            return joined
        inherited = self._environment.get("CLAUDE_CODE_SESSION_ID")
        if inherited:
            return Origin(session_id=inherited, warning=_STALE)
        return Origin(session_id=self._environment.get("DOSSIER_SESSION", ""))

    def session(
        self, explicit: object = None, meta: Mapping[str, Any] | None = None
    ) -> tuple[str, str]:
        """The session id, empty if unknown, and a warning about it, if any."""
        origin = self.origin(explicit, meta)
        return origin.session_id, origin.warning


def _given(arguments: Mapping[str, Any], name: str) -> str:
    value = arguments.get(name)
    if not isinstance(value, str):
        return ""
    return value
