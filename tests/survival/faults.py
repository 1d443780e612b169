"""Runs an operation in a process of its own, with a fault at its nth file operation."""

import builtins
import errno
import io
import multiprocessing
import os
import traceback
from enum import IntEnum

from dossier_core.model.errors import DossierError, explained

FAULTS = {"full disk": errno.ENOSPC, "permission": errno.EACCES, "death": None}
FILE_OPERATIONS = ("replace", "rename", "fsync", "mkdir", "unlink", "chmod")

# Earlier tests leave threads in this process, and a fork of it could inherit a lock that one of
# them holds. The fork server has no threads, and its imports make each child quick to start.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["tests.conftest", "dossier_core.service.facade", __name__])


class Outcome(IntEnum):
    """The child's exit code, clear of those that Python gives when it fails by itself."""

    DONE = 10  # it finished before its nth file operation
    SURVIVED = 11
    REFUSED = 12
    DIED = 13
    BUG = 14


DONE, SURVIVED, REFUSED, DIED, BUG = Outcome


def start_process(function, *arguments):
    """Call a module's function in a child that has this test's environment but not its patches."""
    process = PROCESSES.Process(target=_call, args=(dict(os.environ), function, arguments))
    process.start()
    return process


def _call(environment, function, arguments):
    os.environ.clear()
    os.environ.update(environment)
    function(*arguments)


def run_with_fault(operation, fault, nth):
    """How it ended. The operation is pickled: give a module's function, or a `partial` of one."""
    process = start_process(_run_and_exit, operation, fault, nth)
    process.join()
    return Outcome(process.exitcode)


def _run_and_exit(operation, fault, nth):
    saboteur = _Saboteur(fault, nth)
    outcome = BUG
    try:
        saboteur.install()
        with explained():
            operation()
        outcome = SURVIVED if saboteur.has_struck else DONE
    except DossierError:
        outcome = REFUSED if saboteur.has_struck else BUG
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(outcome)


class _Saboteur:
    """Counts this process's file operations, and makes the nth one fail."""

    def __init__(self, fault, nth):
        self._error_number = FAULTS[fault]
        self._nth = nth
        self._seen = 0

    @property
    def has_struck(self):
        return self._seen >= self._nth

    def install(self):
        for name in FILE_OPERATIONS:
            setattr(os, name, self._counted(getattr(os, name)))
        builtins.open = io.open = self._tearing(self._counted(io.open))

    def strike_if_due(self):
        self._seen += 1
        if self._seen != self._nth:
            return
        if self._error_number is None:
            os._exit(DIED)
        raise OSError(self._error_number, os.strerror(self._error_number))

    def _counted(self, real):
        def counted(*args, **kwargs):
            self.strike_if_due()
            return real(*args, **kwargs)

        return counted

    def _tearing(self, open_file):
        def open_torn(file, mode="r", *args, **kwargs):
            opened = open_file(file, mode, *args, **kwargs)
            if "r" in mode:
                return opened
            return _TornFile(opened, self)

        return open_torn


class _TornFile:
    """A file whose writes can be struck too, and then leave half of their bytes."""

    def __init__(self, file, saboteur):
        self._file = file
        self._saboteur = saboteur

    def __getattr__(self, name):
        return getattr(self._file, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._file.close()

    def write(self, data):
        half = len(data) // 2
        self._file.write(data[:half])
        self._file.flush()
        self._saboteur.strike_if_due()
        self._file.write(data[half:])

    def writelines(self, chunks):
        for chunk in chunks:
            self.write(chunk)
