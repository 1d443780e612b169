"""Rounds between two stores, through a bare repository on the same disk."""

from dossier_core.service.syncing import connecting, rounds, status
from tests.benchmarks import stores
from tests.benchmarks.timing import report, timed
from tests.support import Cli, append, opened
from tests.sync.machines import bare

_SAMPLES = 3


def measure(folder, size):
    home = folder / f"{size}-laptop"
    stores.generate(home, size)
    url = bare(folder, f"{size}-remote")
    laptop = opened(home)
    desktop = opened(folder / f"{size}-desktop")
    report("first push", [timed(connecting.connect, laptop, url) / 1000], "s")
    report("first join", [timed(connecting.connect, desktop, url) / 1000], "s")
    assert len(desktop.store.catalog.snapshot().rows) == size
    report("round with nothing to do", [timed(rounds.sync, laptop) for _ in range(_SAMPLES)])
    sending, taking = [], []
    for number in range(_SAMPLES):
        append(laptop, f"- Finding {number}.", ref=f"topic-{number}")
        sending.append(timed(_expect, laptop, sent=1, received=0))
        taking.append(timed(_expect, desktop, sent=0, received=1))
    report("round that sends one topic", sending)
    report("round that takes in one topic", taking)
    report("status", [timed(status.status, laptop) for _ in range(_SAMPLES)])
    cli = Cli(home)
    report("dossier sync, nothing to do", [timed(cli, "sync") for _ in range(_SAMPLES)])
    for ctx in (laptop, desktop):
        ctx.store.catalog.close()


def _expect(ctx, *, sent, received):
    [done] = rounds.sync(ctx).data
    assert (done.reached, done.sent, done.received) == (True, sent, received), done
