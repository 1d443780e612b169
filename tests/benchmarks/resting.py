"""The app as it starts with no cache, and at rest: `make bench ARGS=--resting`."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from dossier_core.store.root import Store
from tests.benchmarks import stores
from tests.benchmarks.terminal import Terminal
from tests.benchmarks.timing import report
from tests.support import DOSSIER, Cli

COLD_LAUNCHES = 5
IDLE_SECONDS = 10
_SETTLING_SECONDS = 30


def _pass_seconds(terminal, seconds):
    for _ in range(seconds):
        time.sleep(1)
        terminal.drain(0)


def idling(terminal):
    terminal.drain(2)
    before = terminal.cpu_seconds()
    _pass_seconds(terminal, IDLE_SECONDS)
    busy = terminal.cpu_seconds() - before
    report("App: idle, share of a core", [100 * busy / IDLE_SECONDS], unit="%")
    report("App: idle, memory", [terminal.megabytes()], unit="MB")


def _launch_with_no_cache(cli, home):
    """Milliseconds until the first leads are listed."""
    shutil.rmtree(Store(home).cache, ignore_errors=True)
    start = time.perf_counter()
    with Terminal(cli.env) as terminal:
        terminal.wait_for("Lead 1")
        return (time.perf_counter() - start) * 1000


def measure(folder, size):
    home = Path(folder, f"{size}-resting")
    stores.generate(home, size)
    os.sync()
    cli = Cli(home)
    launches = [_launch_with_no_cache(cli, home) for _ in range(COLD_LAUNCHES)]
    report("App: launch with no cache", launches)
    build_the_index = [DOSSIER, "search", stores.WORDS[0]]
    subprocess.run(build_the_index, env=cli.env, capture_output=True, check=True)
    with Terminal(cli.env) as terminal:
        terminal.wait_for("MCP :")
        _pass_seconds(terminal, _SETTLING_SECONDS)
        idling(terminal)
