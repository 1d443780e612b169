"""Bringing a store of an earlier format, or a fresh clone, up to this one.

Every step can be run again, and the format is written down last, so an interrupted migration
completes on the next run. Until then the store is read as it is.
"""

from dossier_core.model.errors import DossierError, explained
from dossier_core.model.notices import Notice
from dossier_core.service.commit import Edit, commit, heal
from dossier_core.service.context import Context
from dossier_core.store import config, files, git, layout
from dossier_core.store.folder import Folder
from dossier_core.store.root import Store

_FIRST_HEALED_FORMAT = 2


def migrate(ctx: Context) -> list[str]:
    """Answers what a person should hear of. The caller holds the store's lock for this."""
    store = ctx.store
    if store.config.schema_version == config.SCHEMA_VERSION:
        return []
    git.write_ignore_file(store.home)
    _move_drafts(store)
    snapshot = store.catalog.snapshot()
    names = [row.folder for row in snapshot.rows]
    names += [broken.folder for broken in snapshot.unreadable]
    report: list[str] = []
    failures = []
    for name in names:
        try:
            with explained():
                report += _migrate_topic(ctx, store.folder(name))
        except DossierError as error:
            message = f"{name} is not upgraded and is read as it is: {error.message}"
            failures.append(Notice("migration", message))
    if not failures:
        _write_format_down(store)
    return [*report, *failures]


def _write_format_down(store: Store) -> None:
    settings = {}
    if not store.config_path.exists():
        settings["token_target"] = store.config.token_target
    settings["schema_version"] = config.SCHEMA_VERSION
    config.update(store.config_path, settings)


def _move_drafts(store: Store) -> None:
    """They hold typed text, so they do not belong in a disposable folder."""
    old = store.home / layout.RUN / "drafts"
    for name in files.names_in(old):
        files.publish(old / name, store.place(layout.DRAFTS) / name)


def _migrate_topic(ctx: Context, folder: Folder) -> list[str]:
    _keep_conflict_bases(ctx.store, folder)
    folder.pack_history()
    try:
        version = folder.read()
    except (DossierError, FileNotFoundError):
        return []  # every listing names it, and it may never be mended
    report: list[str] = []
    if version.notes and ctx.store.config.schema_version < _FIRST_HEALED_FORMAT:
        report += heal(ctx, folder.name).warnings
    if version.merged_into:
        _write_survivor_down(ctx, folder)
    return report


def _keep_conflict_bases(store: Store, folder: Folder) -> None:
    shelf = store.home / layout.RUN / "bases"
    conflicts, _unreadable = folder.conflicts.all()
    for conflict in conflicts:
        base = folder.version(conflict.base_revision, shelf)
        if base and not folder.version(conflict.base_revision):
            with folder.lock():
                folder.keep(base)


def _write_survivor_down(ctx: Context, folder: Folder) -> None:
    version = folder.read()
    rewritten = version.revised({}, body=None, now=None)
    if rewritten.revision == version.revision:
        return
    message = "wrote down which topic this one was merged into"
    edit = Edit(message=message, touch=False)
    commit(ctx, folder, lambda current: edit._replace(merged_into=current.merged_into))
