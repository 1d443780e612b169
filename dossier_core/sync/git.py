"""Runs the user's own git, with their credentials and none of their hooks."""

import os
import selectors
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from dossier_core.sync.failures import SyncFailure, cause_of

# git reports its progress every second, so a slow transfer is never silent for this long.
SILENCE_SECONDS = 120.0

Process = subprocess.Popen[bytes]

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.ignoreCase=false",
    "core.precomposeUnicode=false",
    "core.logAllRefUpdates=false",
    "protocol.ext.allow=never",
    "maintenance.auto=false",
    "gc.autoDetach=false",
    "gc.autoPackLimit=200",
    "fetch.unpackLimit=1",  # git shows no progress while it unpacks
    "push.gpgSign=false",
    "push.followTags=false",
    "push.recurseSubmodules=no",
)
# Other GIT_ variables may describe the repository that Dossier was started in.
_USERS_OWN = (
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_HTTP_",
    "GIT_PROXY_",
    "GIT_ASKPASS",
    "GIT_TERMINAL_PROMPT",
    "GIT_EXEC_PATH",
    "GIT_ALLOW_PROTOCOL",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_VALUE_",
)
_NO_QUESTIONS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}

_may_ask = ContextVar("may_ask", default=False)


@contextmanager
def asking(allowed: bool = True) -> Iterator[None]:
    """Within this, git may ask at the terminal for a login or about a host's key."""
    token = _may_ask.set(allowed)
    try:
        yield
    finally:
        _may_ask.reset(token)


@dataclass(frozen=True)
class Answer:
    status: int
    output: str
    complaint: str

    @property
    def said(self) -> str:
        return f"{self.complaint}\n{self.output}"


@dataclass(frozen=True)
class Git:
    """git in one bare repository. `url` is for messages."""

    path: Path
    url: str
    settings: tuple[str, ...] = ()

    def start(self, *arguments: str, may_ask: bool = False) -> Process:
        command = ["git", f"--git-dir={self.path.absolute()}"]
        for setting in (*_SETTINGS, *self.settings):
            command += ["-c", setting]
        if not may_ask:
            command += ["-c", "credential.interactive=false"]
        try:
            return subprocess.Popen(
                [*command, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=os.sep,  # the folder that Dossier was started in may be gone
                env=_environment(may_ask=may_ask),
                start_new_session=not may_ask,  # with no terminal, ssh cannot ask either
            )
        except FileNotFoundError as error:
            raise SyncFailure("no_git", self.url) from error

    def run(self, *arguments: str) -> Answer:
        with self.start(*arguments) as process:
            return answer_of(process)

    def must(self, *arguments: str) -> str:
        answer = self.run(*arguments)
        if answer.status != 0:
            raise self.failure(answer)
        return answer.output

    def reach(self, *arguments: str) -> Answer:
        """Run a command that talks to the remote, and give up once it has gone silent."""
        may_ask = _may_ask.get()
        with self.start(*arguments, may_ask=may_ask) as process:
            try:
                answer = self._listen(process)
            except BaseException:
                _end(process)
                raise
        if answer.status in (-signal.SIGTERM, -signal.SIGINT):
            raise SyncFailure("interrupted", self.url)
        return answer

    def failure(self, answer: Answer) -> SyncFailure:
        return SyncFailure(cause_of(answer.said), self.url, said=answer.said)

    def _listen(self, process: Process) -> Answer:
        assert process.stdin and process.stdout and process.stderr
        process.stdin.close()
        output, complaint = bytearray(), bytearray()
        silent_for = 0.0
        step = min(0.25, SILENCE_SECONDS)
        with selectors.DefaultSelector() as pipes:
            pipes.register(process.stdout, selectors.EVENT_READ, output)
            pipes.register(process.stderr, selectors.EVENT_READ, complaint)
            while pipes.get_map():
                has_ended = process.poll() is not None
                ready = pipes.select(step)
                if not ready and has_ended:
                    break  # a shared ssh connection outlives git, and keeps its pipes open
                silent_for += step
                for pipe, _ in ready:
                    silent_for = 0.0
                    piece = os.read(pipe.fd, 65536)
                    pipe.data.extend(piece)
                    if not piece:
                        pipes.unregister(pipe.fileobj)
                if silent_for > SILENCE_SECONDS:
                    raise SyncFailure("offline", self.url)
        return Answer(process.wait(), _text(output), _text(complaint))


def answer_of(process: Process) -> Answer:
    output, complaint = process.communicate()
    return Answer(process.returncode, _text(output), _text(complaint))


def _text(said: bytes | bytearray) -> str:
    return said.decode(errors="replace").strip()


def _environment(*, may_ask: bool) -> dict[str, str]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_USERS_OWN)
    }
    environment.update(LC_ALL="C", LANGUAGE="C", GIT_NO_REPLACE_OBJECTS="1")
    if not may_ask:
        environment.update(_NO_QUESTIONS)
    return environment


def _end(process: Process) -> None:
    """End git, and the helpers in its group if it has one of its own."""
    if process.poll() is not None:
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
    process.terminate()
