"""Opening a store: creating it, or bringing an older one up to date."""

from dossier_core.model.errors import DossierError, explained
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.store import config, files
from dossier_core.store.locks import locked
from dossier_core.store.root import Store


def open_store(store: Store, actor: str) -> Result[Context]:
    """The one way in for every front end. The warnings report what a one-time sweep healed."""
    context = Context(store, actor)
    with explained():
        store.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if store.config.schema_version == config.SCHEMA_VERSION:
            return Result(context)
    try:
        with explained(), locked(store.run() / "sweep.lock"):
            return Result(context, _sweep(context))
    except DossierError as error:
        return Result(context, [f"The store could not be brought up to date and is read as it is: {error.message}"])


def _sweep(ctx: Context) -> list[str]:
    from dossier_core.service.commit import heal  # the write path is slow to import, and this runs once

    store = ctx.store
    if store.config.schema_version == config.SCHEMA_VERSION:
        return []
    noted = [row for row in store.catalog.snapshot().rows if row.notes]
    report = [warning for row in noted for warning in heal(ctx, row.folder).warnings]
    defaults = {} if files.signature(store.config_path) else {"token_target": store.config.token_target}
    config.update(store.config_path, defaults | {"schema_version": config.SCHEMA_VERSION})
    return report


def set_theme(ctx: Context, theme: str) -> None:
    if theme != ctx.store.config.theme:
        config.update(ctx.store.config_path, {"theme": theme})
