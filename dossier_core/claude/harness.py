"""Connecting Dossier to Claude Code. `ClaudeCode` is all that the rest of the program needs to know of its config."""

import copy
import json
import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dossier_core.claude import settings
from dossier_core.claude.settings import Settings
from dossier_core.model.errors import invalid, not_utf8
from dossier_core.model.ids import revision_of
from dossier_core.resources import ASSETS
from dossier_core.store import files

_HOOKS = {
    "state at session start": "SessionStart",
    "session identity": "PreToolUse",
    "transcript at compaction": "PreCompact",
    "transcript at session end": "SessionEnd",
    "save reminder": "Stop",
}


class FileChange(NamedTuple):
    path: Path
    summary: str
    content: str | None  # None removes the file
    backed_up: bool = True


class Capability(NamedTuple):
    name: str
    available: bool
    note: str = ""


def _read(path: Path) -> tuple[str, Settings]:
    try:
        text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        value = json.loads(text) if text.strip() else {}
    except UnicodeDecodeError:
        raise not_utf8(path) from None
    except json.JSONDecodeError as error:
        raise invalid(
            f"{path}, line {error.lineno}: {error.msg}. Nothing was changed; mend it and run this again."
        ) from None
    if not isinstance(value, dict):
        raise invalid(
            f"{path} should hold a JSON object. Nothing was changed; mend it and run this again."
        )
    return text, value


def _edited(path: Path, summary: str, edit: Callable[[Settings], None]) -> list[FileChange]:
    text, value = _read(path)
    try:
        edit(new := copy.deepcopy(value))
    except settings.Malformed as error:
        raise invalid(
            f"{path}: {error}. Nothing was changed; mend it and run this again."
        ) from None
    if new == value:
        return []
    indent = found[1] if (found := re.search(r"\n([ \t]+)\S", text)) else "  "
    content = json.dumps(new, indent=indent, ensure_ascii=False) + (
        "" if text.endswith("}") else "\n"
    )
    return [FileChange(path, summary, content.replace("\n", "\r\n") if "\r\n" in text else content)]


class ClaudeCode:
    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        moved = environment.get("CLAUDE_CONFIG_DIR")
        self._folder = Path(moved).expanduser().absolute() if moved else Path.home() / ".claude"
        self._servers = (self._folder if moved else Path.home()) / ".claude.json"
        self._settings = self._folder / "settings.json"
        # What was there before, and the hash of each skill as written, so that uninstalling can be exact.
        self._record = self._folder / "dossier-install.json"

    def _skills(self) -> dict[Path, str]:
        bundled = sorted((ASSETS / "skills").glob("*/SKILL.md"))
        return {
            self._folder / path.relative_to(ASSETS): path.read_text(encoding="utf-8")
            for path in bundled
        }

    def plan_install(self, executable: Path, options: Sequence[str]) -> list[FileChange]:
        """What installing would change; nothing if it is all there. `options` go on each command line."""
        command = str(executable)
        hooks = "add five hooks and allow Dossier's tools without a prompt"
        changes = [
            *_edited(
                self._servers,
                f"register `{command} mcp serve`",
                lambda c: settings.add_server(c, command, options),
            ),
            *_edited(self._settings, hooks, lambda c: settings.add_hooks(c, command, options)),
        ]
        known = files.read_record(self._record) or {}
        before = {
            p.name: settings.footprint(_read(p)[1])
            for p in (self._servers, self._settings)
            if p.exists()
        }
        record = {"before": known.get("before", before), "skills": dict(known.get("skills", {}))}
        for path, text in self._skills().items():
            present = revision_of(path.read_bytes()) if path.exists() else None
            if present in (
                None,
                record["skills"].get(path.parent.name, present),
            ):  # else the user has edited it
                record["skills"][path.parent.name] = wanted = revision_of(text.encode())
                changes += [FileChange(path, f"write the skill /{path.parent.name}", text)] * (
                    present != wanted
                )
        if record != known:
            changes.insert(
                0,
                FileChange(
                    self._record, "note what was added", json.dumps(record, indent=2), False
                ),
            )
        return changes

    def plan_uninstall(self) -> list[FileChange]:
        record = files.read_record(self._record) or {}
        changes = []
        for path in (self._servers, self._settings):
            theirs = record.get("before", {}).get(path.name)
            for change in _edited(
                path, "remove Dossier's entries", partial(settings.remove_all, theirs=theirs or ())
            ):
                ours_alone = record and theirs is None and not json.loads(change.content or "")
                changes.append(FileChange(path, "remove it", None, False) if ours_alone else change)
        for path, text in self._skills().items():
            written = (record.get("skills", {}).get(path.parent.name), revision_of(text.encode()))
            if path.exists() and revision_of(path.read_bytes()) in written:
                changes.append(
                    FileChange(path, f"remove the skill /{path.parent.name}", None, False)
                )
        return (
            changes + [FileChange(self._record, "remove it", None, False)] * self._record.exists()
        )

    def apply(self, changes: Sequence[FileChange]) -> list[Path]:
        """Answers the backups that were made."""
        backups = []
        for change in changes:
            path = change.path
            if change.backed_up and path.exists():
                # Not beside a skill, where it would outlast uninstalling.
                place = (
                    self._folder / f"{path.parent.name}-{path.name}"
                    if path.name == "SKILL.md"
                    else path
                )
                backups.append(
                    Path(
                        shutil.copy2(path, f"{place}.dossier-{datetime.now():%Y%m%d-%H%M%S%f}.bak")
                    )
                )
            if change.content is None:
                path.unlink()
                with suppress(OSError):  # not empty
                    for folder in path.parents[:2] if path.name == "SKILL.md" else ():
                        folder.rmdir()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                # A lone surrogate in the client's history goes back as the escape that it was.
                files.write(path, change.content.encode(errors="backslashreplace"))
        return backups

    def capabilities(self) -> list[Capability]:
        """What the config provides now."""
        servers, config = _read(self._servers)[1].get("mcpServers"), _read(self._settings)[1]
        entry = servers.get(settings.SERVER) if isinstance(servers, dict) else None
        command = str(entry.get("command", "")) if isinstance(entry, dict) else ""
        runs = bool(command and shutil.which(command))
        off = "disableAllHooks is set" if config.get("disableAllHooks") else ""
        return [
            Capability(
                "MCP tools", runs, f"{command} is not there" if command and not runs else ""
            ),
            *(
                Capability(name, settings.has_hook(config, event) and not off, off)
                for name, event in _HOOKS.items()
            ),
            *(Capability(f"skill /{path.parent.name}", path.exists()) for path in self._skills()),
        ]
