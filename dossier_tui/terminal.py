"""Lending the terminal to Claude Code. The event loop runs on, so the endpoint keeps serving."""

import asyncio
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from dossier_core.claude.launching import Launch, not_started


async def run_client(launch: Launch) -> int:
    """Answers its exit status, as a shell would give it."""
    with _signals_left_to_client():
        try:
            client = await asyncio.create_subprocess_exec(
                *launch.command, cwd=launch.folder, env=launch.environment()
            )
        except OSError as error:
            raise not_started(launch.command[0], error.strerror) from None
        code = await client.wait()
    if code < 0:
        return 128 - code
    return code


def _carry_on(_number: int, _frame: object) -> None:
    """Unlike ignoring a signal, this is not inherited by the client."""


@contextmanager
def _signals_left_to_client() -> Iterator[None]:
    """The terminal signals both programs.

    Ctrl+C must not end this one. At Ctrl+Z both stop, and after `fg` Textual's handlers would take
    the terminal from under the client.
    """
    before = {
        signal.SIGINT: signal.signal(signal.SIGINT, _carry_on),
        signal.SIGQUIT: signal.signal(signal.SIGQUIT, _carry_on),
        signal.SIGTSTP: signal.signal(signal.SIGTSTP, signal.SIG_DFL),
        signal.SIGCONT: signal.signal(signal.SIGCONT, signal.SIG_DFL),
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
