"""Token counts: exact with tiktoken's `cl100k_base` once its vocabulary is installed, estimated until then."""

from __future__ import annotations

import binascii
import hashlib
import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dossier_core.model.errors import DossierError, invalid
from dossier_core.store import cache, files

if TYPE_CHECKING:
    from tiktoken import Encoding

VOCABULARY_URL = "https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken"
_VOCABULARY_SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
_VOCABULARY_LIMIT = 4 << 20
# The encoding's own definition of a piece. Building it here keeps tiktoken from ever fetching anything.
_PIECES = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
# Roughly one token each: a common word or part of one, three digits, a short run of punctuation, a line's indent.
_UNITS = re.compile(r"[A-Z]?[a-z]{1,9}|[A-Z]{1,4}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,3}|\n\s*")
_SLICE = 20_000  # tiktoken is quadratic in the length of one unbroken word


class TokenCount(NamedTuple):
    tokens: int
    exact: bool

    def __str__(self) -> str:
        return f"{'' if self.exact else '~'}{self.tokens:,}"


def vocabulary_path() -> Path:
    return cache.cache_root() / "cl100k_base.tiktoken"


def install_vocabulary(source: Path | None, timeout: float = 20) -> None:
    """Keep the vocabulary from a file or, given none, from its publisher. Nothing else in Dossier uses the network."""
    from urllib.request import urlopen

    try:
        with source.open("rb") if source else urlopen(VOCABULARY_URL, timeout=timeout) as stream:
            content = stream.read(_VOCABULARY_LIMIT)
    except OSError as error:
        raise DossierError(
            "io_error", f"{source or VOCABULARY_URL} could not be read: {error}"
        ) from None
    if hashlib.sha256(content).hexdigest() != _VOCABULARY_SHA256:
        raise invalid(
            f"{source or VOCABULARY_URL} is not the cl100k_base vocabulary: its SHA-256 differs."
        )
    vocabulary_path().parent.mkdir(parents=True, exist_ok=True)
    files.write(vocabulary_path(), content)


@lru_cache(maxsize=1)
def _encoding(path: Path, _signature: files.Signature) -> Encoding | None:
    from tiktoken import Encoding

    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != _VOCABULARY_SHA256:
        return None
    ranks = {binascii.a2b_base64(token): rank for rank, token in enumerate(content.split()[::2])}
    return Encoding("cl100k_base", pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={})


def estimate(text: str) -> int:
    beyond_ascii = len(text.encode()) - len(text.encode("ascii", "ignore"))
    return round(0.98 * _UNITS.subn("", text)[1] + 0.37 * beyond_ascii)


def count(text: str, memo: Path | None = None) -> TokenCount:
    """Count the tokens. `memo` is a file that remembers the last count, since loading the vocabulary is slow."""
    if not (signature := files.signature(path := vocabulary_path())):
        return TokenCount(estimate(text), exact=False)
    digest = hashlib.sha256(text.encode()).digest()
    memo = (
        None if _encoding.cache_info().currsize and len(text) < _SLICE else memo
    )  # counting is quicker by now
    if memo and (known := cache.load(memo)) and known[0] == digest:
        return TokenCount(known[1], exact=True)
    if not (encoding := _encoding(path, signature)):
        return TokenCount(estimate(text), exact=False)
    total = start = 0
    while start < len(text):
        end = start + _SLICE
        if end < len(text):
            end = max(text.rfind(" ", start + 1, end), 0) or end
        total += len(encoding.encode_ordinary(text[start:end]))
        start = end
    if memo:
        cache.save(memo, (digest, total))
    return TokenCount(total, exact=True)
