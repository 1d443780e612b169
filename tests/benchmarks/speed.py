"""Times real processes on generated stores (Linux): `make bench`. docs/performance.md has the method."""

import argparse
import asyncio
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from dossier_core.model.ids import derived_id
from tests.benchmarks import stores
from tests.benchmarks.terminal import Terminal
from tests.support import DOSSIER, Cli, http_agent, stdio_agent

rng = random.Random(1)


def report(name, samples, unit="ms"):
    ordered = sorted(samples)
    p95 = f"{ordered[round(0.95 * (len(ordered) - 1))]:9.1f}" if len(ordered) > 1 else ""
    print(f"  {name:<46}{statistics.median(ordered):9.1f} {unit:<3}{p95}", flush=True)


def timed(action):
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


async def awaited(call):
    start = time.perf_counter()
    await call
    return (time.perf_counter() - start) * 1000


def run(cli, *args, stdin=b"{}"):
    return timed(
        lambda: subprocess.run(
            [DOSSIER, *args], env=cli.env, input=stdin, capture_output=True, check=True
        )
    )


def baselines(home):
    def parse():
        for path in home.glob("*/dossier.md"):
            yaml.load(path.read_text().split("\n---\n")[0], yaml.CSafeLoader)

    report("baseline: parse every frontmatter", [timed(parse) for _ in range(3)])
    if shutil.which("rg"):
        command = ["rg", "-i", "-n", "-F", stores.WORDS[900], str(home)]
        report(
            "baseline: ripgrep",
            [timed(lambda: subprocess.run(command, capture_output=True)) for _ in range(5)],
        )


def commands(cli):
    report("ls --json, no cache", [run(cli, "ls", "--json")])
    report("search, building the index", [run(cli, "search", stores.WORDS[900])])
    for args in (
        ("hook", "session-start"),
        ("ls", "--json"),
        ("show", "topic-7"),
        ("search", stores.WORDS[900]),
    ):
        report(
            f"{' '.join(args[: 1 + (args[0] in ('hook', 'ls'))])}, whole process",
            [run(cli, *args) for _ in range(15)],
        )


def after_a_save(cli):
    samples = [
        (run(cli, "next", "topic-3", str(n)), run(cli, "hook", "session-start"))[1]
        for n in range(5)
    ]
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
    body = "".join(f"## Part {n}\n{stores.text(rng, 4000, '- ')}\n" for n in range(100))
    cli("promote", "Large", "--force", "--distilled-file", "-", stdin=f"OPENED\n\n{body}")
    cli("priority", "large", "--importance", "h", "--urgency", "h", "--due", "2000-01-01")
    launches = []
    for _ in range(5):
        start = time.perf_counter()
        with Terminal(cli.env) as terminal:
            terminal.wait_for("Unassigned")
            launches.append((time.perf_counter() - start) * 1000)
    report("App: launch to a usable screen", launches)
    with Terminal(cli.env) as terminal:

        def pressed(keys, text):
            terminal.drain()
            return terminal.wait_for(text, keys)

        terminal.wait_for("MCP :")
        terminal.drain(2)
        before = terminal.cpu_seconds()
        terminal.drain(0)
        await asyncio.to_thread(lambda: [(time.sleep(1), terminal.drain(0)) for _ in range(10)])
        report("App: idle, share of a core", [(terminal.cpu_seconds() - before) * 10], "%")
        report("App: idle, memory", [terminal.megabytes()], "MB")
        pressed("\r", "Priority")
        report("App: cursor key to repaint", [pressed(key, "▌") for key in "j" * 50 + "k" * 50])
        pressed("/", "ilter by")
        keys = [
            key
            for word in rng.sample(stores.WORDS[:3000], 8)
            for key in word[:4] + "\x7f" * 3 + "\x15"
        ]
        report(
            "App: filter key to repaint",
            [pressed(key, " live" if key == "\x15" else " topics") for key in keys],
        )
        pressed("\x1b", "Priority")
        os.write(terminal.master, b"\x1b[H")
        opens = [(pressed("\r", "OPENED"), pressed("\x1b", "Priority"))[0] for _ in range(5)]
        report("App: open a 400 KB state", opens)
        async with http_agent(home) as agent:
            delays = []
            for n in range(20):
                terminal.drain()
                drawn = asyncio.create_task(asyncio.to_thread(terminal.wait_for, f"mark{n:02}"))
                await asyncio.sleep(0)
                await agent("update", id="large", next_action=f"mark{n:02}")
                delays.append(await drawn)
            report("App: a save on the endpoint to the screen", delays)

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
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    kilobytes = subprocess.check_output(
        [sys.executable, "-c", script, DOSSIER, *map(str, args)], env=cli.env, input=stdin
    )
    report(f"{name} ({time.perf_counter() - start:.1f} s)", [int(kilobytes) / 1000], "MB")


def large_files(scratch):
    cli = Cli(scratch / "large")
    cli("promote", "Large")
    blocks = [stores.text(rng, 1_000_000) for _ in range(30)]
    with open(scratch / "big.txt", "w") as file:
        file.writelines(f"block{n} {blocks[n % 30]}" for n in range(900))
        file.write("the final needle\n")
    peak("link 900 MB", cli, "link", "large", "--from-file", scratch / "big.txt")
    peak("index and search it", cli, "search", "needle")
    [hit] = cli.json("search", '"final needle"')
    peak("read its last line", cli, "artifact", "large", hit["citation"])
    with open(scratch / "transcript.jsonl", "w") as file:
        for n in range(100_000):
            print(
                json.dumps(
                    {
                        "type": "user",
                        "uuid": f"{n:036}",
                        "message": {"content": blocks[0][n : n + 1950]},
                    }
                ),
                file=file,
            )
    cli("switch", "large", "--session", "s")
    payload = json.dumps({"session_id": "s", "transcript_path": str(scratch / "transcript.jsonl")})
    peak("capture a 200 MB transcript", cli, "hook", "session-end", stdin=payload.encode())
    assert cli.data("artifact", "large")[-1]["size_bytes"] > 150_000_000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[50, 500, 5000])
    parser.add_argument(
        "--large", action="store_true", help="also a 900 MB artifact and a 200 MB transcript"
    )
    parser.add_argument("--vocabulary", help="cl100k_base.tiktoken, to count tokens exactly")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        if options.vocabulary:
            Cli(Path(folder, "empty"))("init", "--vocabulary", Path(options.vocabulary).resolve())
        for size in options.sizes:
            stores.generate(home := Path(folder, str(size)), size)
            os.sync()
            print(f"{f'{size:,} dossiers':<51}median{'p95':>13}")
            baselines(home)
            commands(cli := Cli(home))
            after_a_save(cli)
            peak("ls --json, peak memory", cli, "ls", "--json")
            asyncio.run(tools(home, size))
            asyncio.run(app(cli, home))
        if options.large:
            print("Peak memory with large files")
            large_files(Path(folder))


if __name__ == "__main__":
    main()
