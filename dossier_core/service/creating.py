"""New dossiers: from a name and a body, or from Markdown files."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import citations, limits, sections
from dossier_core.model.artifact import NewArtifact, format_of
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.fields import Fields, checked
from dossier_core.model.ids import new_id, slugify
from dossier_core.model.result import Result
from dossier_core.service import seen
from dossier_core.service.checks import body_warnings
from dossier_core.service.commit import Saved, record, staging
from dossier_core.service.context import Context
from dossier_core.store import files, frontmatter, inputs
from dossier_core.store.catalog import RESERVED
from dossier_core.store.document import first_version
from dossier_core.store.locks import locked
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
    fields = Fields("").updated(checked({**new.fields, "name": new.name}, store.today()))
    body = sections.outline(fields.name) if new.body is None else new.body
    limits.BODY.check(len(body.encode()))
    dossier_id = new_id("dos")
    draft = store.folder(files.temp_path(store.home).name)
    draft.path.mkdir(mode=0o700)
    try:
        with staging(ctx, draft, dossier_id, new.artifacts) as pending:
            for staged in pending:
                draft.archive.admit(staged)
        ids = [staged.id for staged in pending]
        body = citations.bind_refs(
            body, {a.ref: id_ for a, id_ in zip(new.artifacts, ids, strict=True) if a.ref}
        )
        with locked(store.run() / "create.lock"):
            last_check()
            folder = store.folder(_free_slug(store.home, fields.name, dossier_id))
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
    return Result(
        Saved(dossier_id, folder.slug, version.revision, "", ids),
        body_warnings(ctx, folder, version),
    )


def _as_listed(store: Store, slug: str) -> str:
    """Some disks respell a name as they store it. The dossier is committed by now, so nothing may be raised."""
    try:
        return store.catalog.names.as_listed(slug)
    except OSError:
        return slug


def _free_slug(home: Path, name: str, dossier_id: str) -> str:
    slug = slugify(name)
    taken = (
        not slug
        or slug in RESERVED
        or any(os.path.lexists(place / slug) for place in (home, home / "archive"))
    )
    return f"{slug or 'dossier'}-{dossier_id[-6:]}" if taken else slug


def file_artifact(path: Path, title: str = "") -> NewArtifact:
    name, origin = (
        ("standard input",) * 2 if path == inputs.STDIN else (path.name, str(path.absolute()))
    )
    return NewArtifact(title or name, path, "file_snapshot", format_of(name), {"origin": origin})


class Imported(NamedTuple):
    path: Path
    id: str = ""
    slug: str = ""
    outcome: str = "imported"  # or: already there, failed
    message: str = ""


def import_files(ctx: Context, paths: Sequence[Path], lead: str = "") -> Result[list[Imported]]:
    """Make a dossier of each file, and of each Markdown file in a folder. One that fails does not stop the rest."""
    report: list[Imported] = []
    warnings: list[str] = []
    for given in paths:
        found = (
            sorted(p for p in given.rglob("*") if _is_note(p, given)) if given.is_dir() else [given]
        )
        if not found:
            report.append(
                Imported(
                    given, outcome="failed", message=f"There are no Markdown files in {given}."
                )
            )
        for path in found:
            try:
                with explained():
                    result = _import(ctx, path, lead)
                report.append(result.data)
                warnings += [f"{path}: {warning}" for warning in result.warnings]
            except DossierError as error:
                named = error.message if str(path) in error.message else f"{path}: {error.message}"
                report.append(Imported(path, outcome="failed", message=named))
    if failed := [item.message for item in report if item.outcome == "failed"]:
        done = [
            f"{item.path} → {item.slug} ({item.outcome})"
            for item in report
            if item.outcome != "failed"
        ]
        raise DossierError("invalid_input", "\n".join([*failed, *done]), data=report)
    return Result(report, warnings)


def _is_note(path: Path, root: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
    return path.suffix.lower() in _MARKDOWN and not hidden and path.is_file()


def _import(ctx: Context, path: Path, lead: str) -> Result[Imported]:
    body = text = inputs.read_text(path)
    if not text.strip():
        raise DossierError("invalid_input", f"{path} is empty.")
    fields: dict[str, object] = {}
    warnings: list[str] = []
    if frontmatter.has_header(text):
        try:
            file = frontmatter.parse(text, path)
        except DossierError as error:
            warnings.append(f"what looks like frontmatter is kept as text ({error.message}).")
        else:
            values = {"name": file.yaml.values.get("title", ""), **file.yaml.values}
            body = file.body
            for key in (key for key in Fields._fields if values.get(key)):
                value = list_of(values[key]) if key == "open_questions" else text_of(values[key])
                try:
                    fields |= checked({key: value}, ctx.store.today())
                except DossierError as error:
                    warnings.append(f"{key} is left out: {error.message}")
    name = str(
        fields.get("name") or sections.title(body) or path.stem.replace("-", " ").replace("_", " ")
    )
    for row in ctx.store.catalog.snapshot().rows:
        if row.fields.name == name and ctx.store.folder(row.folder).read().body == body:
            return Result(Imported(path, row.id, row.slug, "already there"))
    original = file_artifact(path)._replace(content=text)
    result = create(
        ctx, NewDossier(name, body, fields | ({"lead": lead} if lead else {}), [original])
    )
    return Result(Imported(path, result.data.id, result.data.slug), [*warnings, *result.warnings])
