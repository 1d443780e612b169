"""Token counts: exact once tiktoken's `cl100k_base` is installed, and estimated until then."""

from __future__ import annotations

import binascii
import hashlib
import re
from collections.abc import Iterator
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
# The encoding's own definition of a piece. Building it here keeps tiktoken from fetching anything.
_PIECES = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
# Roughly one token each: a common word or part of one, three digits, a short run of punctuation,
# a line's indent.
_UNITS = re.compile(r"[A-Z]?[a-z]{1,9}|[A-Z]{1,4}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,3}|\n\s*")
_TOKENS_PER_UNIT = 0.98
_TOKENS_PER_BYTE_BEYOND_ASCII = 0.37
_SLICE = 20_000  # tiktoken is quadratic in the length of one unbroken word


class TokenCount(NamedTuple):
    tokens: int
    exact: bool

    def __str__(self) -> str:
        if self.exact:
            return f"{self.tokens:,}"
        return f"~{self.tokens:,}"


def vocabulary_path() -> Path:
    return cache.cache_root() / "cl100k_base.tiktoken"


def install_vocabulary(source: Path | None, timeout: float = 20) -> None:
    """Keep the vocabulary from a file or, given none, from its publisher.

    Nothing else in Dossier uses the network.
    """
    origin = source or VOCABULARY_URL
    try:
        content = _fetch(source, timeout)
    except OSError as error:
        raise DossierError("io_error", f"{origin} could not be read: {error}") from None
    if not _is_vocabulary(content):
        raise invalid(f"{origin} is not the cl100k_base vocabulary: its SHA-256 differs.")
    vocabulary_path().parent.mkdir(parents=True, exist_ok=True)
    files.write(vocabulary_path(), content)


def _fetch(source: Path | None, timeout: float) -> bytes:
    from urllib.request import urlopen

    if source:
        with source.open("rb") as file:
            return file.read(_VOCABULARY_LIMIT)
    with urlopen(VOCABULARY_URL, timeout=timeout) as response:
        return bytes(response.read(_VOCABULARY_LIMIT))


def _is_vocabulary(content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == _VOCABULARY_SHA256


@lru_cache(maxsize=1)
def _encoding(path: Path, _signature: files.Signature) -> Encoding | None:
    from tiktoken import Encoding

    content = path.read_bytes()
    if not _is_vocabulary(content):
        return None
    tokens = content.split()[::2]  # each line is a token and its rank, in order
    ranks = {binascii.a2b_base64(token): rank for rank, token in enumerate(tokens)}
    return Encoding("cl100k_base", pat_str=_PIECES, mergeable_ranks=ranks, special_tokens={})


@lru_cache(maxsize=1)  # a recall counts one body twice
def estimate(text: str) -> int:
    beyond_ascii = len(text.encode()) - len(text.encode("ascii", "ignore"))
    _, units = _UNITS.subn("", text)  # quicker than finding them
    return round(_TOKENS_PER_UNIT * units + _TOKENS_PER_BYTE_BEYOND_ASCII * beyond_ascii)


def count(text: str, memo: Path | None = None) -> TokenCount:
    """`memo` is a file that remembers the last count, since loading the vocabulary is slow."""
    path = vocabulary_path()
    signature = files.signature(path)
    if not signature:
        return TokenCount(estimate(text), exact=False)
    is_loaded = _encoding.cache_info().currsize > 0
    if is_loaded and len(text) < _SLICE:
        memo = None  # counting is quicker by now
    digest = hashlib.sha256(text.encode()).digest()
    if memo:
        remembered_digest, total = cache.load(memo) or (None, 0)
        if remembered_digest == digest:
            return TokenCount(total, exact=True)
    encoding = _encoding(path, signature)
    if not encoding:
        return TokenCount(estimate(text), exact=False)
    total = sum(len(encoding.encode_ordinary(piece)) for piece in _slices(text))
    if memo:
        cache.save(memo, (digest, total))
    return TokenCount(total, exact=True)


def _slices(text: str) -> Iterator[str]:
    """Cut before a space where there is one, since a token begins there anyway."""
    start = 0
    while start < len(text):
        end = start + _SLICE
        last_space = text.rfind(" ", start + 1, end)
        if end < len(text) and last_space != -1:
            end = last_space
        yield text[start:end]
        start = end
