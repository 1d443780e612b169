"""Dossier's hooks, where more than one place in Claude Code's settings registers them."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from dossier_core.claude import settings
from dossier_core.claude.settings import Settings
from dossier_core.service.doctor import Finding


def findings(configs: Mapping[Path, Settings], user_file: Path) -> list[Finding]:
    """`configs` are the settings files that one session would read."""
    hooks = {path: settings.our_hooks(config) for path, config in configs.items()}
    times = Counter(hook for found in hooks.values() for hook in found)
    doubled = [hook for hook, number in times.items() if number > 1]
    if not doubled:
        return []
    places = [path for path, found in hooks.items() if set(found) & set(doubled)]
    events = ", ".join(dict.fromkeys(hook.event for hook in doubled))
    message = f"Dossier's hooks for {events} are registered more than once, in {_listed(places)}"
    finding = Finding(
        severity="warning",
        check="doubled_hooks",
        subject="Claude Code",
        message=message,
        advice=_advice(places, user_file),
    )
    return [finding]


def _advice(places: list[Path], user_file: Path) -> str:
    in_project = [path for path in places if path != user_file]
    if not in_project:
        return "Run `dossier init`, which keeps one of each."
    return (
        f'Delete the entries that name dossier under "hooks" in {_listed(in_project)}. '
        f"`dossier init` keeps one of each in {user_file}, for every project."
    )


def _listed(paths: list[Path]) -> str:
    return " and ".join(map(str, paths))
