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


class Terminal:
    def __init__(self, env, *args, size=(120, 40), **popen):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        env = env | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.process = subprocess.Popen(
            [DOSSIER, *args], env=env, stdin=slave, stdout=slave, stderr=slave, **popen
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

    def drain(self, quiet=0.08):
        while select.select([self.master], [], [], quiet)[0]:
            if not os.read(self.master, 1 << 16):
                return  # the app has closed the terminal; Linux raises instead

    def wait_for(self, text, keys="", patience=120):
        """Send the keys, and answer the milliseconds until the app draws the text."""
        start, drawn = time.perf_counter(), b""
        os.write(self.master, keys.encode())
        while text.encode() not in drawn:
            assert time.perf_counter() - start < patience, (
                f"{text!r} was never drawn: {drawn[-2000:]!r}"
            )
            if select.select([self.master], [], [], 1)[0]:
                drawn += os.read(self.master, 1 << 16)
        return (time.perf_counter() - start) * 1000

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self):
        return (
            int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
            * os.sysconf("SC_PAGE_SIZE")
            / 1e6
        )
