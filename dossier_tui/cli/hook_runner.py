"""Runs one of Claude Code's hooks on the standard streams, with or without click."""

import sys


def run_hook(name: str, home: str | None) -> None:
    # Imported here, since every command loads this module.
    from contextlib import suppress
    from pathlib import Path

    from dossier_core.claude import hooks

    store_path = Path(home) if home else None
    with suppress(OSError):  # a closed stream is not worth failing the client for
        payload = hooks.read_payload(0)  # standard input
        output = hooks.run(name, payload, home=store_path, complain=_complain)
        if output:
            sys.stdout.buffer.write(f"{output}\n".encode(errors="replace"))
        sys.stdout.flush()


def _complain(text: str) -> None:
    print(text, file=sys.stderr)
