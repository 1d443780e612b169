"""One topic after years of use (Linux): `python -m tests.benchmarks.years`.

docs/performance.md has the method.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.ids import revision_of
from dossier_core.model.sections import SectionEdit
from dossier_core.service import history, merging
from tests.benchmarks import stores
from tests.benchmarks.terminal import Terminal
from tests.support import Cli, body_of, create, opened, save

rng = random.Random(1)
RUNS = 5


def timed(action, *args, **options):
    """Milliseconds by the clock, and of this process's CPU."""
    wall_start = time.perf_counter()
    cpu_start = time.process_time()
    action(*args, **options)
    wall = time.perf_counter() - wall_start
    cpu = time.process_time() - cpu_start
    return wall * 1000, cpu * 1000


def report(name, samples):
    walls, cpus = zip(*samples, strict=True)
    wall = statistics.median(walls)
    cpu = statistics.median(cpus)
    print(f"  {name:<46}{wall:8.0f} ms, worst {max(walls):6.0f}, CPU {cpu:6.0f}", flush=True)


def report_size(name, path):
    files = [path]
    if path.is_dir():
        files = list(path.iterdir())
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(f"  {name:<46}{megabytes:8.2f} MB in {len(files)} files", flush=True)


def count_packs(folder):
    return len(list(folder.history.glob("*.xz")))


def grow(ctx, appends):
    """Every third append brings a source."""
    create(ctx, "Years")
    folder = ctx.store.locate("years")
    plain = []
    packing = []
    for number in range(appends):
        line = SectionEdit("Findings", f"- {stores.phrase(rng, 13)}")
        source = NewArtifact(f"Source {number}", stores.text(rng, 2000))
        artifacts = []
        if number % 3 == 0:
            artifacts.append(source)
        packs_before = count_packs(folder)
        sample = timed(save, ctx, "years", sections=[line], artifacts=artifacts)
        if number < appends * 0.9:
            continue
        if count_packs(folder) > packs_before:
            packing.append(sample)
        else:
            plain.append(sample)
    report("A save, in the last tenth", plain)
    if packing:
        report("A save that also packs", packing)
    report_size("dossier.md", folder.file)
    report_size("history/", folder.history)


def check_every_version(folder):
    made = {entry.after_revision for entry in folder.audit.entries()}
    for entry in folder.audit.entries():
        assert revision_of(folder.version(entry.after_revision).content) == entry.after_revision
    print(f"  All {len(made)} versions read back whole", flush=True)


def first_page(home):
    """In a process that has read nothing yet."""
    ctx = opened(home)
    print(json.dumps(timed(history.timeline, ctx, "years")))


def timelines(home, label):
    cli = Cli(home)
    command = [sys.executable, "-m", __spec__.name, "--first-page", str(home)]
    pages = [json.loads(subprocess.check_output(command, env=cli.env)) for _ in range(RUNS)]
    report(f"Timeline, first 50{label}", pages)
    opens = []
    for _ in range(RUNS):
        with Terminal(cli.env) as terminal:
            terminal.wait_for("MCP :")
            terminal.wait_for("Priority", "\r")
            terminal.drain(3)
            before = terminal.cpu_seconds()
            wall = terminal.wait_for("edited Findings", "h")
            opens.append((wall, (terminal.cpu_seconds() - before) * 1000))
    report(f"App: h to the timeline{label}", opens)


def as_format_2(folder):
    """Every version loose, and one log whose lines say only what they did then."""
    for pack in folder.history.glob("*.xz"):
        with tarfile.open(pack) as tar:
            versions = [member for member in tar if member.name.endswith(".md")]
            tar.extractall(folder.history, versions, filter="data")
        pack.unlink()
    [log] = (folder.path / "audit").iterdir()
    later_keys = ("id", "follows", "author", "parents", "edited")
    with open(folder.audit.path, "w") as early:
        for record in map(json.loads, log.read_text().splitlines()):
            for key in later_keys:
                record.pop(key, None)
            print(json.dumps(record), file=early)
    shutil.rmtree(log.parent)


def merges(ctx, entries):
    samples = []
    for run in range(RUNS):
        slugs = []
        for side in ("Source", "Target"):
            lines = "".join(f"- {stores.phrase(rng, 13)}\n" for _ in range(entries))
            slugs.append(create(ctx, f"{side} {run}", f"## Findings\n{lines}").slug)
        source, target = slugs
        samples.append(timed(merging.merge, ctx, source, target, "both"))
        assert body_of(ctx, target).count("\n- ") == 2 * entries
    report(f"Merge of {entries} entries a side", samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--appends", type=int, default=3000)
    parser.add_argument("--entries", type=int, default=2000)
    parser.add_argument("--first-page", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.first_page:
        first_page(args.first_page)
        return
    with TemporaryDirectory() as scratch:
        os.environ["HOME"] = scratch
        home = Path(scratch, "store")
        ctx = opened(home)
        grow(ctx, args.appends)
        folder = ctx.store.locate("years")
        check_every_version(folder)
        timelines(home, "")
        as_format_2(folder)
        folder = ctx.store.locate("years")
        report_size("history/ in format 2", folder.history)
        report("Packing that", [timed(folder.pack_history)])
        report_size("history/ afterwards", folder.history)
        check_every_version(folder)
        timelines(home, ", format 2 events")
        merges(opened(Path(scratch, "merges")), args.entries)


if __name__ == "__main__":
    main()
