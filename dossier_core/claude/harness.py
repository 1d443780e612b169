"""Connecting Dossier to Claude Code. Only `ClaudeCode` knows where its config lies."""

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

from dossier_core.claude import permissions, settings
from dossier_core.claude.executable import earlier_version
from dossier_core.claude.identity import JOIN_TOOL
from dossier_core.claude.settings import Settings
from dossier_core.model.errors import DossierError, invalid, not_utf8
from dossier_core.model.ids import revision_of
from dossier_core.resources import ASSETS
from dossier_core.store import files

_SKILL_FILE = "SKILL.md"
_HOOK_EVENTS = {  # by the capability that each gives
    "state at session start": "SessionStart",
    "transcript at compaction": "PreCompact",
    "transcript at session end": "SessionEnd",
    "save reminder": "Stop",
}
_HOOK_TOOLS = {
    "session identity": JOIN_TOOL,
    "promoting and linking unasked": permissions.PERMIT_TOOL,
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


class _Skill(NamedTuple):
    name: str
    path: Path  # where it is installed
    text: str  # as this version of Dossier has it

    def bundled_revision(self) -> str:
        return revision_of(self.text.encode())

    def installed_revision(self) -> str | None:
        if not self.path.exists():
            return None
        return revision_of(self.path.read_bytes())


class ClaudeCode:
    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        moved = environment.get("CLAUDE_CONFIG_DIR")
        if moved:
            self._folder = Path(moved).expanduser().absolute()
            self._servers = self._folder / ".claude.json"
        else:
            self._folder = Path.home() / ".claude"
            self._servers = Path.home() / ".claude.json"
        self._settings = self._folder / "settings.json"
        # What was there before, and each skill's hash as written, so that uninstalling is exact.
        self._record = self._folder / "dossier-install.json"

    def plan_install(
        self, executable: Path, options: Sequence[str], *, store_only: Sequence[str] = ()
    ) -> list[FileChange]:
        """What installing would change, if anything.

        `options` go on each command line, and the tools in `store_only` get allow rules.
        """
        old_record = files.read_record(self._record) or {}
        add_server = partial(settings.add_server, executable=str(executable), options=options)
        add_hooks = partial(
            settings.add_hooks,
            executable=str(executable),
            options=options,
            store_only=store_only,
            added_before=old_record.get("rules", ()),
        )
        changes = _plan_edit(self._servers, f"register `{executable} mcp serve`", add_server)
        hooks_summary = "add six hooks and allow the calls that stay in Dossier's store"
        for rule in self.blanket_rules():
            hooks_summary += f"; remove the rule {rule}"
        changes += _plan_edit(self._settings, hooks_summary, add_hooks)

        written = dict(old_record.get("skills", {}))
        for skill in self._skills():
            installed = skill.installed_revision()
            edited_by_user = installed and installed != written.get(skill.name, installed)
            if edited_by_user:
                continue
            written[skill.name] = skill.bundled_revision()
            if installed != skill.bundled_revision():
                changes.append(FileChange(skill.path, f"write the skill /{skill.name}", skill.text))

        record = {
            "before": old_record.get("before", self._footprints()),
            "skills": written,
            "rules": permissions.rules_for(store_only),
        }
        if record != old_record:
            content = json.dumps(record, indent=2)
            note = FileChange(self._record, "note what was added", content, backed_up=False)
            changes.insert(0, note)
        return changes

    def plan_uninstall(self) -> list[FileChange]:
        record = files.read_record(self._record) or {}
        changes = []
        for path in (self._servers, self._settings):
            theirs = record.get("before", {}).get(path.name)
            made_by_install = record and theirs is None
            remove_ours = partial(settings.remove_all, theirs=theirs or ())
            for change in _plan_edit(path, "remove Dossier's entries", remove_ours):
                if made_by_install and not json.loads(change.content or ""):
                    changes.append(_removal(path))
                else:
                    changes.append(change)
        for skill in self._skills():
            installed = skill.installed_revision()
            written = record.get("skills", {}).get(skill.name)
            if installed and installed in (written, skill.bundled_revision()):
                changes.append(_removal(skill.path, f"remove the skill /{skill.name}"))
        if self._record.exists():
            changes.append(_removal(self._record))
        return changes

    def apply(self, changes: Sequence[FileChange]) -> list[Path]:
        """Answers the backups that were made."""
        backups = []
        for change in changes:
            if change.backed_up and change.path.exists():
                backups.append(self._back_up(change.path))
            if change.content is None:
                _remove(change.path)
            else:
                change.path.parent.mkdir(parents=True, exist_ok=True)
                # A lone surrogate in the client's history goes back as the escape that it was.
                files.write(change.path, change.content.encode(errors="backslashreplace"))
        return backups

    def registered_store(self) -> Path | None:
        """The store that `init` named. With none, the tools and hooks follow `DOSSIER_HOME`."""
        config = files.read_record(self._servers) or {}
        match config.get("mcpServers", {}).get(settings.SERVER):
            case {"args": [*_, "--home", str(home)]}:
                return Path(home).expanduser().resolve()
        return None

    def capabilities(self) -> list[Capability]:
        """What the config provides now."""
        found = [self._tools_capability()]
        config = _read_settings(self._settings)
        hooks = {name: settings.has_hook(config, event) for name, event in _HOOK_EVENTS.items()}
        hooks |= {name: settings.has_tool_hook(config, tool) for name, tool in _HOOK_TOOLS.items()}
        for name, is_there in hooks.items():
            if config.get("disableAllHooks"):
                found.append(Capability(name, available=False, note="disableAllHooks is set"))
            else:
                found.append(Capability(name, available=is_there))
        for skill in self._skills():
            found.append(Capability(f"skill /{skill.name}", available=skill.path.exists()))
        return found

    def blanket_rules(self) -> list[str]:
        """The user's rules that allow every tool, even one that goes outside the store."""
        rules = settings.allow_rules(_read_settings(self._settings))
        return [rule for rule in rules if rule in permissions.BLANKET_RULES]

    @property
    def user_settings(self) -> Path:
        return self._settings

    def settings_in_force(self, folder: Path) -> dict[Path, Settings]:
        """The user's, the project's and the local ones. A file with two names comes once."""
        project = _project_of(folder) / ".claude"
        paths: dict[Path, Path] = {}
        for path in (self._settings, project / "settings.json", project / "settings.local.json"):
            paths.setdefault(path.resolve(), path)
        return {path: _read_settings(path) for path in paths.values()}

    def _tools_capability(self) -> Capability:
        command = settings.server_command(_read_settings(self._servers))
        if not command:
            return Capability("MCP tools", available=False)
        program = shutil.which(command)
        if not program:
            return Capability("MCP tools", available=False, note=f"{command} is not there")
        version = earlier_version(Path(program))
        if version:
            note = f"{command} is the earlier version {version}"
            return Capability("MCP tools", available=False, note=note)
        return Capability("MCP tools", available=True)

    def _skills(self) -> list[_Skill]:
        return [
            _Skill(
                name=bundled.parent.name,
                path=self._folder / bundled.relative_to(ASSETS),
                text=bundled.read_text(encoding="utf-8"),
            )
            for bundled in sorted((ASSETS / "skills").glob(f"*/{_SKILL_FILE}"))
        ]

    def _footprints(self) -> dict[str, list[str]]:
        """By the name of each config file that exists."""
        existing = [path for path in (self._servers, self._settings) if path.exists()]
        return {path.name: settings.footprint(_read_settings(path)) for path in existing}

    def _back_up(self, path: Path) -> Path:
        place = path
        if path.name == _SKILL_FILE:  # not in the skill's folder, which uninstalling removes
            place = self._folder / f"{path.parent.name}-{path.name}"
        backup = Path(f"{place}.dossier-{datetime.now():%Y%m%d-%H%M%S%f}.bak")
        shutil.copy2(path, backup)
        return backup


def _project_of(folder: Path) -> Path:
    """The folder itself if it has settings, else the repository that it is in."""
    if (folder / ".claude").is_dir():
        return folder
    repositories = (place for place in (folder, *folder.parents) if (place / ".git").exists())
    return next(repositories, folder)


def _removal(path: Path, summary: str = "remove it") -> FileChange:
    return FileChange(path, summary, content=None, backed_up=False)


def _remove(path: Path) -> None:
    path.unlink()
    if path.name == _SKILL_FILE:
        skill_folder = path.parent
        with suppress(OSError):  # not empty
            skill_folder.rmdir()
            skill_folder.parent.rmdir()


def _plan_edit(path: Path, summary: str, edit: Callable[[Settings], None]) -> list[FileChange]:
    """The one change that `edit` makes to a config file, or none."""
    text = _read_text(path)
    before = _parse(path, text)
    after = copy.deepcopy(before)
    try:
        edit(after)
    except settings.Malformed as error:
        raise _needs_mending(f"{path}: {error}") from None
    if after == before:
        return []
    return [FileChange(path, summary, content=_formatted_like(text, after))]


def _read_settings(path: Path) -> Settings:
    return _parse(path, _read_text(path))


def _read_text(path: Path) -> str:
    if not path.exists():
        return ""
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise not_utf8(path) from None


def _parse(path: Path, text: str) -> Settings:
    if not text.strip():
        return {}
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise _needs_mending(f"{path}, line {error.lineno}: {error.msg}") from None
    if not isinstance(value, dict):
        raise _needs_mending(f"{path} should hold a JSON object")
    return value


def _formatted_like(original: str, value: Settings) -> str:
    """JSON with the original's indent and line ends."""
    first_indent = re.search(r"\n([ \t]+)\S", original)
    indent = first_indent[1] if first_indent else "  "
    content = json.dumps(value, indent=indent, ensure_ascii=False)
    if not original.endswith("}"):
        content += "\n"
    if "\r\n" in original:
        content = content.replace("\n", "\r\n")
    return content


def _needs_mending(fault: str) -> DossierError:
    return invalid(f"{fault}. Nothing was changed; mend it and run this again.")
