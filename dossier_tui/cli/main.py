"""The `dossier` executable."""

import gc
import io
import os
import sys


def run_hook(name: str, home: str | None) -> None:
    from contextlib import suppress
    from pathlib import Path

    from dossier_core.claude import hooks

    with suppress(OSError):  # a closed stream is not worth failing the client for
        payload = hooks.read_payload(0)
        output = hooks.run(
            name, payload, Path(home) if home else None, lambda text: print(text, file=sys.stderr)
        )
        sys.stdout.buffer.write(f"{output}\n".encode(errors="replace") if output else b"")
        sys.stdout.flush()


def main() -> None:
    # Imports and the catalog make many objects and no garbage; collecting as often as by default costs a third more.
    gc.set_threshold(100_000, 20, 100)
    # Claude Code waits for its hooks, so the forms that `init` registers skip importing click.
    match sys.argv[1:]:
        case ["hook", "session-start" | "session-end" | "pre-compaction" | "stop" as name]:
            run_hook(name, None)
        case [
            "hook",
            "session-start" | "session-end" | "pre-compaction" | "stop" as name,
            "--home",
            home,
        ]:
            run_hook(name, home)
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
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if os.environ.get("DOSSIER_DEBUG"):
            raise
        sys.exit(f"dossier failed unexpectedly: {error!r}. Set DOSSIER_DEBUG=1 for the details.")
    finally:
        gc.freeze()  # spares the interpreter a last collection of everything on its way out
