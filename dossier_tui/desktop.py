"""Handing a document to the program that the desktop has for it."""

import os
import subprocess
import sys
from pathlib import Path

# An original may come from a teammate, and openers run scripts, launchers and macros.
_ONLY_SHOWN = frozenset(
    {
        *(".pdf", ".docx", ".html", ".htm", ".xhtml", ".eml", ".vtt", ".srt", ".zip"),
        *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".bmp", ".tif", ".tiff"),
        *(".xlsx", ".pptx", ".mp3", ".m4a", ".wav", ".mp4", ".mov"),
    }
)
_SECONDS_TO_FAIL = 2  # some openers last as long as the window that they opened


def is_safe_to_open(path: Path) -> bool:
    return path.suffix in _ONLY_SHOWN


def _opener() -> str:
    """Empty with no desktop, where `xdg-open` would start a browser in this very terminal."""
    if sys.platform == "darwin" and not os.environ.get("SSH_CONNECTION"):
        return "open"
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return "xdg-open"
    return ""


def show(path: Path) -> bool:
    """Whether some program took it."""
    opener = _opener()
    if not opener:
        return False
    try:
        process = subprocess.Popen(
            [opener, path.absolute()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        return process.wait(_SECONDS_TO_FAIL) == 0
    except subprocess.TimeoutExpired:
        return True
    except OSError:
        return False
