"""Times real processes on generated stores (Linux): `make bench`.

docs/performance.md has the method.
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from dossier_core.model.ids import derived_id
from tests.benchmarks import meetings, resting, stores, sync
from tests.benchmarks.terminal import BACKSPACE, CLEAR_LINE, ENTER, ESCAPE, HOME, Terminal
from tests.benchmarks.timing import awaited, report, timed
from tests.support import DOSSIER, Cli, http_agent, stdio_agent

rng = random.Random(1)
SEARCHED_WORD = stores.WORDS[900]
PEAK_MEMORY_SCRIPT = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(cli, *args, stdin=b"{}"):
    command = [DOSSIER, *args]
    return timed(subprocess.run, command, env=cli.env, input=stdin, capture_output=True, check=True)


def baselines(home):
    def parse():
        for path in home.glob("*/dossier.md"):
            header, _, _ = path.read_text().partition("\n---\n")
            yaml.load(header, yaml.CSafeLoader)

    report("baseline: parse every frontmatter", [timed(parse) for _ in range(3)])
    if shutil.which("rg"):
        command = ["rg", "-i", "-n", "-F", SEARCHED_WORD, str(home)]
        samples = [timed(subprocess.run, command, capture_output=True) for _ in range(5)]
        report("baseline: ripgrep", samples)


def commands(cli):
    report("ls --json, no cache", [run(cli, "ls", "--json")])
    report("search, building the index", [run(cli, "search", SEARCHED_WORD)])
    arguments = {
        "hook session-start": ("hook", "session-start"),
        "ls --json": ("ls", "--json"),
        "show": ("show", "topic-7"),
        "search": ("search", SEARCHED_WORD),
    }
    for name, args in arguments.items():
        report(f"{name}, whole process", [run(cli, *args) for _ in range(15)])


def after_a_save(cli):
    samples = []
    for number in range(5):
        run(cli, "next", "topic-3", str(number))
        samples.append(run(cli, "hook", "session-start"))
    report("hook session-start, after a CLI save", samples)


async def tools(home, size):
    async with stdio_agent(home) as agent:

        async def promote():
            await agent.reply(
                "promote",
                name=stores.phrase(rng, 3),
                distilled_state_markdown=stores.text(rng, 4096),
            )

        def append():
            return agent(
                "save",
                id=f"topic-{rng.randrange(size)}",
                sections=[{"heading": "Findings", "append": "- More."}],
            )

        calls = {
            "list": lambda: agent("list"),
            "search": lambda: agent("search", query=stores.phrase(rng, 2)),
            "recall by id": lambda: agent("recall", id=derived_id("dos", str(rng.randrange(size)))),
            "save, synced": append,
            "promote with duplicate check": promote,
        }
        for name, call in calls.items():
            report(f"MCP {name}, first call", [await awaited(call())])
            await asyncio.sleep(1 + size / 5000)
            report(f"MCP {name}", [await awaited(call()) for _ in range(60)])
        await calls["search"]()
        for name, pause in (("back to back", 0), ("3 s apart", 3)):
            samples = []
            for _ in range(15):
                await asyncio.sleep(pause)
                await append()
                samples.append(await awaited(calls["search"]()))
            report(f"MCP search right after a save, {name}", samples)


async def app(cli, home):
    create_large_topic(cli)
    launches(cli)
    with Terminal(cli.env) as terminal:
        terminal.wait_for("MCP :")
        await asyncio.to_thread(resting.idling, terminal)
        key_presses(terminal)
        async with http_agent(home) as agent:
            await saves_to_the_screen(terminal, agent)
            await recalls_while_scrolling(terminal, agent)


def create_large_topic(cli):
    """It has 400 KB, and is first in the list."""
    cli("promote", "Large", "--force", "--distilled-file", "-", stdin=stores.large_state(rng))
    cli("priority", "large", "--importance", "h", "--urgency", "h", "--due", "2000-01-01")


def launches(cli):
    samples = []
    for _ in range(5):
        start = time.perf_counter()
        with Terminal(cli.env) as terminal:
            terminal.wait_for("Unassigned")
            samples.append((time.perf_counter() - start) * 1000)
    report("App: launch to a usable screen", samples)


def key_presses(terminal):
    def press(keys, until):
        terminal.drain()
        return terminal.wait_for(until, keys)

    press(ENTER, until="Priority")
    down_and_up = "j" * 50 + "k" * 50
    report("App: cursor key to repaint", [press(key, until="▌") for key in down_and_up])

    press("/", until="ilter by")
    samples = []
    for word in rng.sample(stores.WORDS[:3000], 8):
        for key in word[:4] + BACKSPACE * 3:
            samples.append(press(key, until=" topics"))
        samples.append(press(CLEAR_LINE, until=" live"))
    report("App: filter key to repaint", samples)

    press(ESCAPE, until="Priority")
    os.write(terminal.master, HOME.encode())
    samples = []
    for _ in range(5):
        samples.append(press(ENTER, until="OPENED"))
        press(ESCAPE, until="Priority")
    report("App: open a 400 KB state", samples)


async def saves_to_the_screen(terminal, agent):
    delays = []
    for number in range(20):
        mark = f"mark{number:02}"
        terminal.drain()
        drawn = asyncio.create_task(asyncio.to_thread(terminal.wait_for, mark))
        await asyncio.sleep(0)
        await agent("update", id="large", next_action=mark)
        delays.append(await drawn)
    report("App: a save on the endpoint to the screen", delays)


async def recalls_while_scrolling(terminal, agent):
    def scroll():
        for key in "j" * 45 + "k" * 45:
            terminal.wait_for("▌", key)
            terminal.drain(0.02)

    scrolling = asyncio.create_task(asyncio.to_thread(scroll))
    latencies = []
    while not scrolling.done():
        latencies.append(await awaited(agent("recall", id="topic-7")))
    report("Endpoint recall while someone scrolls", latencies)


def peak(name, cli, *args, stdin=b""):
    """Run from a small parent, since a child's peak memory starts at its parent's."""
    command = [sys.executable, "-c", PEAK_MEMORY_SCRIPT, DOSSIER, *map(str, args)]
    start = time.perf_counter()
    kilobytes = subprocess.check_output(command, env=cli.env, input=stdin)
    seconds = time.perf_counter() - start
    report(f"{name} ({seconds:.1f} s)", [int(kilobytes) / 1000], unit="MB")


def large_files(scratch):
    cli = Cli(scratch / "large")
    cli("promote", "Large")
    blocks = [stores.text(rng, 1_000_000) for _ in range(30)]
    with open(scratch / "big.txt", "w") as file:
        file.writelines(f"block{number} {blocks[number % 30]}" for number in range(900))
        file.write("the final needle\n")
    peak("link 900 MB", cli, "link", "large", "--from-file", scratch / "big.txt")
    peak("index and search it", cli, "search", "needle")
    [hit] = cli.json("search", '"final needle"')
    peak("read its last line", cli, "artifact", "large", hit["citation"])
    with open(scratch / "transcript.jsonl", "w") as file:
        for number in range(100_000):
            message = {"content": blocks[0][number : number + 1950]}
            record = {"type": "user", "uuid": f"{number:036}", "message": message}
            print(json.dumps(record), file=file)
    cli("switch", "large", "--session", "s")
    payload = json.dumps({"session_id": "s", "transcript_path": str(scratch / "transcript.jsonl")})
    peak("capture a 200 MB transcript", cli, "hook", "session-end", stdin=payload.encode())
    assert cli.data("artifact", "large")[-1]["size_bytes"] > 150_000_000


def compare_installs(python, sizes):
    from tests.benchmarks import against  # it needs the extra `meaning`

    for size in sizes:
        with TemporaryDirectory() as folder:
            os.environ["HOME"] = folder
            asyncio.run(against.measure(Path(folder), python, size))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[50, 500, 5000])
    parser.add_argument(
        "--large", action="store_true", help="also a 900 MB artifact and a 200 MB transcript"
    )
    parser.add_argument("--vocabulary", help="cl100k_base.tiktoken, to count tokens exactly")
    parser.add_argument("--meetings", action="store_true", help="only the brief and the asks")
    parser.add_argument("--sync", action="store_true", help="only sync")
    parser.add_argument("--resting", action="store_true", help="only the cold and the idle app")
    parser.add_argument(
        "--against",
        metavar="PYTHON",
        type=Path,
        help="take turns with the Dossier that is installed beside this interpreter",
    )
    options = parser.parse_args()
    if options.against:
        compare_installs(options.against.absolute(), options.sizes)
        return
    with TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        if options.vocabulary:
            cli = Cli(Path(folder, "empty"))
            cli("init", "--vocabulary", Path(options.vocabulary).resolve())
        for size in options.sizes:
            title = f"{size:,} dossiers"
            print(title.ljust(51) + "median" + "p95".rjust(13))
            if options.sync:
                sync.measure(Path(folder), size)
                continue
            if options.resting:
                resting.measure(Path(folder), size)
                continue
            with_asks = Path(folder, f"{size}-with-asks")
            meetings.generate(with_asks, size)
            asyncio.run(meetings.measure(with_asks))
            if options.meetings:
                continue
            home = Path(folder, str(size))
            stores.generate(home, size)
            os.sync()
            baselines(home)
            cli = Cli(home)
            commands(cli)
            after_a_save(cli)
            peak("ls --json, peak memory", cli, "ls", "--json")
            asyncio.run(tools(home, size))
            asyncio.run(app(cli, home))
        if options.large:
            print("Peak memory with large files")
            large_files(Path(folder))


if __name__ == "__main__":
    main()
