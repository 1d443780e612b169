"""The system clipboard, through whichever of the usual programs is installed."""

import shutil
import subprocess
from contextlib import suppress

_PROGRAMS = (
    ["pbcopy"],
    ["wl-copy"],
    ["xclip", "-selection", "clipboard"],
    ["xsel", "--clipboard", "--input"],
)


def copy(text: str) -> bool:
    for command in _PROGRAMS:
        if shutil.which(command[0]):
            with suppress(OSError, subprocess.SubprocessError):
                quiet = subprocess.DEVNULL
                subprocess.run(
                    command, input=text.encode(), stdout=quiet, stderr=quiet, timeout=3, check=True
                )
                return True
    return False
