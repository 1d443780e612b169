"""Dossier's entries in Claude Code's two JSON files, added and removed without touching any others."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from dossier_core.claude.hooks import EVENTS
from dossier_core.claude.identity import JOIN_TOOL

Settings = dict[str, Any]
SERVER = "dossier"
ALLOW_RULE = f"mcp__{SERVER}"
_OUR_COMMAND = re.compile(rf"""(^|[/\s"'])dossier["']?\s(.*\s)?hook\s+({"|".join(EVENTS)})\b""")
# Without a timeout of its own, SessionEnd is killed after 1.5 s.
_TIMEOUTS = {"SessionStart": 20, "Stop": 20, "PreCompact": 60, "SessionEnd": 60}


class Malformed(ValueError):
    pass


def _member(parent: Settings, key: str, kind: type[Any]) -> Any:
    if parent.get(key) is None:
        parent[key] = kind()
    if not isinstance(parent[key], kind):
        raise Malformed(f'"{key}" should be {"a list" if kind is list else "an object"}')
    return parent[key]


def hook_groups(executable: str, options: Sequence[str]) -> dict[str, Settings]:
    groups: dict[str, Settings] = {}
    for name, event in EVENTS.items():
        command = shlex.join([executable, "hook", name, *options])
        groups[event] = {
            "matcher": "*",
            "hooks": [{"type": "command", "command": command, "timeout": _TIMEOUTS[event]}],
        }
    identity = {"session_id": "${session_id}", "tool_use_id": "${tool_use_id}"}
    join = {"type": "mcp_tool", "server": SERVER, "tool": JOIN_TOOL, "input": identity}
    return groups | {"PreToolUse": {"matcher": f"{ALLOW_RULE}__.*", "hooks": [join]}}


def _is_ours(hook: object) -> bool:
    """Whether this Dossier or the Go tool put it there."""
    if isinstance(hook, dict):
        return hook.get("server") == SERVER or _is_ours(str(hook.get("command")))
    return isinstance(hook, str) and bool(_OUR_COMMAND.search(hook))


def _hooks_in(group: object) -> list[Any]:
    return (
        hooks if isinstance(group, dict) and isinstance(hooks := group.get("hooks"), list) else []
    )


def has_hook(settings: Settings, event: str) -> bool:
    groups = hooks.get(event) if isinstance(hooks := settings.get("hooks"), dict) else None
    return isinstance(groups, list) and any(
        _is_ours(hook) for group in groups for hook in _hooks_in(group)
    )


def _without_ours(groups: list[Any], keep: object = None) -> list[Any]:
    kept = []
    for group in groups:
        others = [hook for hook in _hooks_in(group) if not _is_ours(hook)]
        if group == keep and keep not in kept:
            kept.append(group)
        elif len(others) == len(_hooks_in(group)):
            kept += [] if _is_ours(group) else [group]
        elif others:
            kept.append(group | {"hooks": others})
    return kept


def add_server(config: Settings, executable: str, options: Sequence[str]) -> None:
    servers = _member(config, "mcpServers", dict)
    theirs = {
        key: value
        for key, value in _member(servers, SERVER, dict).items()
        if key not in ("url", "headers")
    }
    servers[SERVER] = theirs | {
        "type": "stdio",
        "command": executable,
        "args": ["mcp", "serve", *options],
    }


def add_hooks(settings: Settings, executable: str, options: Sequence[str]) -> None:
    _drop_go_leftovers(settings)
    hooks = _member(settings, "hooks", dict)
    for event, group in hook_groups(executable, options).items():
        if isinstance(hooks.get(event), str) and _is_ours(hooks[event]):
            del hooks[event]
        kept = _without_ours(_member(hooks, event, list), keep=group)
        hooks[event] = kept if group in kept else [*kept, group]
    allowed = _member(_member(settings, "permissions", dict), "allow", list)
    if ALLOW_RULE not in allowed:
        allowed.append(ALLOW_RULE)


def _drop_go_leftovers(settings: Settings) -> None:
    """Older Go installs wrote these two keys to settings.json, where the client ignores them."""
    if (
        isinstance(servers := settings.get("mcpServers"), dict)
        and servers.pop(SERVER, None)
        and not servers
    ):
        del settings["mcpServers"]
    given = settings.get("customInstructions")
    lines = (
        given.split("\n") if isinstance(given, str) else given if isinstance(given, list) else []
    )
    if len(kept := [line for line in lines if SERVER not in str(line).lower()]) < len(lines):
        settings["customInstructions"] = "\n".join(kept) if isinstance(given, str) else kept
        if not kept:
            del settings["customInstructions"]


def footprint(settings: Settings) -> list[str]:
    """Which of the things that an install may create are there already, as dotted paths."""
    allowed = rules.get("allow") if isinstance(rules := settings.get("permissions"), dict) else None
    found = [ALLOW_RULE] if isinstance(allowed, list) and ALLOW_RULE in allowed else []
    for key in ("mcpServers", "hooks", "permissions"):
        if isinstance(inner := settings.get(key), dict):
            found += [key, *(f"{key}.{name}" for name in inner)]
    return found


def remove_all(settings: Settings, theirs: Sequence[str]) -> None:
    """Take out our entries, and the containers that they alone filled. `theirs` is the footprint before installing."""
    for key in ("mcpServers", "hooks", "permissions"):
        if not isinstance(inner := settings.get(key), dict):
            continue
        for name, value in list(inner.items()):
            if key == "hooks" and isinstance(value, list):
                inner[name] = _without_ours(value)
            elif (
                (key, name) == ("permissions", "allow")
                and isinstance(value, list)
                and ALLOW_RULE not in theirs
            ):
                inner[name] = [rule for rule in value if rule != ALLOW_RULE]
            emptied = value and not inner[name] and f"{key}.{name}" not in theirs
            if emptied or (key, name) == ("mcpServers", SERVER):
                del inner[name]
                if not inner and key not in theirs:
                    del settings[key]
