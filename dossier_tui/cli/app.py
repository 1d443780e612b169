"""Commands that open the app."""

import os
import sys
from pathlib import Path
from typing import NoReturn

import click

from dossier_core import __version__
from dossier_core.model.errors import invalid
from dossier_core.model.result import Result, envelope
from dossier_core.model.text import printable
from dossier_core.service.context import Context
from dossier_core.service.opening import is_plausible, no_store, open_store
from dossier_core.store.root import Store
from dossier_tui.cli.arguments import chosen_store, home_option, home_was_named, optional_dossier
from dossier_tui.cli.common import failures_reported, open_context
from dossier_tui.cli.printing import print_json

_M_ARENA_MAX = -8


def _require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise invalid("The app needs a terminal. `dossier --help` lists the commands that do not.")


def _require_consent_to_a_new_store() -> None:
    store = chosen_store()
    if not home_was_named() or is_plausible(store):
        return
    question = printable(f"There is no store at {store.home}. Create one?")
    if not click.confirm(question, err=True):
        raise no_store(store)


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each keeps the most that it ever held."""
    import ctypes
    from contextlib import suppress

    with suppress(AttributeError):  # other C libraries have no such setting
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _run(context: Context, *, sample: bool = False, topic: str = "") -> NoReturn:
    # Textual reads these two when it is imported.
    # At its 60 frames a second, a key that takes two frames waits up to 33 ms between them.
    # While the app is idle, none is drawn.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    # Within its 100 ms, a key typed after Esc is read as alt and that key.
    os.environ.setdefault("ESCDELAY", "30")
    from dossier_core.service.facade import DossierService
    from dossier_core.store.logs import log_to_file
    from dossier_tui.app import DossierApp

    log_to_file(context.store)
    _share_one_heap()
    # A key press waits this long, several times over, for a busy background thread.
    sys.setswitchinterval(0.001)
    app = DossierApp(DossierService(context), sample=sample, topic=topic)
    app.run()
    sys.exit(app.return_code or 0)


@click.command()
@optional_dossier
@home_option
def tui(dossier: str = "") -> None:
    """Open the app, at a dossier if one is named."""
    with failures_reported():
        _require_terminal()
        if dossier:
            context = open_context(actor="app", if_missing="report")
            _run(context, topic=context.store.locate(dossier, by_name=True).name)
        _require_consent_to_a_new_store()
        _run(open_context(actor="app"))


@click.command()
def demo() -> None:
    """Open the app on a throwaway store of sample topics."""
    from contextlib import suppress
    from subprocess import CalledProcessError
    from tempfile import TemporaryDirectory

    from dossier_core.service.demo import add_sample_team, build_demo
    from dossier_core.sync.failures import SyncFailure

    with (
        failures_reported(),
        TemporaryDirectory(prefix="dossier-demo-", ignore_cleanup_errors=True) as scratch,
    ):
        _require_terminal()
        home = Path(scratch, "store")
        cache = Path(scratch, "cache")
        build_demo(home, cache)
        opened = open_store(Store(home, cache_folder=cache), actor="app")
        with suppress(FileNotFoundError, CalledProcessError, SyncFailure):  # it needs git
            add_sample_team(opened.data)
        _run(opened.data, sample=True)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def version(as_json: bool) -> None:
    """Print the version."""
    if as_json:
        print_json(envelope(Result({"version": __version__})))
    else:
        click.echo(f"dossier {__version__}")
