"""The real client on a terminal, for what `-p` cannot show. It is as isolated as in `rig`."""

import json
import os
import pty
import re
import select
import subprocess
import termios
import time
from contextlib import contextmanager

from tests.e2e.rig import BINARY, DUMMY_KEY, MockApi, client_env

_ESCAPES = re.compile(r"\x1b\[[0-9;?<>=]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\s")
_PATIENCE = 90  # seconds


class Terminal:
    def __init__(self, descriptor, api):
        self._descriptor = descriptor
        self._output = b""
        self.api = api

    def shows(self, text):
        """Whether it was ever drawn. The client draws spaces as moves, so they do not count."""
        drawn = _ESCAPES.sub("", self._output.decode(errors="replace"))
        return text.replace(" ", "") in drawn

    def until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self._output[-3000:]
            readable, _, _ = select.select([self._descriptor], [], [], 0.05)
            if readable:
                self._output += os.read(self._descriptor, 1 << 16)

    def sees(self, text):
        self.until(lambda: self.shows(text))

    def enter(self, text):
        os.write(self._descriptor, text.encode())
        self.sees(text)
        os.write(self._descriptor, b"\r")


def _skip_first_run_questions(home, project):
    path = home / ".claude.json"
    config = json.loads(path.read_text())
    config["hasCompletedOnboarding"] = True
    config["customApiKeyResponses"] = {"approved": [DUMMY_KEY[-20:]], "rejected": []}
    config["projects"] = {str(project): {"hasTrustDialogAccepted": True}}
    path.write_text(json.dumps(config))


@contextmanager
def on_a_terminal(home, turns, args):
    project = home / "project"
    project.mkdir(exist_ok=True)
    _skip_first_run_questions(home, project.resolve())
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (60, 200))
    with MockApi(turns) as api:
        client = subprocess.Popen(
            [BINARY, *args],
            cwd=project,
            env={**client_env(home, api.url), "TERM": "xterm-256color"},
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        try:
            yield Terminal(ours, api)
        finally:
            client.kill()
            client.wait()
            os.close(ours)
            os.close(theirs)
