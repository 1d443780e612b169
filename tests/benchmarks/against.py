"""This install beside another, taking turns sample by sample so that both meet the same load.

Here sync is connected and the model is on, with random vectors as in `meaning_speed`. The other
has neither. Each has its own copy of one generated store, and its own caches.
"""

import asyncio
import inspect
import json
import os
import random
import shutil
import statistics
import subprocess
import time
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

from dossier_core.model.ids import derived_id
from dossier_core.search.meaning import embedding, installing
from dossier_core.store.root import Store
from dossier_core.sync import schedule
from tests.benchmarks import stores
from tests.benchmarks.meaning_speed import ENGLISH, RandomEncoder
from tests.benchmarks.terminal import BACKSPACE, CLEAR_LINE, ENTER, ESCAPE, HOME, Terminal
from tests.benchmarks.timing import awaited, percentile_95, timed
from tests.meaning import is_fetched, link_model
from tests.support import DOSSIER, Cli, http_agent, opened, stdio_agent
from tests.sync.machines import bare

SEARCHED_WORD = stores.WORDS[900]
SLOWER = 1.1
IDLE_SECONDS = 10
PATIENCE = 20  # seconds for the app to draw something
LONGEST_ROUND = 120  # seconds
PRINT_FORMAT = "from dossier_core.store.config import SCHEMA_VERSION; print(SCHEMA_VERSION)"


class Side:
    """An install with its store. Both sides draw the same random choices."""

    def __init__(self, executable, user_home):
        self.executable = str(executable)
        self.home = user_home / "store"
        self.env = Cli(self.home).env | {"HOME": str(user_home)}
        self.rng = random.Random(1)
        self.agent = None
        self.terminal = None

    def run(self, *args, stdin=b'{"session_id": "unbound"}'):
        return self._time([self.executable, *args], stdin)

    def run_bare_python(self):
        python = Path(self.executable).with_name("python")
        return self._time([python, "-c", "pass"], stdin=b"")

    def _time(self, command, stdin):
        return timed(
            subprocess.run,
            command,
            env=self.env,
            input=stdin,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=True,
        )

    def open_app(self):
        return Terminal(self.env, executable=self.executable)

    def press(self, keys, until):
        self.terminal.drain()
        return self.terminal.wait_for(until, keys, patience=PATIENCE)


def print_row(name, here, other, unit="ms"):
    cells = []
    for samples in (here, other):
        spread = ""
        if len(samples) > 1:
            spread = f"({percentile_95(samples):.0f})"
        cells.append(f"{statistics.median(samples):9.1f} {unit:<3}{spread:<8}")
    verdict = ""
    if statistics.median(other):
        ratio = statistics.median(here) / statistics.median(other)
        verdict = f"{ratio:5.2f}"
        if ratio > SLOWER:
            verdict += "  worse"
    print(f"  {name:<44}{''.join(cells)}{verdict}", flush=True)


async def compare(name, sides, probe, times):
    """`probe(side, number)` answers milliseconds. The sides take turns at going first."""
    samples = {side: [] for side in sides}
    order = list(sides)
    for number in range(times):
        for side in order:
            try:
                sample = probe(side, number)
                if inspect.isawaitable(sample):
                    sample = await sample
            except AssertionError as error:
                print(f"  {name:<44}failed with {side.executable}: {str(error)[:40]}", flush=True)
                return
            samples[side].append(sample)
        order.reverse()
    print_row(name, *samples.values())


def prepare(folder, python, size):
    here = Side(DOSSIER, folder / "here")
    other = Side(python.with_name("dossier"), folder / "other")
    stores.generate(here.home, size)
    shutil.copytree(here.home, other.home)
    their_format = subprocess.check_output([python, "-I", "-c", PRINT_FORMAT], text=True)
    (other.home / "config.yaml").write_text(f"schema_version: {their_format}")
    large = stores.large_state(random.Random(1)).encode()
    for side in (here, other):
        side.run("promote", "Large", "--force", "--distilled-file", "-", stdin=large)
        side.run("priority", "large", "--importance", "h", "--urgency", "h", "--due", "2000-01-01")
    here.run("sync", "connect", bare(folder))
    for side in (here, other):
        shutil.rmtree(Path(side.env["HOME"], ".cache"), ignore_errors=True)
    os.sync()
    return here, other


