"""Running the person's own editor on a file, and telling how that ended."""

import asyncio
import os
import shlex
import signal
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import invalid

_AT_ONCE = 2.0  # seconds; a launcher that hands the file to a window can take over one
_GRACE = 1.0  # seconds that an editor has to act on a signal
_IN_TERMINAL = {"vi", "vim", "nvim", "nano", "pico", "micro", "hx", "kak", "emacs", "ed"}
_WAIT = ("--wait", "-w")
_FOREGROUND = ("-f", "--nofork")
_WAIT_FLAGS = {
    "code": _WAIT,
    "code-insiders": _WAIT,
    "codium": _WAIT,
    "cursor": _WAIT,
    "subl": _WAIT,
    "zed": _WAIT,
    "mate": _WAIT,
    "bbedit": _WAIT,
    "gvim": _FOREGROUND,
    "mvim": _FOREGROUND,
    "open": ("-W", "--wait-apps"),
}


class Ending(NamedTuple):
    code: int
    interrupted: bool
    at_once: bool  # so the file may be open in a window still


class Editor(NamedTuple):
    variable: str
    words: list[str]

    @classmethod
    def chosen(cls) -> "Editor":
        variable = "VISUAL" if os.environ.get("VISUAL", "").strip() else "EDITOR"
        command = os.environ.get(variable, "").strip() or "vi"
        try:
            return cls(variable=variable, words=shlex.split(command))
        except ValueError as error:
            raise invalid(_not_started(command, error)) from None

    @property
    def name(self) -> str:
        return Path(self.words[0]).name

    @property
    def missing_flag(self) -> str:
        """The flag without which this editor is known not to wait."""
        flags = _WAIT_FLAGS.get(self.name, ())
        if not flags or any(flag in self.words for flag in flags):
            return ""
        return flags[0]

    @property
    def advice(self) -> str:
        if self.missing_flag:
            command = shlex.join([*self.words, self.missing_flag])
            return f'Set {self.variable}="{command}".'
        return f'Set {self.variable} to a command that waits, such as "code --wait".'

    async def run(self, path: Path) -> Ending:
        started = time.monotonic()
        with _interrupts() as interrupt:
            try:
                process = await asyncio.create_subprocess_exec(*self.words, path)
            except OSError as error:
                raise invalid(_not_started(shlex.join(self.words), error)) from None
            watch = asyncio.create_task(_end_when_interrupted(process, interrupt))
            try:
                code = await process.wait()
            finally:
                watch.cancel()
        quick = time.monotonic() - started < _AT_ONCE and self.name not in _IN_TERMINAL
        return Ending(
            code=code,
            interrupted=interrupt.is_set() or code == -signal.SIGINT,
            at_once=code == 0 and (quick or bool(self.missing_flag)),
        )


def _not_started(command: str, error: Exception) -> str:
    return f'The editor "{command}" could not be started ({error}). Set $VISUAL or $EDITOR.'


@contextmanager
def _interrupts() -> Iterator[asyncio.Event]:
    """The terminal sends Ctrl+C to the app as well as to the editor. It must not end the app."""
    loop = asyncio.get_running_loop()
    interrupt = asyncio.Event()
    before = signal.getsignal(signal.SIGINT)
    loop.add_signal_handler(signal.SIGINT, interrupt.set)
    try:
        yield interrupt
    finally:
        loop.remove_signal_handler(signal.SIGINT)
        signal.signal(signal.SIGINT, before)


async def _end_when_interrupted(
    process: asyncio.subprocess.Process, interrupt: asyncio.Event
) -> None:
    """Most editors that only wait end at Ctrl+C by themselves. This ends the others."""
    while True:
        await interrupt.wait()
        await asyncio.sleep(_GRACE)
        if not _terminal_is_taken():
            break
        interrupt.clear()  # it was for something that the editor ran, as with vi's `:!`
    with suppress(ProcessLookupError):
        process.send_signal(signal.SIGHUP)  # at which editors put unsaved text aside
        await asyncio.sleep(_GRACE)
        process.kill()


def _terminal_is_taken() -> bool:
    """Whether a full-screen program is reading it key by key."""
    if not os.isatty(0):
        return False
    _, _, _, local_modes, *_ = termios.tcgetattr(0)
    return not local_modes & termios.ICANON
