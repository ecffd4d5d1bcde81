import numpy as np
import pandas as pd
import pytest
from helpers import measurements, said, splits_of

import phenotree as pt
from phenotree.simulation.traits import sample_specimens, trait_mixing


@pytest.mark.parametrize(("traits", "distance"), [(50, None), (12, None), (5, None), (30, "euclidean")])
def test_few_branches_of_a_star_tree_are_supported(traits, distance):
    branches = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        labels = tuple(f"g{group}" for group in range(20))
        star = sample_specimens(labels, rng.normal(size=(20, traits)), [40] * 20, trait_mixing(traits, 0.6, rng), rng)
        branches += pt.infer(star, bootstrap=200, distance=distance).support.branches
    assert np.mean([branch.supported for branch in branches]) <= 0.1
    assert np.mean([branch.specimens >= 0.7 for branch in branches]) > 0.2  # why one kind is not enough


def test_supported_branches_of_a_real_tree_are_true():
    result = pt.demo()
    truth = result.references[0].trees[1]
    everything = frozenset(truth.labels)
    supported = [frozenset(branch.tips) for branch in result.support.branches if branch.supported]
    assert len(supported) >= 3
    assert all({side, everything - side} & splits_of(truth) for side in supported)


def test_single_specimens_are_named():
    assert "Groups of one specimen" in said(pt.infer(measurements()[11:], bootstrap=10))


def test_numbers_depend_on_the_seed_and_on_nothing_else():
    table = measurements(groups=64, size=5)
    table.loc[7, "lenB"] = np.nan
    reference = pt.infer(table, distance="euclidean", method="upgma", bootstrap=0).tree

    def numbers(frame: pd.DataFrame, **options):
        result = pt.infer(frame, reference=reference, bootstrap=250, permutations=49, **options)
        return (
            result.tree.to_newick(),
            result.distances.values.tolist(),
            repr(result.support.branches),
            result.references[0].scores,
        )

    assert numbers(table, jobs=1) == numbers(table.sample(frac=1, random_state=0), jobs=3) != numbers(table, seed=1)
