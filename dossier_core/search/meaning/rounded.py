"""Vectors as they are kept: in eight bits, and as bare signs for a first look at very many."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dossier_core.search.meaning.encoder import WIDTH
from dossier_core.search.meaning.weights import Floats

Rounded: TypeAlias = NDArray[np.int8]  # a vector in each row
Signs: TypeAlias = NDArray[np.uint64]  # a vector in each column

_BITS = 64
_ROWS_AT_ONCE = 512  # whose floats stay in the processor's cache


def of(vectors: Floats) -> Rounded:
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    rounded: Rounded = (vectors * (127 / largest)).round().astype(np.int8)
    return rounded


def similarities(vectors: Rounded, to: Floats) -> Floats:
    """By einsum, which unlike a matrix product starts no threads."""
    found = np.empty(len(vectors), np.float32)
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        floats = vectors[rows].astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", floats, floats))
        found[rows] = np.einsum("ij,j->i", floats, to) / lengths
    return found


def signs(vectors: Rounded | Floats) -> Signs:
    words = []
    for start in range(0, WIDTH, _BITS):
        is_positive = vectors[:, start : start + _BITS] > 0
        words.append(np.packbits(is_positive).view(np.uint64))
    return np.stack(words)


def differing_signs(many: Signs, one: Signs) -> NDArray[np.uint16]:
    """The fewer differ, the more alike two vectors are likely to be."""
    differing: NDArray[np.uint16] = np.bitwise_count(many ^ one).sum(axis=0, dtype=np.uint16)
    return differing
