"""The program of a window that `tmux.py` opens. It runs the client as the named file says."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_OF_THE_WINDOW = ("TERM", "TMUX", "TMUX_PANE")


def main(orders_file: Path) -> None:
    orders = json.loads(orders_file.read_bytes())
    orders_file.unlink()
    environment = orders["environment"] | {name: os.environ[name] for name in _OF_THE_WINDOW}
    os.chdir(orders["folder"])  # which is where tmux opens a split of this window
    signal.signal(signal.SIGINT, lambda _number, _frame: None)  # Ctrl+C is for the client
    try:
        code = subprocess.call(orders["command"], env=environment)
    except OSError as error:
        _hold_open(f"Claude Code could not be started ({error}).")
        return
    if code:
        _hold_open(f"Claude Code exited with status {code}.")


def _hold_open(failure: str) -> None:
    """Or the window would close over what the client printed."""
    with suppress(EOFError):
        input(f"{failure} Enter closes this window.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
