"""Writing a new dossier."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dossier_core.model import citations, limits, sections
from dossier_core.model.artifact import NewArtifact
from dossier_core.model.fields import Fields, checked, chooses_default_priority
from dossier_core.model.ids import new_id, slugify
from dossier_core.model.references import FolderName
from dossier_core.model.result import Result
from dossier_core.model.tags import TagChange
from dossier_core.service import seen
from dossier_core.service.checks import body_warnings
from dossier_core.service.commit import Saved, record, staging, warnings_of
from dossier_core.service.context import Context
from dossier_core.service.known_people import similar_name_warnings
from dossier_core.service.screening import Screen
from dossier_core.store import files
from dossier_core.store.archive import Pending
from dossier_core.store.document import Document, first_version
from dossier_core.store.folder import Folder
from dossier_core.store.locks import locked
from dossier_core.store.names import RESERVED
from dossier_core.store.root import Store
from dossier_core.store.yamltext import YamlText


class NewDossier(NamedTuple):
    name: str
    body: str | None = None
    fields: Mapping[str, object] = {}
    artifacts: Sequence[NewArtifact] = ()
    event: str = "create"
    properties: str = ""  # more lines of frontmatter, already screened
    checks_lead: bool = True  # against the known names, which takes a look at every topic


def create(
    ctx: Context, new: NewDossier, last_check: Callable[[], None] = lambda: None
) -> Result[Saved]:
    """The folder is built under a temporary name, so that a dossier appears whole or not at all.

    `last_check` may refuse; no other dossier is created between it and this one.
    """
    store = ctx.store
    screen = Screen(ctx)
    values = screen.values({**new.fields, "name": new.name})
    given = checked(values, store.today())
    fields = Fields("").updated(given)
    body = new.body and screen.text(new.body)
    if body is None:
        body = sections.outline(fields.name)
    limits.BODY.check(len(body.encode()))
    about_lead = []
    if new.checks_lead:
        about_lead = similar_name_warnings(ctx, fields.lead)
    dossier_id = new_id("dos")
    draft = store.folder(FolderName(files.temp_path(store.home).name))
    draft.path.mkdir(mode=0o700)
    try:
        archived = _archive(ctx, draft, dossier_id, new.artifacts)
        ids = [staged.id for staged in archived]
        body = citations.bind_refs(body, _ids_by_ref(new.artifacts, ids))

        def write_as(folder: Folder) -> Document:
            version = first_version(dossier_id, folder.slug, fields, body, store.now(), folder.file)
            if new.properties:
                version = version.with_header(YamlText(version.header.text + new.properties))
            if chooses_default_priority(given, fields):
                marked = version.header_with(TagChange(), priority_chosen=True)
                version = version.with_header(marked)
            files.write(draft.file, version.content)
            draft.keep(version, sync=False)
            record(ctx, draft, version, new.event, before="", artifacts=ids)
            return version

        # Outside the lock, so that those who create at once do not wait for each other's disk.
        folder = store.folder(_free_folder_name(store.home, fields.name, dossier_id))
        version = write_as(folder)
        with locked(store.run() / "create.lock"):
            last_check()
            if _is_taken(store.home, folder.name):
                shutil.rmtree(draft.history)
                shutil.rmtree(draft.path / "audit")
                folder = store.folder(_free_folder_name(store.home, fields.name, dossier_id))
                version = write_as(folder)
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
