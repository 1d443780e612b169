"""The `dossier` executable."""

import gc
import io
import os
import sys

from dossier_tui.cli.hook_runner import run_hook

__all__ = ["main", "run_hook"]

_HOOKS = ("session-start", "session-end", "pre-compaction", "stop")


def main() -> None:
    # Imports and the catalog make many objects and no garbage.
    # Collecting as often as by default costs a third more.
    gc.set_threshold(100_000, 20, 100)
    try:
        _run()
    finally:
        gc.freeze()  # spares the interpreter a last collection of everything on its way out


def _run() -> None:
    # Claude Code waits for its hooks, so the forms that `init` registers skip importing click.
    match sys.argv[1:]:
        case ["hook", name] if name in _HOOKS:
            run_hook(name, home=None)
        case ["hook", name, "--home", home] if name in _HOOKS:
            run_hook(name, home=home)
        case _:
            _run_command()


def _run_command() -> None:
    from dossier_tui.cli.root import root

    if "_DOSSIER_COMPLETE" in os.environ:
        import dossier_tui.cli.completion  # noqa: F401  # registers its completer
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, as the files are
    try:
        root(prog_name="dossier")
    except BrokenPipeError:
        # Python flushes once more on its way out, which would fail again.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if os.environ.get("DOSSIER_DEBUG"):
            raise
        sys.exit(f"dossier failed unexpectedly: {error!r}. Set DOSSIER_DEBUG=1 for the details.")
