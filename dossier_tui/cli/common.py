"""Running a command: opening the store, calling a use case, and reporting how it went."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Literal

import click

from dossier_core.claude.identity import Identity
from dossier_core.model.errors import DossierError, explained
from dossier_core.model.result import Result, envelope, to_json
from dossier_core.service.context import Context
from dossier_core.service.opening import is_plausible, no_store, open_existing, open_store
from dossier_core.store.sessions import checked_id
from dossier_tui.cli.arguments import (
    chosen_store,
    complete_lead,
    complete_slug,
    dossier_option,
    home_option,
    home_was_named,
    lead_option,
)
from dossier_tui.cli.printing import print_json, say, table

# Released under this module's name, and so still importable from it.
__all__ = ["complete_lead", "complete_slug", "dossier_option", "lead_option", "table"]


# What a command does where there is no store.
# Only "create" takes a `--home` that may be mistyped as a new store.
IfMissing = Literal["create", "create unless named", "report", "ignore"]


def _open(actor: str, if_missing: IfMissing) -> Result[Context]:
    store = chosen_store()
    named = home_was_named()
    if if_missing == "report":
        return open_existing(store, actor, named=named)
    if if_missing == "ignore" and not store.exists():
        return Result(Context(store, actor))
    if if_missing == "create unless named" and named and not is_plausible(store):
        raise no_store(store)
    return open_store(store, actor)


def open_context(actor: str = "cli", if_missing: IfMissing = "create") -> Context:
    opened = _open(actor, if_missing)
    _warn(opened.warnings)
    session_id = ""
    if actor == "cli":
        session_id, _warning = Identity(os.environ).session()
    if session_id:
        session_id = checked_id(session_id)
    return opened.data._replace(session_id=session_id)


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
        lines = [f"error ({error.code}): {error.message}", *error.next_actions]
        say("\n".join(lines), err=True)
        sys.exit(1)


def reporting(
    show: Callable[[Any], str],
    *,
    bare: bool = False,
    failed: Callable[[Any], bool] | None = None,
    if_missing: IfMissing = "report",
) -> Callable[[Callable[..., Result[Any]]], Callable[..., None]]:
    """Make a command of a function from a `Context` to a result.

    `show` turns the result's data into text, and `failed` says whether that data means exit code 1.
    With `bare`, `--json` prints the data alone, without the envelope.
    """

    def decorate(function: Callable[..., Result[Any]]) -> Callable[..., None]:
        @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
        @home_option
        @wraps(function)
        def command(as_json: bool, **arguments: Any) -> None:
            with failures_reported(as_json):
                only_looks = if_missing == "create" and arguments.get("dry_run")
                context = open_context(if_missing="ignore" if only_looks else if_missing)
                result = function(context, **arguments)
                if not as_json:
                    say(show(result.data))
                elif bare:
                    print_json(to_json(result.data))
                else:
                    print_json(envelope(result))
            printed_in_envelope = as_json and not bare
            if not printed_in_envelope:
                _warn(result.warnings)
            if failed and failed(result.data):
                sys.exit(1)

        return command

    return decorate
