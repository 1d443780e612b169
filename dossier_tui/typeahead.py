"""Keys that arrive in a bunch, as over a slow link, act in turn as if they had been typed slowly.

Left to itself, Textual lets a letter overtake the backspace before it, and gives a dialog the keys
that were meant for the screen behind it. A paste takes its turn among the keys.

The order comes from waiting on message queues, not on the clock. Two questions are left that only
the clock can answer; see `_BUNCH` and `_PATIENCE`.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from textual.events import Key, Paste
from textual.message_pump import MessagePump
from textual.screen import Screen
from textual.widget import Widget

from dossier_tui.keys import is_remapped_key

# Was a key typed ahead, or at what is on screen? One typed ahead is meant for the page as the key
# before will leave it, and waits for the reload. One typed later must act on what the person saw,
# or their edit would replace a change that they were never shown. A terminal tells the two apart
# by nothing but the seconds between the keys.
_BUNCH = 0.06
# Another process can hold a lock, or keep the page reloading, for as long as it likes, and no
# event says that it will. After this many seconds a key stops waiting for a reload, and one with
# which the person is trying to leave stops waiting for anything.
_PATIENCE = 2.0
# These two set only how often a condition is looked at.
_CLOSED_POLL_SECONDS = 0.01
_BUSY_POLL_SECONDS = 0.005

_QUIT = "ctrl+q"
_LEAVING = ("escape", _QUIT)
_REPEATING = frozenset({"up", "down", "j", "k", "left", "right", "backspace"})

_Input = Key | Paste


class _Page(Protocol):
    @property
    def loaded(self) -> bool: ...


class _Host(Protocol):
    """What is needed of the app."""

    @property
    def focused(self) -> Widget | None: ...

    @property
    def screen(self) -> Screen[Any]: ...

    @property
    def page(self) -> _Page | None: ...

    @property
    def catching_up(self) -> bool: ...

    @property
    def filling(self) -> bool: ...

    @property
    def is_running(self) -> bool: ...

    def call_later(self, callback: Callable[[], Awaitable[None]]) -> bool: ...

    def spawn(self, work: Coroutine[Any, Any, object]) -> None: ...


@dataclass(frozen=True)
class _Given:
    """The input that was delivered last."""

    key: str = ""
    was_text: bool = False
    when: float = 0.0


async def _turn_of(
    pump: MessagePump | _Host, work: Callable[[], Awaitable[None]] | None = None
) -> None:
    """Wait until `pump` has handled what it has been sent so far and then `work`, or has closed."""
    done = asyncio.get_running_loop().create_future()

    async def run() -> None:
        try:
            if work:
                await work()
        finally:
            done.set_result(None)

    is_queued = pump.call_later(run)
    while is_queued and pump.is_running and not done.done():
        await asyncio.wait([done], timeout=_CLOSED_POLL_SECONDS)


def _key_of(event: _Input) -> str:
    """Empty for a paste."""
    if isinstance(event, Key):
        return event.key
    return ""


class TypeAhead:
    """The app gives `take` each key and paste, which reach `deliver` when their turn has come."""

    def __init__(self, app: _Host, deliver: Callable[[_Input], Awaitable[None]]) -> None:
        self._app = app
        self._deliver = deliver
        self._held: deque[_Input] = deque()
        self._last = _Given()
        self._busy_since: float | None = None

    async def take(self, key: _Input) -> None:
        # On a busy machine no pause proves that the key before has had its effect.
        may_overtake = not self._keeps_order(key) and _key_of(key) != _QUIT
        must_hold = bool(self._held) or may_overtake or self._must_wait(key, bunched=False)
        if not must_hold:
            await self._give(key)
            return
        self._held.append(key)
        if len(self._held) == 1:
            self._app.spawn(self._release())

    def _is_text(self, event: _Input) -> bool:
        """Whether it is a key that the field in focus takes as typing."""
        field = self._app.focused
        if field is None or not isinstance(event, Key):
            return False
        return field.check_consume_key(event.key, event.character)

    def _keeps_order(self, event: _Input) -> bool:
        """Whether it takes the same way as the key before it."""
        if self._is_text(event):
            return self._last.was_text
        key = _key_of(event)
        return key == self._last.key and key in _REPEATING

    def _is_command(self, event: _Input) -> bool:
        return isinstance(event, Key) and event.key not in _LEAVING and not self._is_text(event)

    def _must_wait(self, event: _Input, *, bunched: bool) -> bool:
        """Whether what it would act on is not there yet."""
        page = self._app.page
        opening = page is not None and not page.loaded
        is_ahead_of_topics = bunched and self._app.filling and self._is_command(event)
        is_early_command = self._is_command(event) and (bunched or opening)
        needs_page = _key_of(event) == "enter" or is_early_command
        saving = getattr(self._app.screen, "saving", False)  # only a dialog has it
        is_busy = saving or is_ahead_of_topics or (needs_page and self._app.catching_up)
        if not is_busy:
            self._busy_since = None
            return False

        if self._busy_since is None:
            self._busy_since = time.monotonic()
        leaving = any(_key_of(waiting) in _LEAVING for waiting in (event, *self._held))
        if (saving or opening or is_ahead_of_topics) and not leaving:  # given now, it would be lost
            return True
        return time.monotonic() - self._busy_since < _PATIENCE

    async def _give(self, event: _Input) -> None:
        field = self._app.focused
        is_text = self._is_text(event)
        if field is not None and is_text and is_remapped_key(_key_of(event)):
            # Textual keeps default keys from acting while one types, but not remapped ones.
            field.post_message(event)
        else:
            await self._deliver(event)
        self._last = _Given(key=_key_of(event), was_text=is_text, when=time.monotonic())

    async def _release(self) -> None:
        try:
            while self._held:
                event = self._held[0]
                if not self._keeps_order(event) or self._must_wait(event, bunched=False):
                    await self._settle(event)
                await _turn_of(self._app, partial(self._give, event))
                self._held.popleft()
        finally:
            self._held.clear()

    async def _settle(self, event: _Input) -> None:
        """Wait until all that came before `event` has had its effect."""
        bunched = event.time - self._last.when < _BUNCH
        while True:
            target = self._target()
            for _ in range(2):  # for the key on its way up, and then for the message that it caused
                for node in target.ancestors_with_self:
                    await _turn_of(node)
            if self._must_wait(event, bunched=bunched):
                await asyncio.sleep(_BUSY_POLL_SECONDS)
            elif target is self._target():
                return

    def _target(self) -> Widget:
        return self._app.focused or self._app.screen
