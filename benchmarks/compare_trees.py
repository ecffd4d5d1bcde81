"""All-pairs tree comparison beside TreeDist (needs Rscript on PATH) and rapidtrees."""

import subprocess
import tempfile
from pathlib import Path

from timing import best_time, header, row  # isort: skip

import numpy as np

import phenotree as pt
from phenotree.core.reshape import from_links
from phenotree.simulation.trees import yule_tree


def random_trees(count, tips, rng):
    return [yule_tree([f"t{tip}" for tip in range(tips)], rng) for _ in range(count)]


def interchanged(tree, moves, rng):
    """Swap a random node with its uncle, this many times."""
    parent = tree.parent.copy()
    for node in rng.permutation(tree.num_nodes - 1):
        grandparent = parent[parent[node]]
        if moves and grandparent >= 0:
            uncle = next(other for other in np.flatnonzero(parent == grandparent) if other != parent[node])
            parent[uncle], parent[node] = parent[node], grandparent
            moves -= 1
    return from_links(tree.labels, range(tree.num_tips), parent.tolist(), tree.lengths.round(6).tolist())


def workloads(seed=1):
    rng = np.random.default_rng(seed)
    [base] = random_trees(1, 200, rng)
    sets = {
        "a": random_trees(200, 50, rng),
        "b": random_trees(100, 200, rng),
        "c": [interchanged(base, 10, rng) for _ in range(200)],
    }
    return {name: [interchanged(tree, 0, rng).to_newick() for tree in trees] for name, trees in sets.items()}


def beside_treedist(name, texts):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trees.nwk")
        path.write_text("\n".join(texts))
        script = Path(__file__).with_name("treedist.R")
        lines = subprocess.run(["Rscript", script, path], capture_output=True, text=True, check=True).stdout
        trees = pt.read_trees(path)
    pairs = len(trees) * (len(trees) - 1) / 2
    for metric, theirs, total in map(str.split, lines.splitlines()):
        ours, values = best_time(lambda metric=metric: pt.pairwise_tree_distances(trees, metric, jobs=1))
        two, _ = best_time(lambda metric=metric: pt.pairwise_tree_distances(trees, metric, jobs=2))
        assert np.isclose(np.triu(values, 1).sum(), float(total), rtol=1e-7)
        row(metric, name, round(float(theirs) / pairs * 1e6), ours / pairs * 1e6, float(theirs) / ours, ours / two)


def beside_rapidtrees(name, texts):
    import rapidtrees

    count, names = len(texts), [str(index) for index in range(len(texts))]
    theirs, (_, raw) = best_time(
        lambda: rapidtrees.pairwise_rf_from_newick_iter(names, iter(texts), [{}], [0] * count), most=200
    )
    ours, values = best_time(lambda: pt.pairwise_tree_distances(texts, "rf", jobs=1), most=200)
    assert np.array_equal(values.ravel(), np.frombuffer(raw, np.uint32))
    row(name, values[np.triu_indices(count, 1)].mean(), theirs * 1e3, ours * 1e3, theirs / ours)


if __name__ == "__main__":
    sets = workloads()
    header("metric", "workload", "TreeDist, us a pair", "phenotree", "ratio", "gain from two threads")
    for name, texts in sets.items():
        beside_treedist(name, texts)
    header("workload", "mean RF", "rapidtrees, ms", "phenotree", "ratio")
    many = [tree.to_newick() for tree in random_trees(3000, 100, np.random.default_rng(2))]
    for name, texts in (sets | {"3,000 random trees of 100 tips": many}).items():
        beside_rapidtrees(name, texts)
