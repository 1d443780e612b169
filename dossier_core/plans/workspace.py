"""A `.handoff/` folder: its features, its settings and its templates.

Nothing in it is overwritten or deleted.
"""

import os
import re
import subprocess
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import limits
from dossier_core.model.errors import DossierError, invalid, not_utf8
from dossier_core.model.ids import slugify
from dossier_core.plans import state
from dossier_core.resources import ASSETS
from dossier_core.store import files, inputs
from dossier_core.store.names import spelling_in

FOLDER = ".handoff"
FILES = ("FEATURE.md", "SPEC.md", "DESIGN.md", "STATE.md", "SESSION.md", "DECISIONS.md")
CONTEXT = (
    "README.md",
    "AGENTS.md",
    "CLAUDE.md",
    "CONTRIBUTING.md",
    "docs/architecture.md",
    "docs/conventions.md",
    "docs/decisions/",
)
ARCHIVED_SUFFIX = ".archived"
_MAIN_CONTEXT = ("README.md", "AGENTS.md")
_BUNDLED = ASSETS / "plans"
_DEFAULT_CONFIG = '# The language of the prose that prompts ask for.\nlanguage = "English"\n'


def filled(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that a value which looks like a placeholder stays text.

    Unknown placeholders stay as written.
    """
    return re.sub(r"\{\{(\w+)\}\}", lambda found: values.get(found[1], found[0]), template)


def _create_missing(texts: Mapping[Path, str]) -> list[Path]:
    """Write those of the files that are not there yet, and answer which they were."""
    created = []
    for path, text in texts.items():
        if os.path.lexists(path):
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
        created.append(path)
    return created


def _read_if_there(path: Path) -> str:
    if not path.exists():
        return ""
    return inputs.read_text(path)


def read_exactly(path: Path) -> str:
    """A plan as it is stored, since finishing a step must change nothing else."""
    if not path.exists():
        return ""
    limits.BODY.check(path.stat().st_size)
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise not_utf8(path) from None


def _spellings_in(repository: Path) -> dict[str, str]:
    """The names at the top of a repository and in its `docs/`, by their lower-case form."""
    names = list(files.names_in(repository))
    names += [f"docs/{name}" for name in files.names_in(repository / "docs")]
    return {name.lower(): name for name in names}


class Workspace(NamedTuple):
    path: Path

    @property
    def repository(self) -> Path | None:
        """None for a plan that is kept in a dossier."""
        if self.path.name != FOLDER:
            return None
        return self.path.parent

    @property
    def language(self) -> str:
        path = self.path / "config.toml"
        try:
            settings = tomllib.loads(_read_if_there(path))
        except tomllib.TOMLDecodeError as error:
            raise invalid(f'{path}: {error}. It should read: language = "English"') from None
        settings = {key.lower(): value for key, value in settings.items()}
        return str(settings.get("language") or "English")

    def template(self, name: str) -> str:
        own = self.path / "templates" / name
        if own.is_file():
            return inputs.read_text(own)
        return inputs.read_text(_BUNDLED / name)

    def export_templates(self) -> list[Path]:
        bundled = sorted(_BUNDLED.glob("default_*.md"))
        copies = {self.path / "templates" / path.name: inputs.read_text(path) for path in bundled}
        return _create_missing(copies)

    def context(self) -> tuple[list[str], list[str]]:
        """The files in which the repository describes itself, and the main ones that it lacks."""
        if not self.repository:
            return [], []
        spellings = _spellings_in(self.repository)
        found = []
        missing = []
        for name in CONTEXT:
            spelling = spellings.get(name.lower().rstrip("/"))
            if spelling and name.endswith("/"):
                found.append(f"{spelling}/")
            elif spelling:
                found.append(spelling)
            elif name in _MAIN_CONTEXT:
                missing.append(name)
        return found, missing

    def names(self) -> list[str]:
        features = self.path / "features"
        return [name for name in files.names_in(features) if (features / name).is_dir()]

    @property
    def current_name(self) -> str:
        link = self.path / "current"
        if not link.is_symlink():
            return ""
        name = link.readlink().name
        return spelling_in(self.names(), name) or name

    def feature(self, name: str = "") -> "Feature":
        known = self.names()
        wanted = name or self.current_name
        found = spelling_in(known, wanted) or spelling_in(known, slugify(wanted))
        if found:
            return Feature(self, found)
        if name:
            problem = f'There is no feature "{name}"'
        else:
            problem = f"{self.path / 'current'} points to no feature"
        live = ", ".join(other for other in known if not other.endswith(ARCHIVED_SUFFIX))
        if live:
            fix = f"`dossier plan switch NAME` takes one of: {live}"
        else:
            fix = "`dossier plan init NAME` makes one"
        raise DossierError("not_found", f"{problem}. {fix}.")

    def init(self, name: str) -> tuple["Feature", list[Path]]:
        """Create what is missing of a feature, and make it the current one."""
        slug = slugify(name)
        if not slug:
            raise invalid(f'"{name}" has no letters or digits to name a feature with.')
        self._require_replaceable_link()
        feature = Feature(self, spelling_in(self.names(), slug) or slug)
        texts = {self.path / "config.toml": _DEFAULT_CONFIG}
        for file in FILES:
            texts[feature.path / file] = feature.scaffold(file)
        created = _create_missing(texts)
        return self.switch(feature.name), created

    def _require_replaceable_link(self) -> None:
        link = self.path / "current"
        if link.exists() and not link.is_symlink():
            raise invalid(f"{link} should be a symlink. Move it away and run this again.")

    def switch(self, name: str) -> "Feature":
        self._require_replaceable_link()
        feature = self.feature(name)
        if feature.archived:
            raise invalid(f"{feature.name} is archived. Rename {feature.path} to work on it again.")
        files.link(self.path / "current", to=Path("features", feature.name))
        return feature

    def archive(self, name: str) -> Path:
        feature = self.feature(name)
        if feature.archived:
            raise invalid(f"{feature.path} is archived already. Nothing was changed.")
        target = feature.path.with_name(feature.name + ARCHIVED_SUFFIX)
        if os.path.lexists(target):
            raise invalid(f"{target} is archived already. Nothing was changed.")
        feature.path.rename(target)
        if self.current_name == feature.name:
            (self.path / "current").unlink()
        return target

    def ignore(self) -> Path:
        """Keep the workspace out of git without touching a tracked file."""
        answer = subprocess.run(
            ["git", "rev-parse", "--git-path", "info/exclude"],
            cwd=self.path.parent,
            capture_output=True,
        )
        if answer.returncode or not self.repository:
            raise invalid(f"{self.path} is not in a git repository.")
        path = self.repository / os.fsdecode(answer.stdout.rstrip(b"\n"))
        content = path.read_bytes() if path.exists() else b""
        excluded = [line.strip(b" /") for line in content.splitlines()]
        if FOLDER.encode() in excluded:
            return path
        if content and not content.endswith(b"\n"):
            content += b"\n"
        path.parent.mkdir(exist_ok=True)
        files.write(path, content + f"{FOLDER}/\n".encode())
        return path


class Feature(NamedTuple):
    workspace: Workspace
    name: str

    @property
    def path(self) -> Path:
        return self.workspace.path / "features" / self.name

    @property
    def archived(self) -> bool:
        return self.name.endswith(ARCHIVED_SUFFIX)

    @property
    def state_path(self) -> Path:
        return self.path / "STATE.md"

    @property
    def repository(self) -> Path | None:
        return self.workspace.repository

    def raw_state(self) -> str:
        return read_exactly(self.state_path)

    def plan(self) -> state.Plan:
        return state.parse(self.raw_state())

    def scaffold(self, file: str) -> str:
        template = self.workspace.template(f"default_{file.lower()}")
        return filled(template, {"feature_name": self.name})

    def is_written(self, file: str) -> bool:
        """Whether the file says anything that its template does not."""
        text = _read_if_there(self.path / file)
        without_comments = re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)
        own_rows = _stripped_rows(without_comments) - _stripped_rows(self.scaffold(file))
        return any(_says_something(row) for row in own_rows)


def _stripped_rows(text: str) -> set[str]:
    return {row.strip() for row in text.split("\n")}


def _says_something(row: str) -> bool:
    """A heading does not, nor does an empty bullet."""
    return bool(row.strip("-*. ")) and not row.startswith("#")


def find(start: Path) -> Workspace | None:
    """The nearest workspace in or above a folder."""
    for folder in (start, *start.parents):
        if (folder / FOLDER).is_dir():
            return Workspace(folder / FOLDER)
    return None


def place_for(start: Path) -> Workspace:
    """Where a new workspace goes: at the top of the repository, or here if there is none."""
    home_and_above = (Path.home(), *Path.home().parents)
    for folder in (start, *start.parents):
        if folder in home_and_above:
            break
        if (folder / FOLDER).is_dir() or (folder / ".git").exists():
            return Workspace(folder / FOLDER)
    return Workspace(start / FOLDER)
