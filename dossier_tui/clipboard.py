"""The system clipboard, through whichever of the usual programs is installed."""

import shutil
import subprocess

_TIMEOUT_SECONDS = 3
_COMMANDS = (
    ["pbcopy"],
    ["wl-copy"],
    ["xclip", "-selection", "clipboard"],
    ["xsel", "--clipboard", "--input"],
)


def copy(text: str) -> bool:
    """Says whether any program took the text."""
    for command in _COMMANDS:
        if not shutil.which(command[0]):
            continue
        try:
            subprocess.run(
                command,
                input=text.encode(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_TIMEOUT_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            continue  # as wl-copy fails under X11, where the next one works
        return True
    return False
