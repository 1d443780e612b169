"""Runs the model, a BERT of six layers, in numpy. docs/adr/ says why it uses no runtime."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from dossier_core.search.meaning.installing import FILES, TOKENIZER, WEIGHTS
from dossier_core.search.meaning.weights import Floats, Weights
from dossier_core.search.meaning.wordpieces import WordPieces
from dossier_core.store import files

WIDTH = 384
_LAYERS = 6
_HEADS = 12
_HEAD_WIDTH = WIDTH // _HEADS
_PIECES_PER_BATCH = 256  # larger batches are no quicker, and make a query wait

_loading = threading.Lock()
_computing = threading.Lock()


class _Dense(NamedTuple):
    matrix: Floats
    bias: Floats

    def __call__(self, states: Floats) -> Floats:
        result: Floats = states @ self.matrix
        result += self.bias
        return result


class _Norm(NamedTuple):
    scale: Floats
    bias: Floats

    def __call__(self, states: Floats) -> Floats:
        result: Floats = states - states.mean(axis=-1, keepdims=True)
        result /= np.sqrt(np.square(result).mean(axis=-1, keepdims=True) + 1e-12)
        result *= self.scale
        result += self.bias
        return result


def _norm(weights: Weights, name: str) -> _Norm:
    return _Norm(
        scale=weights.floats(f"{name}.LayerNorm.weight"),
        bias=weights.floats(f"{name}.LayerNorm.bias"),
    )


def _gelu(states: Floats) -> Floats:
    """By the usual approximation with tanh, since numpy has no erf."""
    result: Floats = np.square(states)
    result *= 0.044715
    result += 1
    result *= states
    result *= math.sqrt(2 / math.pi)
    np.tanh(result, out=result)
    result += 1
    result *= states
    result *= 0.5
    return result


class _Layer:
    def __init__(self, weights: Weights, name: str, matrices: Iterator[Floats]) -> None:
        def dense(part: str) -> _Dense:
            return _Dense(matrix=next(matrices), bias=weights.floats(f"{name}.{part}.bias"))

        self._query = dense("attention.self.query")
        self._key = dense("attention.self.key")
        self._value = dense("attention.self.value")
        self._attended = dense("attention.output.dense")
        self._widen = dense("intermediate.dense")
        self._narrow = dense("output.dense")
        self._attention_norm = _norm(weights, f"{name}.attention.output")
        self._output_norm = _norm(weights, f"{name}.output")

    def __call__(self, states: Floats, texts: int) -> Floats:
        """`states` has a row for each piece of several texts of one length."""
        states = self._attention_norm(states + self._attention(states, texts))
        return self._output_norm(states + self._narrow(_gelu(self._widen(states))))

    def _attention(self, states: Floats, texts: int) -> Floats:
        def by_head(dense: _Dense) -> Floats:
            return dense(states).reshape(texts, -1, _HEADS, _HEAD_WIDTH).swapaxes(1, 2)

        shares = by_head(self._query) @ by_head(self._key).swapaxes(2, 3)
        shares /= math.sqrt(_HEAD_WIDTH)
        shares -= shares.max(axis=-1, keepdims=True)
        np.exp(shares, out=shares)
        shares /= shares.sum(axis=-1, keepdims=True)
        mixed = shares @ by_head(self._value)
        return self._attended(mixed.swapaxes(1, 2).reshape(-1, WIDTH))


class Encoder:
    def __init__(self, weights: Weights, pieces: WordPieces) -> None:
        self.pieces = pieces
        self._words = weights.quantized("embeddings.word_embeddings.weight")
        positions = weights.quantized("embeddings.position_embeddings.weight")
        segments = weights.quantized("embeddings.token_type_embeddings.weight")
        self._positions = positions.rows(slice(None)) + segments.rows(slice(1))
        self._norm = _norm(weights, "embeddings")
        self._weights = weights

    @cached_property
    def _layers(self) -> list[_Layer]:
        """Most of the cost of loading, which a query with no English in it is spared."""
        matrices = self._weights.matrices()
        names = [f"encoder.layer.{number}" for number in range(_LAYERS)]
        return [_Layer(self._weights, name, matrices) for name in names]

    def embed(self, texts: Sequence[str]) -> Floats:
        """A vector of length 1 for each text, so that the product of two is their similarity."""
        encoded = [self.pieces.encode(text) for text in texts]
        vectors = np.empty((len(texts), WIDTH), np.float32)
        for batch in _batches_of_one_length([len(pieces) for pieces in encoded]):
            with _one_thread():
                vectors[batch] = self._run(np.array([encoded[number] for number in batch]))
        return _unit_length(vectors)

    def _run(self, pieces: NDArray[np.integer]) -> Floats:
        texts, length = pieces.shape
        placed = self._words.rows(pieces) + self._positions[:length]
        states = self._norm(placed.reshape(-1, WIDTH))
        for layer in self._layers:
            states = layer(states, texts)
        means: Floats = states.reshape(texts, length, WIDTH).mean(axis=1)
        return means


def _batches_of_one_length(lengths: list[int]) -> Iterator[list[int]]:
    """Texts of one length need no padding."""
    shortest_first = sorted(range(len(lengths)), key=lengths.__getitem__)
    for length, group in groupby(shortest_first, key=lengths.__getitem__):
        numbers = list(group)
        size = _PIECES_PER_BATCH // length
        for start in range(0, len(numbers), size):
            yield numbers[start : start + size]


def _unit_length(vectors: Floats) -> Floats:
    """In place."""
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors


@contextmanager
def _one_thread() -> Iterator[None]:
    """On a busy machine, BLAS's threads spend most of their time waiting for each other."""
    with _computing, _thread_pools().limit(limits=1):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def load() -> Encoder | None:
    """None if a file of the model is missing or damaged."""
    with _loading:
        return _load(tuple(files.signature(file.path) for file in FILES))


@lru_cache(maxsize=1)
def _load(_signatures: object) -> Encoder | None:
    try:
        weights = WEIGHTS.path.read_bytes()
        tokenizer = TOKENIZER.path.read_bytes()
    except OSError:
        return None
    if not (WEIGHTS.fits(weights) and TOKENIZER.fits(tokenizer)):
        return None
    return Encoder(Weights(weights), WordPieces(tokenizer))
