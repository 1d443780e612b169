"""New dossiers: from a name and a body, or from Markdown files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import sections
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.fields import Fields, checked
from dossier_core.model.notices import Notice, prefixed
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.founding import NewDossier as NewDossier
from dossier_core.service.founding import create as create
from dossier_core.service.material import file_artifact as file_artifact
from dossier_core.service.screening import Screen
from dossier_core.store import frontmatter, inputs
from dossier_core.store.yamltext import list_of, text_of

_MARKDOWN = (".md", ".markdown")


class Imported(NamedTuple):
    path: Path
    id: str = ""
    slug: str = ""
    outcome: str = "imported"  # or: already there, failed
    message: str = ""


class _Note(NamedTuple):
    """A Markdown file, with what its frontmatter says taken off."""

    body: str
    fields: Mapping[str, object] = {}
    warnings: Sequence[Notice] = ()


def import_files(ctx: Context, paths: Sequence[Path], lead: str = "") -> Result[list[Imported]]:
    """Make a dossier of each file, and of each Markdown file in a folder.

    One that fails does not stop the rest.
    """
    report: list[Imported] = []
    warnings: list[str] = []
    for given in paths:
        found = _files_at(given)
        if not found:
            report.append(_failed(given, f"There are no Markdown files in {given}."))
        for path in found:
            result = _try_import(ctx, path, lead)
            report.append(result.data)
            warnings += [prefixed(path, warning) for warning in result.warnings]
    _require_all_imported(report)
    return Result(report, warnings)


def _files_at(given: Path) -> list[Path]:
    if not given.is_dir():
        return [given]
    return sorted(path for path in given.rglob("*") if _is_note(path, given))


def _is_note(path: Path, root: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
    return path.suffix.lower() in _MARKDOWN and not hidden and path.is_file()


def _failed(path: Path, message: str) -> Imported:
    return Imported(path=path, outcome="failed", message=message)


def _require_all_imported(report: list[Imported]) -> None:
    failures = []
    successes = []
    for item in report:
        if item.outcome == "failed":
            failures.append(item.message)
        else:
            successes.append(f"{item.path} → {item.slug} ({item.outcome})")
    if failures:
        raise DossierError("invalid_input", "\n".join(failures + successes), data=report)


def _try_import(ctx: Context, path: Path, lead: str) -> Result[Imported]:
    try:
        with explained():
            return _import(ctx, path, lead)
    except DossierError as error:
        message = error.message
        if str(path) not in message:
            message = f"{path}: {message}"
        return Result(_failed(path, message))


def _import(ctx: Context, path: Path, lead: str) -> Result[Imported]:
    text = inputs.read_text(path)
    if not text.strip():
        raise invalid(f"{path} is empty.")
    note = _read_note(ctx, path, text)
    name = _name_for(note, path)
    screen = Screen(ctx)
    names = (name, screen.text(name))
    bodies = (note.body, screen.text(note.body))
    for row in ctx.store.catalog.snapshot().rows:
        if row.fields.name in names and ctx.store.folder(row.folder).read().body in bodies:
            return Result(Imported(path=path, id=row.id, slug=row.slug, outcome="already there"))
    fields = dict(note.fields)
    if lead:
        fields["lead"] = lead
    original = file_artifact(path)._replace(content=text)
    created = create(
        ctx, NewDossier(name=name, body=note.body, fields=fields, artifacts=[original])
    )
    imported = Imported(path=path, id=created.data.id, slug=created.data.slug)
    return Result(imported, [*note.warnings, *created.warnings])


def _read_note(ctx: Context, path: Path, text: str) -> _Note:
    if not frontmatter.has_header(text):
        return _Note(body=text)
    try:
        file = frontmatter.parse(text, path)
    except DossierError as error:
        message = f"what looks like frontmatter is kept as text ({error.message})."
        return _Note(body=text, warnings=[Notice("left_out", message)])
    values = {"name": file.yaml.values.get("title", ""), **file.yaml.values}
    fields: dict[str, object] = {}
    warnings = []
    for key in Fields._fields:
        if not values.get(key):
            continue
        value = list_of(values[key]) if key == "open_questions" else text_of(values[key])
        try:
            fields |= checked({key: value}, ctx.store.today())
        except DossierError as error:
            warnings.append(Notice("left_out", f"{key} is left out: {error.message}"))
    return _Note(body=file.body, fields=fields, warnings=warnings)


def _name_for(note: _Note, path: Path) -> str:
    from_file_name = path.stem.replace("-", " ").replace("_", " ")
    return str(note.fields.get("name") or sections.title(note.body) or from_file_name)
