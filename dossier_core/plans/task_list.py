"""A spec-kit `tasks.md` on disk. spec-kit writes it and its neighbours; Dossier only ticks it."""

import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import DossierError
from dossier_core.plans import tasks, workspace
from dossier_core.plans.state import Plan
from dossier_core.store import files

FILE = "tasks.md"
_SPECS = "specs"
_COMPANIONS = ("spec.md", "plan.md", "data-model.md", "research.md", "quickstart.md", "contracts")
_CONSTITUTION = ".specify/memory/constitution.md"


class TaskList(NamedTuple):
    state_path: Path

    @property
    def path(self) -> Path:
        return self.state_path.parent

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def repository(self) -> Path:
        """The folder that the tasks' paths start from."""
        if self.path.parent.name == _SPECS:
            return self.path.parent.parent
        return workspace.place_for(self.path).path.parent

    def raw_state(self) -> str:
        return workspace.read_exactly(self.state_path)

    def plan(self) -> Plan:
        return tasks.parse(self.raw_state())

    def documents(self) -> list[Path]:
        """The list itself, and what spec-kit wrote before it."""
        wanted = [self.state_path, *(self.path / name for name in _COMPANIONS)]
        wanted.append(self.repository / _CONSTITUTION)
        return [path for path in wanted if path.exists()]


def at(path: Path) -> TaskList:
    """Given the file, or the folder that holds it."""
    if path.is_dir():
        path /= FILE
    if not path.is_file():
        raise DossierError("not_found", f"There is no file {path}.")
    return TaskList(path.resolve())


def find(start: Path) -> TaskList | None:
    """The `specs/*/tasks.md` that is meant in a folder: its own, the only one, or the branch's."""
    for folder in (start, *start.parents):
        if folder.parent.name == _SPECS and (folder / FILE).is_file():
            return at(folder)
        specs = folder / _SPECS
        if specs.is_dir():
            names = [name for name in files.names_in(specs) if (specs / name / FILE).is_file()]
            if names:
                return at(specs / _meant(names, specs))
        if (folder / ".git").exists():
            break
    return None


def _meant(names: list[str], specs: Path) -> str:
    if len(names) == 1:
        return names[0]
    branch = _branch_of(specs)
    if branch in names:
        return branch
    raise DossierError(
        "ambiguous_target",
        f"{specs} has several task lists, and the branch names none: {', '.join(names)}. "
        "Run this in the folder of one, or use `dossier plan attach SLUG FILE`.",
        details={"candidates": names},
    )


def _branch_of(folder: Path) -> str:
    """Without a prefix such as `feature/`."""
    with suppress(FileNotFoundError):  # git is not installed
        command = ["git", "branch", "--show-current"]
        answer = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        return answer.stdout.strip().rpartition("/")[2]
    return ""
