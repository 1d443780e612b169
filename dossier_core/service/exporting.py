"""Writing a brief or a note to a file outside the store."""

from pathlib import Path

from dossier_core.model.errors import invalid
from dossier_core.service.context import Context
from dossier_core.store import files


def export(ctx: Context, typed: str, text: str) -> Path:
    """Write text to a new file, at the path that was typed."""
    path = ctx.path(typed.strip())
    if path.exists():
        raise invalid(f"{path} exists already. Give another name.")
    files.write(path, text)
    return path
