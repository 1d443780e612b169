"""Adds and removes Dossier's entries in Claude Code's two JSON files, and touches no others."""

import re
import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

from dossier_core.claude import permissions
from dossier_core.claude.hooks import EVENTS
from dossier_core.claude.identity import JOIN_TOOL

Settings = dict[str, Any]
SERVER = permissions.SERVER
_HOOK_NAMES = "|".join(EVENTS)
_OUR_COMMAND = re.compile(rf"""(^|[/\s"'])dossier["']?\s(.*\s)?hook\s+({_HOOK_NAMES})\b""")
_SECTIONS = ("mcpServers", "hooks", "permissions")  # the top-level keys that an install adds to
# Without a timeout of its own, SessionEnd is killed after 1.5 s.
_TIMEOUTS = {"SessionStart": 20, "Stop": 20, "PreCompact": 60, "SessionEnd": 60}


class Malformed(ValueError):
    """A key that Dossier adds to holds the wrong kind of value."""


class Hook(NamedTuple):
    event: str
    tool: str  # empty for a command


def hook_groups(executable: str, options: Sequence[str]) -> dict[str, Settings]:
    """What Dossier adds under `hooks`, by event."""
    groups: dict[str, Settings] = {}
    for name, event in EVENTS.items():
        command = shlex.join([executable, "hook", name, *options])
        hook = {"type": "command", "command": command, "timeout": _TIMEOUTS[event]}
        groups[event] = {"matcher": "*", "hooks": [hook]}
    identity = _placeholders("session_id", "tool_use_id", "agent_id", "transcript_path")
    join = {"type": "mcp_tool", "server": SERVER, "tool": JOIN_TOOL, "input": identity}
    groups["PreToolUse"] = {"matcher": f"{permissions.TOOL_PREFIX}.*", "hooks": [join]}
    return groups


def _permit_group(store_only: Sequence[str]) -> Settings:
    """Those tools have allow rules, and need not wait for this hook."""
    hook = {
        "type": "mcp_tool",
        "server": SERVER,
        "tool": permissions.PERMIT_TOOL,
        "input": _placeholders("tool_name", "tool_input"),
    }
    return {"matcher": permissions.matcher_without(store_only), "hooks": [hook]}


def _placeholders(*names: str) -> dict[str, str]:
    """The client fills these in from the hook's payload: an object as JSON, one it lacks as ""."""
    return {name: f"${{{name}}}" for name in names}


def has_hook(settings: Settings, event: str) -> bool:
    for group in _list_at(_object_at(settings, "hooks"), event):
        if any(_is_ours(hook) for hook in _list_at(group, "hooks")):
            return True
    return False


def our_hooks(settings: Settings) -> list[Hook]:
    """Each as often as it is registered, under whatever path to the program."""
    found = []
    for event in _object_at(settings, "hooks"):
        for group in _list_at(settings["hooks"], event):
            for hook in _list_at(group, "hooks"):
                if isinstance(hook, dict) and _is_ours(hook):
                    found.append(Hook(event=event, tool=str(hook.get("tool", ""))))
    return found


def has_tool_hook(settings: Settings, tool: str) -> bool:
    """Whether a PreToolUse hook calls this tool of Dossier's."""
    return Hook(event="PreToolUse", tool=tool) in our_hooks(settings)


def allow_rules(settings: Settings) -> list[str]:
    """Those that name Dossier or one of its tools."""
    allowed = _list_at(_object_at(settings, "permissions"), "allow")
    return [rule for rule in allowed if permissions.is_our_rule(rule)]


def server_command(config: Settings) -> str:
    """The program that is registered as Dossier's MCP server, or an empty text."""
    entry = _object_at(_object_at(config, "mcpServers"), SERVER)
    return str(entry.get("command", ""))


def add_server(config: Settings, executable: str, options: Sequence[str]) -> None:
    """Keeps what the user added to the entry, such as `env`, but not an HTTP server's keys."""
    servers = _ensure_object(config, "mcpServers")
    entry = _ensure_object(servers, SERVER)
    entry.pop("url", None)
    entry.pop("headers", None)
    entry.update(type="stdio", command=executable, args=["mcp", "serve", *options])


def add_hooks(
    settings: Settings,
    executable: str,
    options: Sequence[str],
    *,
    store_only: Sequence[str] = (),
    added_before: Sequence[str] = (),
) -> None:
    """`store_only` names the tools to allow, and `added_before` the rules of the last install."""
    # Older Go installs wrote these two to settings.json, where the client ignores them.
    _drop_go_server(settings)
    _drop_go_instructions(settings)

    hooks = _ensure_object(settings, "hooks")
    for event, our_group in hook_groups(executable, options).items():
        if isinstance(hooks.get(event), str) and _is_ours(hooks[event]):
            del hooks[event]
        our_groups = [our_group]
        if event == "PreToolUse":
            our_groups.append(_permit_group(store_only))
        groups = _without_ours(_ensure_list(hooks, event), keep=our_groups)
        hooks[event] = groups + [group for group in our_groups if group not in groups]

    _replace_rules(settings, permissions.rules_for(store_only), added_before)


