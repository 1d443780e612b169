"""The `dossier` executable."""

import os
import sys


def main() -> None:
    from dossier_tui.cli.root import root

    try:
        root(prog_name="dossier")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if os.environ.get("DOSSIER_DEBUG"):
            raise
        sys.exit(f"dossier failed unexpectedly: {error!r}. Set DOSSIER_DEBUG=1 for the details.")
