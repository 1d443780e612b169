"""A merge of the index's segments, which takes seconds, and during which saves are taken in."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import tantivy

# tantivy merges once there are eight segments, and takes the large ones along.
SEGMENTS_MERGED = 8
_LOOK_AGAIN = 0.1  # seconds
_SLOWEST_START = 0.5  # seconds from a commit until its merge has files, on a busy machine


class SegmentMerge:
    """Keeps the writer that began it open, since no other can be had until it is over.

    tantivy tells that a merge is over only to a caller who gives the writer up. So the files are
    asked instead. If they mislead, `finish` still waits for the true end.
    """

    def __init__(
        self,
        index: tantivy.Index,
        writer: tantivy.IndexWriter,
        folder: Path,
        finish: Callable[[], None],
    ) -> None:
        self._index = index
        self._writer = writer
        self._folder = folder
        self._finish = finish
        self._committed = time.monotonic()
        self._using = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="dossier-merge")
        self._thread.start()

    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def join(self) -> None:
        self._closing.set()
        self._thread.join()

    @contextmanager
    def writer(self) -> Iterator[tantivy.IndexWriter | None]:
        """None once it is too late."""
        with self._using:
            if self._closing.is_set():
                yield None
                return
            try:
                yield self._writer
            except BaseException:
                self._closing.set()  # or the next commit would take half of this work along
                raise
            self._committed = time.monotonic()

    def _run(self) -> None:
        while not self._closing.wait(_LOOK_AGAIN):
            with self._using:
                if not self._is_under_way():
                    self._closing.set()
        with self._using:
            self._finish()

    def _is_under_way(self) -> bool:
        """The segment that is being made has files, and is not yet in the index."""
        with suppress(OSError, ValueError):
            self._index.reload()
            segments = self._index.searcher().num_segments
            if segments < SEGMENTS_MERGED:
                return False
            if time.monotonic() - self._committed < _SLOWEST_START:
                return True
            self._writer.garbage_collect_files()
            on_disk = len(list(self._folder.glob("*.term")))
            return on_disk > segments
        return False
