"""Opening a store: creating it, or bringing an older one up to date."""

import shlex

from dossier_core.model.date_format import use_format
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.notices import Notice
from dossier_core.model.result import Result
from dossier_core.service.context import Context
from dossier_core.service.preferences import set_theme as set_theme
from dossier_core.store import config
from dossier_core.store.locks import locked
from dossier_core.store.root import Store


def open_store(store: Store, actor: str) -> Result[Context]:
    """Creates it if need be. The warnings report what a migration healed or could not do."""
    context = Context(store, actor)
    with explained():
        store.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        use_format(store.config.date_format, today=store.today)
        if store.config.schema_version == config.SCHEMA_VERSION:
            return Result(context)
    from dossier_core.service.migrating import migrate  # slow to import, and needed once

    try:
        with explained(), locked(store.run() / "sweep.lock"):
            return Result(context, migrate(context))
    except DossierError as error:
        message = f"The store could not be brought up to date and is read as it is: {error.message}"
        return Result(context, [Notice("migration", message)])


def open_existing(store: Store, actor: str, *, named: bool) -> Result[Context]:
    """As `open_store`, but it creates nothing.

    A missing store reads as empty, unless it was `named` for this call.
    """
    with explained():
        if store.exists():
            return open_store(store, actor)
        if named and not is_plausible(store):
            raise no_store(store)
    advice = "`dossier init` or your first dossier creates it."
    warning = Notice("no_store", f"There is no store at {store.home} yet. {advice}")
    return Result(Context(store, actor), [warning])


def is_plausible(store: Store) -> bool:
    """Whether its path can be taken as meant: it leads to a store, or to an empty folder."""
    if store.exists():
        return True
    return store.home.is_dir() and not any(store.home.iterdir())


def no_store(store: Store) -> DossierError:
    command = shlex.join(["dossier", "init", "--home", str(store.home)])
    return DossierError(
        "not_found",
        f"There is no store at {store.home}. Check the path, or create one: `{command}`.",
    )
