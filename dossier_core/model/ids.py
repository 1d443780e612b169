"""Ids, revisions and slugs."""

import hashlib
import unicodedata

from dossier_core.model.text import fold

_SLUG_BYTES = 80
_WORD_CATEGORIES = ("L", "N", "M")  # Unicode's letters, numbers and marks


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
    latin = "".join(map(_without_accent, unicodedata.normalize("NFC", name)))
    spaced = "".join(map(_space_for_symbol, latin.lower().replace("'", "")))
    words = [word for word in spaced.split() if any(char.isalnum() for char in word)]
    shortened = "-".join(words).encode()[:_SLUG_BYTES].decode(errors="ignore")
    return shortened.rstrip("-")


def _without_accent(char: str) -> str:
    """Only for Latin letters: other scripts keep their own spelling."""
    plain = fold(char)
    if plain.isascii():
        return plain
    return char


def _space_for_symbol(char: str) -> str:
    if unicodedata.category(char).startswith(_WORD_CATEGORIES):
        return char
    return " "
