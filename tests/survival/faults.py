"""Runs an operation in a forked process, with a fault at its nth file operation."""

import builtins
import errno
import io
import itertools
import os

from dossier_core.model.errors import DossierError, explained

FAULTS = {"full disk": errno.ENOSPC, "permission": errno.EACCES, "death": None}
DONE, SURVIVED, REFUSED, DIED, BUG = range(5)


class _Torn:
    """A file whose writes are fault points too, and leave half of their bytes."""

    def __init__(self, file, point):
        self._file, self._point = file, point

    def __getattr__(self, name):
        return getattr(self._file, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._file.close()

    def write(self, data):
        self._file.write(data[: len(data) // 2])
        self._file.flush()
        self._point()
        self._file.write(data[len(data) // 2 :])

    def writelines(self, chunks):
        for chunk in chunks:
            self.write(chunk)


def with_fault(operation, fault, nth):
    """Answers how it ended. DONE means that it finished before its nth operation."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    counter, struck = itertools.count(1), []

    def point():
        if next(counter) == nth:
            struck.append(True)
            if FAULTS[fault] is None:
                os._exit(DIED)
            raise OSError(FAULTS[fault], os.strerror(FAULTS[fault]))

    def faulty(real):
        return lambda *args, **kwargs: (point(), real(*args, **kwargs))[1]

    def opener(file, mode="r", *args, real=io.open, **kwargs):
        point()
        opened = real(file, mode, *args, **kwargs)
        return _Torn(opened, point) if "r" not in mode else opened

    for name in ("replace", "rename", "fsync", "mkdir", "unlink", "chmod"):
        setattr(os, name, faulty(getattr(os, name)))
    builtins.open = io.open = opener
    outcome = BUG
    try:
        with explained():
            operation()
        outcome = SURVIVED if struck else DONE
    except DossierError:
        outcome = REFUSED if struck else BUG
    finally:
        os._exit(outcome)
