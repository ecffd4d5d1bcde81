"""Neighbour joining beside anjl, and minimum evolution beside scikit-bio. Our times include checking the matrix."""

import sys

from timing import best_time, header, row  # isort: skip

import numpy as np
from scipy.spatial.distance import pdist, squareform

import phenotree as pt
from phenotree.simulation.trees import yule_tree


def distances(kind, tips, seed=0):
    rng = np.random.default_rng(seed)
    if kind == "embedding":
        centres = rng.normal(size=(tips // 20, 128))
        return squareform(pdist(centres[rng.integers(len(centres), size=tips)] + rng.normal(size=(tips, 128))))
    tree = yule_tree([str(tip) for tip in range(tips)], rng)
    unequal_rates = pt.Tree(tree.labels, tree.parent, tree.lengths * rng.lognormal(0, 0.5, tree.num_nodes))
    exact = squareform(pt.patristic_distances(unequal_rates).values, checks=False)
    return squareform(exact * rng.lognormal(0, 0.05, len(exact)))


def timed(values, method):
    labels = [f"t{tip}" for tip in range(len(values))]
    return best_time(lambda: pt.build_tree(pt.DistanceMatrix(values, labels), method), 6)


def beside_anjl(kind, tips):
    import anjl

    values = distances(kind, tips)
    single = values.astype(np.float32)
    theirs, _ = best_time(lambda: anjl.dynamic_nj(single), 6)
    ours, _ = timed(values, "nj")
    row(kind, tips, theirs, ours, theirs / ours)


def beside_scikit_bio(kind, tips):
    import skbio

    values = distances(kind, tips)
    matrix = skbio.DistanceMatrix(values)
    theirs, their_tree = best_time(lambda: skbio.tree.nni(skbio.tree.bme(matrix), matrix, neg_as_zero=False))
    cells = []
    for method in ("bme-nni", "bme"):
        ours, tree = timed(values, method)
        cells += [ours, theirs / ours, f"{np.nansum(tree.lengths) / their_tree.total_length():.4f}"]
    row(kind, tips, theirs, *cells)


if __name__ == "__main__":
    kinds = ("tree-like", "embedding")
    if "bme" not in sys.argv:
        header("distances", "tips", "anjl, s", "nj", "ratio")
        for tips in (4_000, 10_000):
            for kind in kinds:
                beside_anjl(kind, tips)
    if "nj" not in sys.argv:
        header("distances", "tips", "scikit-bio, s", "bme-nni", "ratio", "length", "bme", "ratio", "length")
        for tips in (1_000, 4_000):
            for kind in kinds:
                beside_scikit_bio(kind, tips)
