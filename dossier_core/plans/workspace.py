"""A `.handoff/` folder: its features, its settings and its templates. Nothing in it is overwritten or deleted."""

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
_ARCHIVED = ".archived"
_BUNDLED = ASSETS / "plans"


def filled(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that a value which looks like a placeholder stays text. Unknown ones stay as written."""
    return re.sub(r"\{\{(\w+)\}\}", lambda found: values.get(found[1], found[0]), template)


def _create(path: Path, text: str) -> list[Path]:
    if os.path.lexists(path):
        return []
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    return [path]


class Workspace(NamedTuple):
    path: Path

    @property
    def repository(self) -> Path | None:
        """None for a plan that is kept in a dossier."""
        return self.path.parent if self.path.name == FOLDER else None

    @property
    def language(self) -> str:
        path = self.path / "config.toml"
        try:
            settings = tomllib.loads(inputs.read_text(path)) if path.exists() else {}
        except tomllib.TOMLDecodeError as error:
            raise invalid(f'{path}: {error}. It should read: language = "English"') from None
        return str(
            {key.lower(): value for key, value in settings.items()}.get("language") or "English"
        )

    def template(self, name: str) -> str:
        own = self.path / "templates" / name
        return inputs.read_text(own if own.is_file() else _BUNDLED / name)

    def export_templates(self) -> list[Path]:
        bundled = sorted(_BUNDLED.glob("default_*.md"))
        return [
            made
            for path in bundled
            for made in _create(self.path / "templates" / path.name, inputs.read_text(path))
        ]

    def context(self) -> tuple[list[str], list[str]]:
        """The files in which the repository describes itself, and which of the two main ones are missing."""
        if not (root := self.repository):
            return [], []
        present = {
            f"{folder}{name}".lower(): folder + name
            for folder in ("", "docs/")
            for name in files.names_in(root / folder)
        }
        found = {
            name: present[key] + "/" * name.endswith("/")
            for name in CONTEXT
            if (key := name.lower().rstrip("/")) in present
        }
        return list(found.values()), [name for name in CONTEXT[:2] if name not in found]

    def names(self) -> list[str]:
        return [
            name
            for name in files.names_in(self.path / "features")
            if (self.path / "features" / name).is_dir()
        ]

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
        if found := spelling_in(known, wanted) or spelling_in(known, slugify(wanted)):
            return Feature(self, found)
        problem = (
            f'There is no feature "{name}"'
            if name
            else f"{self.path / 'current'} points to no feature"
        )
        live = [other for other in known if not other.endswith(_ARCHIVED)]
        fix = (
            f"`dossier plan switch NAME` takes one of: {', '.join(live)}"
            if live
            else "`dossier plan init NAME` makes one"
        )
        raise DossierError("not_found", f"{problem}. {fix}.")

    def init(self, name: str) -> tuple["Feature", list[Path]]:
        """Create what is missing of a feature, and make it the current one."""
        if not (slug := slugify(name)):
            raise invalid(f'"{name}" has no letters or digits to name a feature with.')
        self._check_link()
        feature = Feature(self, spelling_in(self.names(), slug) or slug)
        texts = {file: feature.scaffold(file) for file in FILES}
        made = _create(
            self.path / "config.toml",
            '# The language of the prose that prompts ask for.\nlanguage = "English"\n',
        )
        made += [
            path for file, text in texts.items() for path in _create(feature.path / file, text)
        ]
        return self.switch(feature.name), made

    def _check_link(self) -> None:
        if (link := self.path / "current").exists() and not link.is_symlink():
            raise invalid(f"{link} should be a symlink. Move it away and run this again.")

    def switch(self, name: str) -> "Feature":
        self._check_link()
        if (feature := self.feature(name)).archived:
            raise invalid(f"{feature.name} is archived. Rename {feature.path} to work on it again.")
        (link := files.temp_path(self.path)).symlink_to(Path("features", feature.name))
        os.replace(link, self.path / "current")
        return feature

    def archive(self, name: str) -> Path:
        feature = self.feature(name)
        target = feature.path.with_name(feature.name + _ARCHIVED)
        if feature.archived or os.path.lexists(target):
            raise invalid(
                f"{feature.path if feature.archived else target} is archived already. Nothing was changed."
            )
        feature.path.rename(target)
        if self.current_name == feature.name:
            (self.path / "current").unlink()
        return target

    def ignore(self) -> Path:
        """Keep the workspace out of git without touching a tracked file."""
        asked = subprocess.run(
            ["git", "rev-parse", "--git-path", "info/exclude"],
            cwd=self.path.parent,
            capture_output=True,
        )
        if asked.returncode or not self.repository:
            raise invalid(f"{self.path} is not in a git repository.")
        path = self.repository / os.fsdecode(asked.stdout.rstrip(b"\n"))
        text = path.read_bytes() if path.exists() else b""
        if FOLDER.encode() not in (line.strip(b" /") for line in text.splitlines()):
            path.parent.mkdir(exist_ok=True)
            files.write(
                path, text + b"\n" * (text[-1:] not in (b"", b"\n")) + f"{FOLDER}/\n".encode()
            )
        return path


class Feature(NamedTuple):
    workspace: Workspace
    name: str

    @property
    def path(self) -> Path:
        return self.workspace.path / "features" / self.name

    @property
    def archived(self) -> bool:
        return self.name.endswith(_ARCHIVED)

    def raw_state(self) -> str:
        """STATE.md exactly as it is stored, since finishing a step must change nothing else."""
        if not (path := self.path / "STATE.md").exists():
            return ""
        limits.BODY.check(path.stat().st_size)
        try:
            return path.read_bytes().decode()
        except UnicodeDecodeError:
            raise not_utf8(path) from None

    def plan(self) -> state.Plan:
        return state.parse(self.raw_state())

    def scaffold(self, file: str) -> str:
        return filled(
            self.workspace.template(f"default_{file.lower()}"), {"feature_name": self.name}
        )

    def is_written(self, file: str) -> bool:
        """Whether the file says anything that its template does not."""
        text = inputs.read_text(self.path / file) if (self.path / file).exists() else ""
        scaffold = {row.strip() for row in self.scaffold(file).split("\n")}
        rows = (row.strip() for row in re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL).split("\n"))
        return any(
            row.strip("-*. ") and row not in scaffold and not row.startswith("#") for row in rows
        )


def find(start: Path) -> Workspace | None:
    return next(
        (
            Workspace(folder / FOLDER)
            for folder in (start, *start.parents)
            if (folder / FOLDER).is_dir()
        ),
        None,
    )


def place_for(start: Path) -> Workspace:
    """Where a new workspace goes: at the top of the repository, or here if there is none."""
    above = [
        folder
        for folder in (start, *start.parents)
        if folder not in (Path.home(), *Path.home().parents)
    ]
    top = next(
        (folder for folder in above if (folder / FOLDER).is_dir() or (folder / ".git").exists()),
        start,
    )
    return Workspace(top / FOLDER)
