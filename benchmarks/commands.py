"""Whole commands, start-up and files included, on generated inputs. Every core is used, as by default."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ENVIRONMENT = dict(os.environ)

from timing import header, row  # noqa: E402  # isort: skip

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
from build_trees import distances  # noqa: E402
from compare_trees import random_trees  # noqa: E402

import phenotree as pt  # noqa: E402

# A child's peak memory starts from its parent's, so a small process stands in between.
MEASURED = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def run(title, *arguments, runs=2, **variables):
    """Report the last of several runs, so that kernels are compiled and files are in the page cache."""
    for _ in range(runs):
        start = time.perf_counter()
        command = [sys.executable, "-c", MEASURED, sys.executable, *arguments]
        peak = subprocess.run(command, env=ENVIRONMENT | variables, check=True, capture_output=True).stdout
    row(title, time.perf_counter() - start, round(int(peak) / 1024))


def command(title, text, **options):
    run(title, "-m", "phenotree", *text.split(), **options)


def trees():
    rng = np.random.default_rng(0)
    for name, count, tips in (("a", 1, 25), ("b", 1, 25), ("c", 1, 1000), ("d", 1, 1000), ("set", 1000, 50)):
        pt.write_trees(random_trees(count, tips, rng), f"{name}.nwk")
    command("--help", "--help")
    command("compare, 25 tips, first run", "compare a.nwk b.nwk", runs=1, NUMBA_CACHE_DIR="first")
    command("compare, 25 tips", "compare a.nwk b.nwk")
    command("compare, 1,000 tips", "compare c.nwk d.nwk")
    command("compare, 1,000 trees of 50 tips", "compare set.nwk --out set")
    command("demo, first run", "demo", runs=1, NUMBA_CACHE_DIR="second")
    command("demo", "demo")


def matrices():
    matrix = pt.DistanceMatrix(distances("tree-like", 10_000).round(6), [f"t{tip}" for tip in range(10_000)])
    for name in ("m.csv", "m.phy", "m.npy"):
        pt.write_distances(matrix, name)
        command(f"build, 10,000 tips, {name[2:]}", f"build {name}")
    command("infer, 10,000 tips, csv", "infer m.csv")
    joining = (
        "import numpy as np, phenotree as pt; from scipy.spatial.distance import cdist;"
        "x = np.random.default_rng(0).normal(size=(20_000, 16));"
        "pt.build_tree(pt.DistanceMatrix(cdist(x, x), range(20_000)))"
    )
    run("making and joining 20,000 tips (the matrix is 3,052 MiB)", "-c", joining, runs=1)


def tables():
    rng = np.random.default_rng(0)
    groups = rng.integers(500, size=100_000)
    values = 50 + rng.normal(size=(500, 100))[groups] + rng.normal(size=(100_000, 100))
    pd.DataFrame(values.round(2)).add_prefix("m").assign(group=[f"g{group}" for group in groups]).to_csv(
        "t.csv", index=False
    )
    for name in ("check", "infer", "separability"):
        command(f"{name}, 100,000 specimens x 100 traits x 500 groups", f"{name} t.csv", runs=1)


def sequences():
    command("simulate, 50,000 sequences x 1,000 sites", "simulate --tips 50000 --traits 0 --out dna", runs=1)
    command("infer, the same, komphy", "infer dna/alignment.fasta --method komphy --out komphy", runs=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(Path(folder))
        header("command", "seconds", "peak MiB")
        for part in (trees, matrices, tables, sequences):
            if part.__name__ in sys.argv or not sys.argv[1:]:
                part()
