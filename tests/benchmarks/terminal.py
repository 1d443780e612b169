"""The real app on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

from tests.support import DOSSIER

ENTER = "\r"
ESCAPE = "\x1b"
HOME = "\x1b[H"
BACKSPACE = "\x7f"
CLEAR_LINE = "\x15"


class Terminal:
    def __init__(self, env, *args, size=(120, 40), executable=DOSSIER, **popen):
        self.master, slave = pty.openpty()
        columns, rows = size
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        env = env | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.process = subprocess.Popen(
            [executable, *args], env=env, stdin=slave, stdout=slave, stderr=slave, **popen
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            os.write(self.master, b"\x11")  # ctrl+q
            deadline = time.monotonic() + 30
            while self.process.poll() is None and time.monotonic() < deadline:
                self.drain(0.05)
        except OSError:
            self.process.wait(30)  # it has closed the terminal
        finally:
            self.process.kill()
            os.close(self.master)

    def _has_output(self, within):
        readable, _, _ = select.select([self.master], [], [], within)
        return bool(readable)

    def drain(self, quiet=0.08):
        """Drop what the app draws, until it has been quiet for this many seconds."""
        while self._has_output(within=quiet):
            if not os.read(self.master, 1 << 16):
                return  # the app has closed the terminal; Linux raises instead

    def wait_for(self, text, keys="", patience=120):
        """Send the keys, and answer the milliseconds until the app draws the text."""
        start = time.perf_counter()
        drawn = b""
        os.write(self.master, keys.encode())
        while text.encode() not in drawn:
            waited = time.perf_counter() - start
            assert waited < patience, f"{text!r} was never drawn: {drawn[-2000:]!r}"
            if self._has_output(within=1):
                drawn += os.read(self.master, 1 << 16)
        return (time.perf_counter() - start) * 1000

    def cpu_seconds(self):
        stat = Path(f"/proc/{self.process.pid}/stat").read_text()
        _, _, after_name = stat.rpartition(")")
        user_ticks, system_ticks = after_name.split()[11:13]
        return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")

    def megabytes(self):
        statm = Path(f"/proc/{self.process.pid}/statm").read_text()
        resident_pages = int(statm.split()[1])
        return resident_pages * os.sysconf("SC_PAGE_SIZE") / 1e6
