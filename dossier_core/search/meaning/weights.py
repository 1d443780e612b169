"""Reads the tensors out of the model's ONNX file, which is a protocol buffer.

It is only ever given the one file whose SHA-256 has been checked.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]

# Field numbers of onnx.proto.
_GRAPH = 7
_INITIALIZER = 5
_DIMENSION = 1
_TYPE = 2
_FLOAT_DATA = 4
_INTEGER_DATA = 5
_NAME = 8
_RAW_DATA = 9
_TYPES = {1: "<f4", 2: "u1", 3: "i1", 7: "<i8"}
_NUMBER = 0  # the wire type of a varint; the only other one here is a run of bytes


class _Field(NamedTuple):
    tag: int
    number: int
    content: memoryview


class Quantized(NamedTuple):
    values: NDArray[np.integer]
    zero: Floats
    scale: Floats

    def rows(self, which: NDArray[np.integer] | slice) -> Floats:
        restored = self.values[which].astype(np.float32)
        restored -= self.zero
        restored *= self.scale
        return restored


class Weights:
    def __init__(self, content: bytes) -> None:
        [graph] = [field for field in _fields(memoryview(content)) if field.tag == _GRAPH]
        initializers = [field for field in _fields(graph.content) if field.tag == _INITIALIZER]
        self._tensors = dict(_tensor(field.content) for field in initializers)

    def floats(self, name: str) -> Floats:
        return self._tensors[name].astype(np.float32)

    def quantized(self, name: str) -> Quantized:
        return Quantized(
            values=self._tensors[f"{name}_quantized"],
            zero=self.floats(f"{name}_zero_point"),
            scale=self.floats(f"{name}_scale"),
        )

    def matrices(self) -> Iterator[Floats]:
        """The export left them without names, but numbered in the order of their use."""
        for name in sorted(self._tensors):
            if name.startswith("onnx::MatMul_") and name.endswith("_quantized"):
                yield self.quantized(name.removesuffix("_quantized")).rows(slice(None))


def _tensor(message: memoryview) -> tuple[str, np.ndarray]:
    fields = list(_fields(message))
    shape = [field.number for field in fields if field.tag == _DIMENSION]
    by_tag = {field.tag: field for field in fields}
    if _INTEGER_DATA in by_tag:
        values = np.array(list(_varints(by_tag[_INTEGER_DATA].content)))
    else:
        data = by_tag.get(_RAW_DATA) or by_tag[_FLOAT_DATA]
        values = np.frombuffer(data.content, _TYPES[by_tag[_TYPE].number])
    return str(by_tag[_NAME].content, "utf-8"), values.reshape(shape)


def _fields(message: memoryview) -> Iterator[_Field]:
    position = 0
    while position < len(message):
        key, position = _varint(message, position)
        number, position = _varint(message, position)
        start = position
        if key & 7 != _NUMBER:
            position += number
        yield _Field(tag=key >> 3, number=number, content=message[start:position])


def _varints(packed: memoryview) -> Iterator[int]:
    position = 0
    while position < len(packed):
        number, position = _varint(packed, position)
        yield number


def _varint(message: memoryview, position: int) -> tuple[int, int]:
    """The number at a position, and the position after it."""
    number = 0
    shift = 0
    while True:
        byte = message[position]
        position += 1
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number, position
        shift += 7
