"""The store's top folder, by plain paths: a hook has no time to import `pathlib`."""

import os

# These are in the store's top folder, and so are never slugs.
RESERVED = frozenset({"context", "sessions", "archive"})


def default() -> str:
    return os.environ.get("DOSSIER_HOME") or "~/.dossier"


def session_path(home: str, session_id: str) -> str:
    return f"{home}/sessions/{session_id}.json"


def candidates(home: str) -> list[str]:
    """Every folder that may hold a dossier, relative to the store."""
    try:
        entries = os.listdir(home)
    except FileNotFoundError:
        return []
    try:
        archived = sorted(os.listdir(f"{home}/archive"))
    except (FileNotFoundError, NotADirectoryError):
        archived = []
    at_top = [name for name in entries if name[0] != "." and name not in RESERVED]
    return at_top + [f"archive/{name}" for name in archived if name[0] != "."]
