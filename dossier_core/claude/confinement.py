"""The settings for a headless client.

`--restricted` makes it ignore every settings file, since those can let it read more. That also
drops what the user has forbidden, and how they sign in, so both are handed back to it.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from dossier_core.claude.harness import ClaudeCode
from dossier_core.model.errors import invalid
from dossier_core.store import inputs

# Taken from the user's own file alone: a workspace may not name a program or a server.
_CONNECTION_KEYS = (
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "forceLoginMethod",
    "forceLoginOrgUUID",
    "env",
    "model",
    "modelOverrides",
    "effortLevel",
    "skipWebFetchPreflight",
)
# One slash starts a path at the place that its settings file is for; two start it at the root.
_ANCHORED_RULE = re.compile(r"(?P<tool>Read|Glob|Grep)\(/(?!/)(?P<pattern>.*)\)")
_PATTERN_CHARACTER = re.compile(r"[*?\[\]]")


def settings_for(folder: Path) -> str:
    """As JSON, for a client that works in this folder."""
    user_file = ClaudeCode().user_settings
    user_settings = _read(user_file)
    denied = list(_refusals(user_settings, anchor=user_file.parent))
    for name in ("settings.json", "settings.local.json"):
        denied += _refusals(_read(folder / ".claude" / name), anchor=folder.resolve())
    settings = {key: user_settings[key] for key in _CONNECTION_KEYS if key in user_settings}
    settings["permissions"] = {"deny": denied}
    settings["disableAllHooks"] = True
    return json.dumps(settings)


def _read(path: Path) -> dict[str, object]:
    if not path.is_file():
        return {}
    advice = "so what it forbids is unknown. Mend it, and try again."
    try:
        settings = json.loads(inputs.read_text(path).strip() or "{}")
    except ValueError as error:
        raise invalid(f"{path} is not valid JSON ({error}), {advice}") from None
    if not isinstance(settings, dict):
        raise invalid(f"{path} is not a JSON object, {advice}")
    return settings


def _refusals(settings: dict[str, object], *, anchor: Path) -> Iterator[str]:
    """The rules that deny, and those that ask: nobody is there to answer."""
    permissions = settings.get("permissions")
    if not isinstance(permissions, dict):
        return
    for kind in ("deny", "ask"):
        rules = permissions.get(kind)
        if isinstance(rules, list):
            yield from (_absolute(rule, anchor) for rule in rules if isinstance(rule, str))


def _absolute(rule: str, anchor: Path) -> str:
    anchored = _ANCHORED_RULE.fullmatch(rule)
    if not anchored:
        return rule
    folder = _PATTERN_CHARACTER.sub(r"\\\g<0>", str(anchor))
    return f"{anchored['tool']}(/{folder}/{anchored['pattern']})"