def turn_the_model_on(side):
    os.environ["HOME"] = side.env["HOME"]
    os.environ.pop("XDG_CACHE_HOME", None)
    store = opened(side.home).store
    embedding.embed_all(store, RandomEncoder(), patience=0)
    store.catalog.close()
    link_model()


async def commands(sides):
    def running(*args):
        return lambda side, _number: side.run(*args)

    def start_after_a_save(side, number):
        side.run("next", "topic-3", str(number))
        return side.run("hook", "session-start")

    def save(side, number):
        return side.run("next", "topic-4", str(number))

    await compare("ls --json, no cache", sides, running("ls", "--json"), times=1)
    await compare("search, building the index", sides, running("search", SEARCHED_WORD), times=1)
    turn_the_model_on(sides[0])
    await compare("bare Python", sides, lambda side, _number: side.run_bare_python(), times=11)
    for name, args in {
        "hook stop, unbound": ("hook", "stop"),
        "hook session-start": ("hook", "session-start"),
        "ls --json": ("ls", "--json"),
        "ls": ("ls",),
        "show": ("show", "topic-7"),
        "search": ("search", SEARCHED_WORD),
        "search in English": ("search", ENGLISH[0], SEARCHED_WORD),
    }.items():
        for side in sides:
            side.run(*args)
        await compare(f"{name}, whole process", sides, running(*args), times=11)
    await compare("hook session-start, after a CLI save", sides, start_after_a_save, times=7)
    await compare("next, whole process", sides, save, times=7)


async def tools(sides, size):
    def listing(side, _number):
        return awaited(side.agent("list"))

    def search(side, _number):
        return awaited(side.agent("search", query=stores.phrase(side.rng, 2)))

    def search_in_english(side, _number):
        """Generated words mostly spare the model its work."""
        query = f"{side.rng.choice(ENGLISH)} {stores.phrase(side.rng, 2)}"
        return awaited(side.agent("search", query=query))

    def recall(side, _number):
        dossier_id = derived_id("dos", str(side.rng.randrange(size)))
        return awaited(side.agent("recall", id=dossier_id))

    def save(side, _number):
        slug = f"topic-{side.rng.randrange(size)}"
        sections = [{"heading": "Findings", "append": "- More."}]
        return awaited(side.agent("save", id=slug, sections=sections))

    def promote(side, _number):
        name = stores.phrase(side.rng, 3)
        state = stores.text(side.rng, 4096)
        return awaited(side.agent.reply("promote", name=name, distilled_state_markdown=state))

    async def search_after_a_save(side, number):
        await save(side, number)
        return await search_in_english(side, number)

    async with AsyncExitStack() as stack:
        for side in sides:
            server = stdio_agent(side.home, executable=side.executable, HOME=side.env["HOME"])
            side.agent = await stack.enter_async_context(server)
        await compare("MCP list, first call", sides, listing, times=1)
        await compare("MCP search, first call", sides, search, times=1)
        await asyncio.sleep(5)  # for the watchers, and the first round of sync
        await compare("MCP list", sides, listing, times=60)
        await compare("MCP search", sides, search, times=60)
        await compare("MCP search in English", sides, search_in_english, times=30)
        await compare("MCP recall by id", sides, recall, times=60)
        await compare("MCP save, synced", sides, save, times=60)
        await compare("MCP search right after a save", sides, search_after_a_save, times=60)
        await compare("MCP promote with duplicate check", sides, promote, times=20)
        await prioritise_new_topics(sides[0])


async def prioritise_new_topics(side):
    """They would head the dashboard, where the large state has to be."""
    for row in json.loads(subprocess.check_output([DOSSIER, "ls", "--json"], env=side.env)):
        if row["untriaged"]:
            await side.agent("update", id=row["id"], importance="low", urgency="low")