def _replace_rules(settings: Settings, wanted: Sequence[str], added_before: Sequence[str]) -> None:
    """A rule by which the person allowed one more tool is theirs, and stays."""
    outdated = [*permissions.BLANKET_RULES, *added_before]
    allowed = _ensure_list(_ensure_object(settings, "permissions"), "allow")
    kept = [rule for rule in allowed if rule in wanted or rule not in outdated]
    allowed[:] = kept + [rule for rule in wanted if rule not in kept]


def footprint(settings: Settings) -> list[str]:
    """Which of the things that an install may create are there already: rules and dotted paths."""
    found = allow_rules(settings)
    for section in _SECTIONS:
        if isinstance(settings.get(section), dict):
            found.append(section)
            found += [f"{section}.{name}" for name in settings[section]]
    return found


def remove_all(settings: Settings, theirs: Sequence[str]) -> None:
    """Take out our entries, and the containers that they alone filled.

    `theirs` is the footprint from before installing.
    """

    def drop(section: str, name: str) -> None:
        del settings[section][name]
        if not settings[section] and section not in theirs:
            del settings[section]

    def shorten(section: str, name: str, kept: list[Any]) -> None:
        emptied = settings[section][name] and not kept
        settings[section][name] = kept
        if emptied and f"{section}.{name}" not in theirs:
            drop(section, name)

    if SERVER in _object_at(settings, "mcpServers"):
        drop("mcpServers", SERVER)
    for event, groups in list(_object_at(settings, "hooks").items()):
        if isinstance(groups, list):
            shorten("hooks", event, _without_ours(groups))
    added = [rule for rule in allow_rules(settings) if rule not in theirs]
    if added:
        allowed = settings["permissions"]["allow"]
        shorten("permissions", "allow", [rule for rule in allowed if rule not in added])


def _is_ours(hook: object) -> bool:
    """Whether this Dossier or the Go tool put it there."""
    if isinstance(hook, dict):
        return hook.get("server") == SERVER or _is_ours(str(hook.get("command")))
    return isinstance(hook, str) and bool(_OUR_COMMAND.search(hook))


def _without_ours(groups: list[Any], keep: Sequence[Settings] = ()) -> list[Any]:
    """An event's groups without Dossier's hooks. One of each in `keep` stays in place."""
    kept = []
    for group in groups:
        hooks = _list_at(group, "hooks")
        their_hooks = [hook for hook in hooks if not _is_ours(hook)]
        if group in keep and group not in kept:
            kept.append(group)
        elif len(their_hooks) < len(hooks):
            if their_hooks:
                kept.append(group | {"hooks": their_hooks})
        elif not _is_ours(group):  # a bare hook may stand where a group should
            kept.append(group)
    return kept


def _drop_go_server(settings: Settings) -> None:
    servers = _object_at(settings, "mcpServers")
    dropped = servers.pop(SERVER, None)
    if dropped and not servers:
        del settings["mcpServers"]


def _drop_go_instructions(settings: Settings) -> None:
    key = "customInstructions"
    instructions = settings.get(key)
    if isinstance(instructions, str):
        lines = instructions.split("\n")
    else:
        lines = _list_at(settings, key)
    kept = [line for line in lines if SERVER not in str(line).lower()]
    if len(kept) == len(lines):
        return
    if not kept:
        del settings[key]
    elif isinstance(instructions, str):
        settings[key] = "\n".join(kept)
    else:
        settings[key] = kept


def _object_at(parent: Settings, key: str) -> Settings:
    """For reading: empty if the file has anything else there."""
    value = parent.get(key)
    if isinstance(value, dict):
        return value
    return {}


def _list_at(parent: object, key: str) -> list[Any]:
    """For reading: empty if the file has anything else there."""
    if not isinstance(parent, dict):
        return []
    value = parent.get(key)
    if isinstance(value, list):
        return value
    return []


def _ensure_object(parent: Settings, key: str) -> Settings:
    """For adding to: made if it is absent, and refused if it is anything else."""
    if parent.get(key) is None:
        parent[key] = {}
    value = parent[key]
    if not isinstance(value, dict):
        raise Malformed(f'"{key}" should be an object')
    return value


def _ensure_list(parent: Settings, key: str) -> list[Any]:
    """For adding to: made if it is absent, and refused if it is anything else."""
    if parent.get(key) is None:
        parent[key] = []
    value = parent[key]
    if not isinstance(value, list):
        raise Malformed(f'"{key}" should be a list')
    return value
