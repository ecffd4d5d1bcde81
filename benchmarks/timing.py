"""Shared by the benchmarks. Import it first: it holds every library to one thread."""

import os
import time

for variable in ("OMP", "OPENBLAS", "MKL", "RAYON", "NUMBA"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"


def best_time(work, seconds=2.0, most=30):
    """Return the shortest wall time over at least two runs, and the last result."""
    times = []
    while len(times) < 2 or (sum(times) < seconds and len(times) < most):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def row(*cells):
    print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
