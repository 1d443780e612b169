import asyncio
import time
from contextlib import asynccontextmanager

from textual import events

from dossier_core.service.facade import DossierService
from dossier_tui.app import DossierApp
from tests.support import NOW, opened


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def text(self):
        """What is on the screen, notifications included."""
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(
            [*(strip.text for strip in strips), *(note.message for note in self.app._notifications)]
        )

    def line(self, containing):
        return next((line for line in self.text.split("\n") if containing in line), "")

    async def settle(self):
        await self.pilot.pause()
        while any(
            worker.is_running and not worker.group.startswith("long") for worker in self.app.workers
        ):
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
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.02)
            await self.pilot.pause()

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def click(self, text):
        y, line = next((y, line) for y, line in enumerate(self.text.split("\n")) if text in line)
        await self.pilot.click(offset=(line.index(text) + 1, y))
        await self.settle()


def app_on(home, *, serve=False, clock=lambda: NOW, **options):
    return DossierApp(DossierService(opened(home, clock, "app")), serve=serve, **options)


@asynccontextmanager
async def running(home, size=(80, 24), **options):
    # `App.run` does this and `App.run_test` does not.
    asyncio.get_running_loop().set_task_factory(getattr(asyncio, "eager_task_factory", None))
    async with app_on(home, **options).run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.sees("Dossier")
        await driver.settle()
        yield driver
