"""Ids, revisions and slugs."""

import hashlib
import unicodedata

from dossier_core.model.text import fold

_SLUG_BYTES = 80


def new_id(prefix: str) -> str:
    from ulid import ULID  # slow to import, and reads never need it

    return f"{prefix}_{str(ULID()).lower()}"


def derived_id(prefix: str, seed: str) -> str:
    """A stable id for something that a person made without one."""
    return f"{prefix}_{hashlib.sha256(seed.encode(errors='replace')).hexdigest()[:26]}"


def revision_of(content: bytes) -> str:
    return f"rev_{hashlib.sha256(content).hexdigest()[:32]}"


def slugify(name: str) -> str:
    """A readable folder name in the name's own script; empty if it has no letters or digits."""
    latin = "".join(
        plain if (plain := fold(char)).isascii() else char
        for char in unicodedata.normalize("NFC", name)
    )
    kept = "".join(
        char if unicodedata.category(char)[0] in "LNM" else " "
        for char in latin.lower().replace("'", "")
    )
    words = [word for word in kept.split() if any(char.isalnum() for char in word)]
    return "-".join(words).encode()[:_SLUG_BYTES].decode(errors="ignore").rstrip("-")
