"""The arguments and options that many commands take, with their shell completion."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import click

from dossier_core.model.text import fold
from dossier_core.store.root import Store

Decorator: TypeAlias = Callable[[Callable[..., None]], Callable[..., None]]
Completer: TypeAlias = Callable[[click.Context, click.Parameter, str], list[str]]

FILE = click.Path(path_type=Path, allow_dash=True, readable=False)


def _remember_home(ctx: click.Context, _param: click.Parameter, value: Path | None) -> None:
    if value:
        ctx.meta["home"] = value


home_option = click.option(
    "--home",
    type=click.Path(path_type=Path, file_okay=False),
    expose_value=False,
    is_eager=True,
    callback=_remember_home,
    help="The store. Default: $DOSSIER_HOME, else ~/.dossier.",
)


def _store_of(ctx: click.Context) -> Store:
    return Store(ctx.meta.get("home"))


def complete_slug(ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
    rows = _store_of(ctx).catalog.snapshot().rows
    return sorted(row.slug for row in rows if row.slug.startswith(typed))


def complete_lead(ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
    # Imported here: it brings in YAML, and every command loads this module.
    from dossier_core.service.known_people import aliases_among
    from dossier_core.store.people import read_all

    store = _store_of(ctx)
    known = aliases_among(store.catalog.snapshot().rows, read_all(store).pages)
    return [name for name in known if fold(name).startswith(fold(typed))]


def complete_word(*words: str) -> Completer:
    """For values that the core checks, and so are no `click.Choice`."""

    def complete(_ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
        return [word for word in words if word.startswith(typed.lower())]

    return complete


dossier_argument = click.argument("dossier", shell_complete=complete_slug)
optional_dossier = click.argument("dossier", default="", shell_complete=complete_slug)
lead_argument = click.argument("lead", shell_complete=complete_lead)


def lead_option(help: str) -> Decorator:
    return click.option("--lead", default="", shell_complete=complete_lead, help=help)


def dossier_option(help: str) -> Decorator:
    return click.option(
        "-d", "--dossier", default="", metavar="SLUG", shell_complete=complete_slug, help=help
    )


def home_was_named() -> bool:
    return "home" in click.get_current_context().meta


def chosen_store() -> Store:
    return _store_of(click.get_current_context())