def wait_for_sync(side):
    """The last round outlives the process that started it."""
    deadline = time.monotonic() + LONGEST_ROUND
    while time.monotonic() < deadline:
        last = schedule.read(Store(side.home))
        if last.ended >= last.began:
            return
        time.sleep(0.2)


def launch(side, _number):
    start = time.perf_counter()
    with side.open_app() as terminal:
        terminal.wait_for("Unassigned")
        return (time.perf_counter() - start) * 1000


def idling(sides):
    def pass_seconds(seconds):
        for _ in range(seconds):
            time.sleep(1)
            for side in sides:
                side.terminal.drain(0)

    pass_seconds(5)
    before = {side: side.terminal.cpu_seconds() for side in sides}
    pass_seconds(IDLE_SECONDS)
    busy = [side.terminal.cpu_seconds() - before[side] for side in sides]
    shares = [[100 * seconds / IDLE_SECONDS] for seconds in busy]
    print_row("App: idle, share of a core", *shares, unit="%")
    print_row("App: idle, memory", *([side.terminal.megabytes()] for side in sides), unit="MB")


async def key_presses(sides):
    cursor_keys = "j" * 25 + "k" * 25
    words = random.Random(1).sample(stores.WORDS[:3000], 5)
    filter_keys = "".join(word[:4] + BACKSPACE * 3 + CLEAR_LINE for word in words)

    def move(side, number):
        return side.press(cursor_keys[number], until="▌")

    def narrow(side, number):
        if filter_keys[number] == CLEAR_LINE:
            return side.press(CLEAR_LINE, until=" live")
        return side.press(filter_keys[number], until=" topics")

    def open_large(side, _number):
        side.terminal.wait_for("", HOME)
        milliseconds = side.press(ENTER, until="OPENED")
        side.press(ESCAPE, until="Priority")
        return milliseconds

    for side in sides:
        side.press(ENTER, until="Priority")
    await compare("App: cursor key to repaint", sides, move, times=len(cursor_keys))
    for side in sides:
        side.press("/", until="ilter")
    await compare("App: filter key to repaint", sides, narrow, times=len(filter_keys))
    for side in sides:
        side.press(ESCAPE, until="Priority")
    await compare("App: open a 400 KB state", sides, open_large, times=5)


async def save_to_the_screen(side, number):
    mark = f"mark{number:02}"
    side.terminal.drain()
    drawn = asyncio.create_task(asyncio.to_thread(side.terminal.wait_for, mark, patience=PATIENCE))
    await asyncio.sleep(0)
    await side.agent("update", id="large", next_action=mark)
    return await drawn


async def memory_after_a_search(sides):
    """Which loads the model, where it is on."""
    for side in sides:
        await side.agent("search", query=ENGLISH[0])
    megabytes = [[side.terminal.megabytes()] for side in sides]
    print_row("App: memory after a search", *megabytes, unit="MB")


async def app(sides):
    await compare("App: launch to a usable screen", sides, launch, times=5)
    with ExitStack() as terminals:
        for side in sides:
            side.terminal = terminals.enter_context(side.open_app())
            side.terminal.wait_for("MCP :")
        idling(sides)
        await key_presses(sides)
        async with AsyncExitStack() as agents:
            for side in sides:
                side.agent = await agents.enter_async_context(http_agent(side.home))
            await compare(
                "App: a save on the endpoint to the screen", sides, save_to_the_screen, 15
            )
            await memory_after_a_search(sides)


async def measure(folder, python, size):
    if not (is_fetched() and installing.has_extra()):
        raise SystemExit("--against measures with the model on: run `make model`.")
    sides = prepare(folder, python, size)
    title = f"{size:,} dossiers: median (p95)"
    print(f"{title:<51}{'here':<20}{'other':<16}ratio", flush=True)
    await commands(sides)
    await tools(sides, size)
    wait_for_sync(sides[0])
    await app(sides)
    wait_for_sync(sides[0])
