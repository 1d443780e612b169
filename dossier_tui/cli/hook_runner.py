"""Runs one of Claude Code's hooks on the standard streams, with or without click."""

import sys


def run_hook(name: str, home: str | None) -> None:
    # Imported here, since every command loads this module.
    from contextlib import suppress

    with suppress(OSError):  # a closed stream is not worth failing the client for
        output = _output_of(name, home)
        if output:
            sys.stdout.buffer.write(f"{output}\n".encode(errors="replace"))
        sys.stdout.flush()


def _output_of(name: str, home: str | None) -> str:
    from dossier_core.claude import unbound

    payload = unbound.read_payload(0)  # standard input
    output = unbound.answer(name, payload, home)
    if output is not None:
        return output

    from pathlib import Path

    from dossier_core.claude import hooks

    store_path = Path(home) if home else None
    return hooks.run(name, payload, home=store_path, complain=_complain)


def _complain(text: str) -> None:
    print(text, file=sys.stderr)
