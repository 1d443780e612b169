"""Works the app as a person would: by keys and clicks, and by what is on the screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events

from dossier_core.service.facade import DossierService
from dossier_tui.app import DossierApp
from tests.support import NOW, opened

PATIENCE_SECONDS = 30


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def text(self):
        """What is on the screen, notifications included."""
        # Textual has no public way to read either as plain text.
        lines = [strip.text for strip in self.app.screen._compositor.render_strips()]
        notifications = [notification.message for notification in self.app._notifications]
        return "\n".join(lines + notifications)

    @property
    def is_working(self):
        """Workers in a group named long… run until the app closes, and do not count."""
        groups = [worker.group for worker in self.app.workers if worker.is_running]
        return any(not group.startswith("long") for group in groups)

    def line(self, containing):
        return next((line for line in self.text.split("\n") if containing in line), "")

    async def settle(self):
        await self.pilot.pause()
        while self.is_working:
            await asyncio.sleep(0.005)
        await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text, *then):
        await self.pilot.press(*text)
        await self.settle()
        await self.press(*then)

    async def paste(self, text, *then):
        self.app.post_message(events.Paste(text))
        await self.settle()
        await self.press(*then)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.02)
            await self.pilot.pause()

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def click(self, text):
        line = self.line(text)
        assert line, self.text
        y = self.text.split("\n").index(line)
        await self.pilot.click(offset=(line.index(text) + 1, y))
        await self.settle()


def app_on(home, *, serve=False, sync=False, clock=lambda: NOW, **options):
    service = DossierService(opened(home, clock, "app"))
    return DossierApp(service, serve=serve, sync=sync, **options)


@asynccontextmanager
async def running(home, size=(80, 24), **options):
    # `App.run` does this and `App.run_test` does not.
    asyncio.get_running_loop().set_task_factory(getattr(asyncio, "eager_task_factory", None))
    async with app_on(home, **options).run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.sees("Dossier")
        await driver.settle()
        yield driver
