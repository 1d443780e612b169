"""What commands share: opening the store, and printing a result or a failure."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import click

from dossier_core.claude.identity import Identity
from dossier_core.model import leads
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.result import Json, Result, envelope, to_json
from dossier_core.model.text import fold, one_line, printable
from dossier_core.service.context import Context
from dossier_core.service.opening import open_store
from dossier_core.store.root import Store
from dossier_core.store.sessions import checked_id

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


def complete_slug(ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
    return sorted(row.slug for row in Store(ctx.meta.get("home")).catalog.snapshot().rows if row.slug.startswith(typed))


def complete_lead(ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
    names = leads.names(Store(ctx.meta.get("home")).catalog.snapshot().rows)
    return [name for name in names if fold(name).startswith(fold(typed))]


dossier_argument = click.argument("dossier", shell_complete=complete_slug)
optional_dossier = click.argument("dossier", default="", shell_complete=complete_slug)
lead_argument = click.argument("lead", shell_complete=complete_lead)


def lead_option(help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("--lead", default="", shell_complete=complete_lead, help=help)


def dossier_option(help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("-d", "--dossier", default="", metavar="SLUG", shell_complete=complete_slug, help=help)


def say(text: str, *, err: bool = False) -> None:
    if text:
        click.echo(printable(text).rstrip("\n"), err=err)


def print_json(value: Json) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    if not text.isascii():
        text = re.sub("[\x80-\x9f\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text)
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.flush()


def chosen_store() -> Store:
    return Store(click.get_current_context().meta.get("home"))


def open_context(actor: str = "cli") -> Context:
    opened = open_store(chosen_store(), actor)
    _warn(opened.warnings)
    session_id = Identity(os.environ).session()[0] if actor == "cli" else ""
    return opened.data._replace(session_id=session_id and checked_id(session_id))


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"warning: {warning}", err=True)


@contextmanager
def failures_reported(as_json: bool = False) -> Iterator[None]:
    try:
        with explained():
            yield
    except DossierError as error:
        if as_json:
            print_json(envelope(error))
        say("\n".join([f"error ({error.code}): {error.message}", *error.next_actions]), err=True)
        sys.exit(1)


def reporting(
    show: Callable[[Any], str], *, bare: bool = False, failed: Callable[[Any], bool] | None = None
) -> Callable[[Callable[..., Result[Any]]], Callable[..., None]]:
    """Make a command of a function from a `Context` to a result. With `bare`, `--json` prints the data alone."""

    def decorate(function: Callable[..., Result[Any]]) -> Callable[..., None]:
        @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
        @home_option
        @wraps(function)
        def command(as_json: bool, **arguments: Any) -> None:
            with failures_reported(as_json):
                result = function(open_context(), **arguments)
                if as_json:
                    print_json(to_json(result.data) if bare else envelope(result))
                else:
                    say(show(result.data))
            if bare or not as_json:
                _warn(result.warnings)
            if failed and failed(result.data):
                sys.exit(1)

        return command

    return decorate


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns. On a terminal, lines are cut at its edge."""
    from rich.cells import cell_len, set_cell_size

    cells = [[one_line(printable(str(cell))) for cell in row] for row in (header, *rows)]
    widths = [max(cell_len(row[n]) for row in cells) for n in range(len(header))]
    lines = ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in cells]
    if sys.stdout.isatty() and (room := os.get_terminal_size().columns):
        lines = [line if cell_len(line) <= room else set_cell_size(line, room - 1) + "…" for line in lines]
    return "\n".join(lines)
