"""Taking times, and printing their median and 95th percentile."""

import statistics
import time


def percentile_95(samples):
    position = round(0.95 * (len(samples) - 1))
    return sorted(samples)[position]


def report(name, samples, unit="ms"):
    p95 = ""
    if len(samples) > 1:
        p95 = f"{percentile_95(samples):9.1f}"
    print(f"  {name:<46}{statistics.median(samples):9.1f} {unit:<3}{p95}", flush=True)


def timed(action, *args, **options):
    start = time.perf_counter()
    action(*args, **options)
    return (time.perf_counter() - start) * 1000


async def awaited(call):
    start = time.perf_counter()
    await call
    return (time.perf_counter() - start) * 1000
