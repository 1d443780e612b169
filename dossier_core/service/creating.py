"""New dossiers: from a name and a body, or from Markdown files."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import citations, limits, sections
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.errors import DossierError, explained, invalid
from dossier_core.model.fields import Fields, checked
from dossier_core.model.ids import new_id, slugify
from dossier_core.model.notices import Notice, prefixed
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.service import seen
from dossier_core.service.checks import body_warnings
from dossier_core.service.commit import Saved, record, staging, warnings_of
from dossier_core.service.context import Context
from dossier_core.service.known_people import similar_name_warnings
from dossier_core.service.material import file_artifact as file_artifact
from dossier_core.service.screening import Screen
from dossier_core.store import files, frontmatter, inputs
from dossier_core.store.archive import Pending
from dossier_core.store.document import first_version
from dossier_core.store.folder import Folder
from dossier_core.store.locks import locked
from dossier_core.store.names import RESERVED
from dossier_core.store.root import Store
from dossier_core.store.yamltext import list_of, text_of

_MARKDOWN = (".md", ".markdown")


class NewDossier(NamedTuple):
    name: str
    body: str | None = None
    fields: Mapping[str, object] = {}
    artifacts: Sequence[NewArtifact] = ()
    event: str = "create"


def create(
    ctx: Context, new: NewDossier, last_check: Callable[[], None] = lambda: None
) -> Result[Saved]:
    """The folder is built under a temporary name, so that a dossier appears whole or not at all.

    `last_check` may refuse; no other dossier is created between it and this one.
    """
    store = ctx.store
    screen = Screen(ctx)
    values = screen.values({**new.fields, "name": new.name})
    fields = Fields("").updated(checked(values, store.today()))
    body = new.body and screen.text(new.body)
    if body is None:
        body = sections.outline(fields.name)
    limits.BODY.check(len(body.encode()))
    about_lead = similar_name_warnings(ctx, fields.lead)
    dossier_id = new_id("dos")
    draft = store.folder(FolderName(files.temp_path(store.home).name))
    draft.path.mkdir(mode=0o700)
    try:
        archived = _archive(ctx, draft, dossier_id, new.artifacts)
        ids = [staged.id for staged in archived]
        body = citations.bind_refs(body, _ids_by_ref(new.artifacts, ids))
        with locked(store.run() / "create.lock"):
            last_check()
            folder = store.folder(_free_folder_name(store.home, fields.name, dossier_id))
            version = first_version(dossier_id, folder.slug, fields, body, store.now(), folder.file)
            files.write(draft.file, version.content)
            draft.keep(version, sync=False)
            record(ctx, draft, version, new.event, before="", artifacts=ids)
            files.publish(draft.path, folder.path, commits=True)
            folder = store.folder(_as_listed(store, folder.name))
            store.catalog.written(folder.name)
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)
    if ctx.reader:
        seen.note_saved(ctx, folder, version)
    saved = Saved(
        id=dossier_id,
        slug=folder.slug,
        revision=version.revision,
        previous_revision="",
        artifact_ids=ids,
    )
    about_secrets = [*screen.warnings("the new topic"), *warnings_of(archived)]
    return Result(saved, [*about_lead, *about_secrets, *body_warnings(ctx, folder, version)])


def _archive(
    ctx: Context, folder: Folder, dossier_id: str, artifacts: Sequence[NewArtifact]
) -> list[Pending]:
    with staging(ctx, folder, dossier_id, artifacts) as pending:
        for staged in pending:
            folder.archive.admit(staged)
    return pending


def _ids_by_ref(artifacts: Sequence[NewArtifact], ids: Sequence[str]) -> dict[str, str]:
    pairs = zip(artifacts, ids, strict=True)
    return {artifact.ref: artifact_id for artifact, artifact_id in pairs if artifact.ref}


def _as_listed(store: Store, name: FolderName) -> FolderName:
    """Some disks respell a name as they store it."""
    try:
        return FolderName(store.catalog.names.as_listed(name))
    except OSError:  # the dossier is committed by now, so nothing may be raised
        return name


def _free_folder_name(home: Path, name: str, dossier_id: str) -> FolderName:
    slug = slugify(name)
    if slug and not _is_taken(home, slug):
        return FolderName(slug)
    stem = slug or "dossier"
    return FolderName(f"{stem}-{dossier_id[-6:]}")


def _is_taken(home: Path, slug: str) -> bool:
    if slug in RESERVED:
        return True
    return os.path.lexists(home / slug) or os.path.lexists(home / "archive" / slug)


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
