"""Finding secrets in text, and putting a mark in their place."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dossier_core.model import secret_names, secret_patterns, secret_shapes
from dossier_core.model.secret_shapes import Secret

__all__ = ["MARK", "Masked", "Secret", "find_secrets", "masked", "scan", "with_marks"]

MARK = re.compile(r"\[masked:[a-z-]{1,40}\]")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
WINDOW = 1 << 20  # characters of a stream that are searched at once
_REACH = 1 << 15  # more than any secret takes up, with the words that give it away


class Masked(NamedTuple):
    text: str
    count: int  # type: ignore[assignment]  # hides `tuple.count`


class Stretch(NamedTuple):
    """Part of a stream, with the secrets in it. None runs over its edge."""

    text: str
    secrets: Sequence[Secret]


def find_secrets(text: str, extra_patterns: Sequence[str] = ()) -> list[Secret]:
    """In order, and without overlaps. A mark is never taken for one."""
    # One byte for each character keeps the positions, also in lower case, and is faster to search.
    plain = text.encode("ascii", errors="replace").decode()
    lowered = plain.lower()
    found = [
        *secret_shapes.private_keys(plain),
        *secret_shapes.known_keys(plain),
        *secret_names.introduced(text, lowered),
        *secret_patterns.matches(text, extra_patterns),
    ]
    return _joined(secret for secret in found if not _is_in_mark(text, secret))


def _is_in_mark(text: str, secret: Secret) -> bool:
    opening = text.rfind("[", max(0, secret.start - 50), secret.start + 1)
    if opening < 0:
        return False
    mark = MARK.match(text, opening)
    return mark is not None and secret.end <= mark.end()


def _joined(secrets: Iterable[Secret]) -> list[Secret]:
    """Overlapping finds become one, of the kind that begins first or was found first."""
    joined: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if joined and secret.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, secret.end))
        else:
            joined.append(secret)
    return joined


def masked(text: str, extra_patterns: Sequence[str] = ()) -> Masked:
    secrets = find_secrets(text, extra_patterns)
    return Masked(text=with_marks(text, secrets), count=len(secrets))


def with_marks(text: str, secrets: Sequence[Secret]) -> str:
    """A secret's line breaks stay, so every other line keeps its number."""
    parts = []
    position = 0
    for secret in secrets:
        parts += [text[position : secret.start], f"[masked:{secret.kind}]"]
        parts += _LINE_BREAK.findall(text, secret.start, secret.end)
        position = secret.end
    parts.append(text[position:])
    return "".join(parts)


def tally(kinds: Counter[str]) -> str:
    """As in `2 password, 1 jwt`."""
    return ", ".join(f"{number} {kind}" for kind, number in kinds.most_common())


def scan(pieces: Iterable[str], extra_patterns: Sequence[str] = ()) -> Iterator[Stretch]:
    """Search a stream, wherever its pieces were cut, holding about a window of it at a time."""
    held: list[str] = []
    size = 0
    given = 0  # characters at the start of `held` that were passed on, and are kept as context
    for piece in _no_longer_than_a_window(pieces):
        held.append(piece)
        size += len(piece)
        if size < WINDOW:
            continue
        text = "".join(held)
        stretch = _stretch(text, given, len(text) - _REACH, extra_patterns)
        yield stretch
        rest = text[given + len(stretch.text) - _REACH :]
        held = [rest]
        size = len(rest)
        given = _REACH
    text = "".join(held)
    yield _stretch(text, given, len(text), extra_patterns)


def _no_longer_than_a_window(pieces: Iterable[str]) -> Iterator[str]:
    for piece in pieces:
        for start in range(0, len(piece), WINDOW):
            yield piece[start : start + WINDOW]


def _stretch(text: str, start: int, end: int, extra_patterns: Sequence[str]) -> Stretch:
    """`text[start:end]`, and more if a secret runs over its end."""
    secrets = []
    for secret in find_secrets(text, extra_patterns):
        if secret.end <= start or secret.start >= end:
            continue
        secrets.append(
            Secret(kind=secret.kind, start=max(secret.start - start, 0), end=secret.end - start)
        )
        end = max(end, secret.end)
    return Stretch(text=text[start:end], secrets=secrets)
