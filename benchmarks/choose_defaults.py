"""Which distance and builder find a known tree, over a grid of simulated studies, and on real data.

Give the folder of the public data sets as an argument to add the second table.
"""

import sys
from collections import defaultdict
from itertools import product
from pathlib import Path

from timing import header, row  # isort: skip

import numpy as np

import phenotree as pt
from phenotree.distances.table import DISTANCES
from phenotree.distances.traits import fit_space
from phenotree.simulation.traits import brownian_tips, sample_specimens, trait_mixing
from phenotree.simulation.trees import yule_tree

METHODS = ("nj", "bionj", "bme", "upgma", "ward")
GROUPS, REPLICATES = 24, 5
GRID = {
    "traits": (15, 60, 200),
    "correlation": (0.2, 0.5, 0.8),
    "divergence": (1, 4),  # variance between groups at the root's depth, over that within
    "sizes": ((4, 8), (5, 60), (40, 41)),
    "rate_spread": (0, 0.7),
    "own_covariance": (0, 0.25),  # the share of evolution that does not follow the covariance within groups
}


def simulate(rng, traits, correlation, divergence, sizes, rate_spread, own_covariance):
    clock = yule_tree([f"g{group}" for group in range(GROUPS)], rng)
    truth = pt.Tree(
        clock.labels, clock.parent, divergence * clock.lengths * rng.lognormal(0, rate_spread, clock.num_nodes)
    )
    mixing = trait_mixing(traits, correlation, rng)
    unrelated = brownian_tips(truth, traits, rng) * np.linalg.norm(mixing, axis=0) @ np.linalg.inv(mixing)
    means = np.sqrt(1 - own_covariance) * brownian_tips(truth, traits, rng) + np.sqrt(own_covariance) * unrelated
    return truth, sample_specimens(truth.labels, means, rng.integers(*sizes, GROUPS).tolist(), mixing, rng)


def on_simulations():
    rng, scores = np.random.default_rng(0), defaultdict(list)
    for *cell, _ in product(*GRID.values(), range(REPLICATES)):
        truth, specimens = simulate(rng, *cell)
        for distance in DISTANCES:
            matrix = fit_space(specimens, distance).distances()
            values = pt.tree_distances_to(truth, [pt.build_tree(matrix, method) for method in METHODS], jobs=1)
            scores[distance].append(values)
    header(f"mean tree distance, {len(scores['cosine']):,} studies", *METHODS)
    for distance, values in scores.items():
        row(distance, *(f"{mean:.3f}" for mean in np.mean(values, axis=0)))


def on_real_data(data):
    genes, snakes = data / "human_genetic_reference", data / "natricine_snakes"
    snake_tree = {"reference": snakes / "datedtree.nexus", "rename": r"^seq_[A-Z]+_\d+_="}
    studies = {
        "Howells, Pemberton": {
            "source": data / "howells/howell.csv",
            "reference": genes / "howells_matched_pemberton_nj.nwk",
        },
        "Howells, eHGDP": {"source": data / "howells/howell.csv", "reference": genes / "howells_matched_ehgdp_nj.nwk"},
        "snake measurements": {"source": snakes / "metadata-data-natricine-LM.csv", "traits": "JL:EE", **snake_tree},
        "snake landmarks": {
            "source": snakes / "natricine_landmarks.TPS",
            "metadata": snakes / "metadata-natricine-GMM.csv",
            "points": "1-9,15-28,31-44",
            **snake_tree,
        },
        "anoles": {"source": data / "anoles/anole_traits.csv", "reference": data / "anoles/anole_tree.nwk"},
        "leaves": {"source": data / "kew-leaves", "reference": data / "kew-leaves/reference.nwk"},
    }
    header("tree distance", "default", "euclidean, upgma", "chance")
    for name, options in studies.items():
        default, published = (
            pt.infer(**options, **recipe, bootstrap=0).references[0].scores["tree_distance"]
            for recipe in ({}, {"distance": "euclidean", "method": "upgma"})
        )
        row(name, *(f"{value:.2f}" for value in (default.value, published.value, default.chance)))


if __name__ == "__main__":
    on_simulations()
    if sys.argv[1:]:
        on_real_data(Path(sys.argv[1]))
