"""A warm search with the model, in a generated store.

    python -m tests.benchmarks.meaning_speed [TOPICS]

Embedding 5,000 such topics takes over half an hour, and a search is as quick whatever the vectors
are. So the store's vectors are random, and only the queries go through the model. Needs Linux.
"""

import asyncio
import os
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dossier_core.search.meaning import embedding, encoder
from dossier_core.search.meaning.vectors import vectors_of
from tests.benchmarks import stores
from tests.benchmarks.timing import awaited, report, timed
from tests.meaning import link_model
from tests.support import Cli, opened, stdio_agent

ENGLISH = ("who decided the budget for", "risks of the launch", "people quit", "late invoices")


class RandomEncoder:
    rng = np.random.default_rng(0)

    def embed(self, texts):
        return self.rng.standard_normal((len(texts), encoder.WIDTH), np.float32)


def queries(count):
    """Each has words that the index knows, and words that the model knows."""
    rng = random.Random(1)
    return [f"{rng.choice(ENGLISH)} {stores.phrase(rng, 2)}" for _ in range(count)]


def fill(home, size):
    stores.generate(home, size)
    store = opened(home).store
    embedding.embed_all(store, RandomEncoder(), patience=0)
    vectors = vectors_of(store, store.catalog.snapshot())
    print(f"{size:,} topics, {vectors.entry_count:,} entries")
    store.catalog.close()


def peak_megabytes_of_child():
    [child] = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    status = Path(f"/proc/{child}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


async def measure(home, description):
    cli = Cli(home)
    cli("search", *queries(1))
    commands = [timed(cli, "search", query) for query in queries(5)]
    report(f"search, whole process, {description}", commands)
    async with stdio_agent(home) as agent:
        await agent("search", query=queries(1)[0])
        await asyncio.sleep(8)  # the watcher and the background's first look
        calls = [await awaited(agent("search", query=query)) for query in queries(60)]
        report(f"MCP search, {description}", calls)
        report("the server's peak memory", [peak_megabytes_of_child()], unit="MB")


def main(size=5000):
    with TemporaryDirectory() as scratch:
        os.environ["HOME"] = scratch
        os.environ.pop("XDG_CACHE_HOME", None)
        home = Path(scratch, "store")
        fill(home, int(size))
        asyncio.run(measure(home, "words only"))
        link_model()
        asyncio.run(measure(home, "with the model"))


if __name__ == "__main__":
    main(*sys.argv[1:])
