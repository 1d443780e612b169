"""The vector cache on disk: files that never change, of which a later one overrides an earlier.

They hold no text, and outlast an upgrade, since filling them again takes minutes.
"""

import io
import json
import mmap
import struct
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple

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

# From this many entries, a file's vectors are mapped and not read: a search needs few of them.
# Their checksum then goes unchecked, so such a file is written to survive a power cut.
_MAPPED_FROM = 2_000
_ZIP_HEADER = struct.Struct("<26xHH")  # it ends in the sizes of a name and of an extra field
_DAMAGE = (OSError, ValueError, KeyError, EOFError, RuntimeError, struct.error, zipfile.BadZipFile)


class Embedded(NamedTuple):
    """One topic's entries."""

    stamp: str  # of the version that they are from
    complete: bool
    files: list[str]
    places: NDArray[np.void]
    vectors: rounded.Rounded


class Segment:
    def __init__(
        self, topics: dict[FolderName, Embedded], vectors: rounded.Rounded, signs: rounded.Signs
    ) -> None:
        self.topics = topics  # whose vectors are successive rows of `vectors`
        self.vectors = vectors
        self.signs = signs
        self.sizes = np.array([len(topic.vectors) for topic in topics.values()], int)


def write(path: Path, topics: Mapping[FolderName, Embedded]) -> None:
    contents = [
        [folder, topic.stamp, topic.complete, topic.files, len(topic.places)]
        for folder, topic in topics.items()
    ]
    vectors = np.concatenate([topic.vectors for topic in topics.values()])
    packed = io.BytesIO()
    np.savez(
        packed,
        contents=np.frombuffer(json.dumps(contents).encode(), np.uint8),
        places=np.concatenate([topic.places for topic in topics.values()]),
        vectors=vectors,
        signs=rounded.signs(vectors),
    )
    files.write(path, packed.getvalue(), sync=len(vectors) >= _MAPPED_FROM)


def _mapped_vectors(file: BinaryIO, member: zipfile.ZipInfo, entries: int) -> rounded.Rounded:
    """They are the last bytes of their member of the archive, which is not compressed."""
    content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    name_and_extra = _ZIP_HEADER.unpack_from(content, member.header_offset)
    end = member.header_offset + _ZIP_HEADER.size + sum(name_and_extra) + member.file_size
    size = entries * WIDTH
    return np.frombuffer(content, np.int8, count=size, offset=end - size).reshape(entries, WIDTH)


def read(path: Path, *, may_map: bool = True) -> Segment:
    """One that is missing or damaged reads as empty."""
    try:
        with path.open("rb") as file, np.load(file) as packed:
            contents = json.loads(packed["contents"].tobytes())
            places = packed["places"]
            if "signs" not in packed:  # an earlier version wrote it
                vectors = packed["vectors"]
                return _segment(contents, places, vectors, rounded.signs(vectors))
            if may_map and len(places) >= _MAPPED_FROM:
                vectors = _mapped_vectors(file, packed.zip.getinfo("vectors.npy"), len(places))
            else:
                vectors = packed["vectors"]
            return _segment(contents, places, vectors, packed["signs"])
    except _DAMAGE:
        nothing = np.empty((0, WIDTH), np.int8)
        return Segment(topics={}, vectors=nothing, signs=rounded.signs(nothing))


def _segment(
    contents: list[tuple[FolderName, str, bool, list[str], int]],
    places: NDArray[np.void],
    vectors: rounded.Rounded,
    signs: rounded.Signs,
) -> Segment:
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
    return Segment(topics=topics, vectors=vectors, signs=signs)
