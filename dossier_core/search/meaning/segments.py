"""The vector cache on disk: files that never change, of which a later one overrides an earlier.

They hold no text, and outlast an upgrade, since filling them again takes minutes.
"""

import io
import json
import zipfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dossier_core.model.references import FolderName
from dossier_core.search.meaning import rounded
from dossier_core.search.meaning.encoder import WIDTH
from dossier_core.store import files

# Where an entry stands: `file` counts in its topic's files, the next three are its page's.
PLACE = np.dtype(
    [("key", "V8")] + [(name, "<i4") for name in ("file", "offset", "size", "line", "start", "end")]
)


class Embedded(NamedTuple):
    """One topic's entries."""

    stamp: str  # of the version that they are from
    complete: bool
    files: list[str]
    places: NDArray[np.void]
    vectors: rounded.Rounded


class Segment:
    def __init__(self, topics: dict[FolderName, Embedded], vectors: rounded.Rounded) -> None:
        self.topics = topics  # whose vectors are successive rows of `vectors`
        self.vectors = vectors
        self.sizes = np.array([len(topic.vectors) for topic in topics.values()], int)

    @cached_property
    def signs(self) -> rounded.Signs:
        return rounded.signs(self.vectors)


def write(path: Path, topics: Mapping[FolderName, Embedded]) -> None:
    contents = [
        [folder, topic.stamp, topic.complete, topic.files, len(topic.places)]
        for folder, topic in topics.items()
    ]
    packed = io.BytesIO()
    np.savez(
        packed,
        contents=np.frombuffer(json.dumps(contents).encode(), np.uint8),
        places=np.concatenate([topic.places for topic in topics.values()]),
        vectors=np.concatenate([topic.vectors for topic in topics.values()]),
    )
    files.write(path, packed.getvalue(), sync=False)


def read(path: Path) -> Segment:
    """One that is missing or damaged reads as empty."""
    try:
        with path.open("rb") as file, np.load(file) as packed:
            contents = json.loads(packed["contents"].tobytes())
            places = packed["places"]
            vectors = packed["vectors"]
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
        return Segment(topics={}, vectors=np.empty((0, WIDTH), np.int8))
    topics = {}
    start = 0
    for folder, stamp, complete, its_files, count in contents:
        rows = slice(start, start + count)
        topics[folder] = Embedded(
            stamp=stamp,
            complete=complete,
            files=its_files,
            places=places[rows],
            vectors=vectors[rows],
        )
        start += count
    return Segment(topics=topics, vectors=vectors)
