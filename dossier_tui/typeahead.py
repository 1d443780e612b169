"""Keys that arrive in a bunch, as over a slow link, act one after another as if they had been typed slowly.

Left to itself, Textual lets a letter overtake the backspace before it, and gives a dialog the keys that were meant
for the screen behind it.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from textual.events import Key
from textual.message_pump import MessagePump

if TYPE_CHECKING:
    from dossier_tui.app import DossierApp

_BUNCH = 0.06  # seconds between two keys
_PATIENCE = 2.0  # seconds for a reload, or for anything when the person is trying to leave
_LEAVING = ("escape", "ctrl+q")
_REPEATING = frozenset({"up", "down", "j", "k", "left", "right", "backspace"})


class _Given(NamedTuple):
    key: str
    was_text: bool
    when: float


async def _turn_of(pump: MessagePump, work: Callable[[], Awaitable[None]] | None = None) -> None:
    """Wait until `pump` has handled what it has been sent so far and then `work`, or has closed."""
    done = asyncio.get_running_loop().create_future()

    async def run() -> None:
        try:
            if work:
                await work()
        finally:
            done.set_result(None)

    if pump.call_later(run):
        while pump.is_running and not done.done():
            await asyncio.wait([done], timeout=0.01)


class TypeAhead:
    def __init__(self, app: "DossierApp", deliver: Callable[[Key], Awaitable[None]]) -> None:
        self._app = app
        self._deliver = deliver
        self._held: deque[Key] = deque()
        self._last = _Given(key="", was_text=False, when=0.0)
        self._busy_since: float | None = None

    async def take(self, key: Key) -> None:
        # On a busy machine no pause proves that the key before has had its effect.
        may_overtake = not self._keeps_order(key) and key.key != "ctrl+q"
        if self._held or may_overtake or self._waits(key, bunched=False):
            self._held.append(key)
            if len(self._held) == 1:
                self._app.spawn(self._release())
        else:
            await self._give(key)

    def _is_text(self, key: Key) -> bool:
        return (field := self._app.focused) is not None and field.check_consume_key(
            key.key, key.character
        )

    def _keeps_order(self, key: Key) -> bool:
        """Whether it takes the same way as the key before it."""
        if self._is_text(key):
            return self._last.was_text
        return key.key == self._last.key and key.key in _REPEATING

    def _waits(self, key: Key, *, bunched: bool) -> bool:
        """Whether what the key would act on is not there yet."""
        page = self._app.page
        opening = page is not None and not page.loaded
        is_command = key.key not in _LEAVING and not self._is_text(key)
        needs_page = key.key == "enter" or (is_command and (bunched or opening))
        saving = getattr(self._app.screen, "saving", False)
        if not saving and not (needs_page and self._app.catching_up):
            self._busy_since = None
            return False
        self._busy_since = self._busy_since or time.monotonic()
        leaving = any(waiting.key in _LEAVING for waiting in (key, *self._held))
        if (saving or opening) and not leaving:  # given now, the key would be lost
            return True
        return time.monotonic() - self._busy_since < _PATIENCE

    async def _give(self, key: Key) -> None:
        is_text = self._is_text(key)
        await self._deliver(key)
        self._last = _Given(key=key.key, was_text=is_text, when=time.monotonic())

    async def _release(self) -> None:
        try:
            while self._held:
                if not self._keeps_order(key := self._held[0]) or self._waits(key, bunched=False):
                    await self._settle(key)
                await _turn_of(self._app, partial(self._give, key))
                self._held.popleft()
        finally:
            self._held.clear()

    async def _settle(self, key: Key) -> None:
        app = self._app
        bunched = key.time - self._last.when < _BUNCH
        while True:
            target = app.focused or app.screen
            for _ in range(2):  # for the key on its way up, and then for the message that it caused
                for node in target.ancestors_with_self:
                    await _turn_of(node)
            if self._waits(key, bunched=bunched):
                await asyncio.sleep(0.005)
            elif target is (app.focused or app.screen):
                return
