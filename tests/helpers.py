"""Inputs and slow, obvious twins that several tests share."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import phenotree as pt


def oracle(name):
    return json.loads((Path(__file__).parent / "oracles" / f"{name}.json").read_text())


def random_tree(tips, rng, most_children=2):
    clades = [f"t{tip}:{rng.uniform(0.1, 1)}" for tip in range(tips)]
    while len(clades) > 1:
        count = min(rng.integers(2, most_children + 1), len(clades))
        joined = [clades.pop(rng.integers(len(clades))) for _ in range(count)]
        clades.append(f"({','.join(joined)}):{rng.uniform(0.1, 1)}")
    return pt.Tree.from_newick(clades[0] + ";")


def clades_of(tree):
    below = [{label} for label in tree.labels] + [set() for _ in range(tree.num_nodes - tree.num_tips)]
    for node, parent in enumerate(tree.parent[:-1]):
        below[parent] |= below[node]
    return below


def splits_of(tree):
    """Each non-trivial split, as its side without the first label."""
    everything = set(tree.labels)
    sides = (everything - clade if min(everything) in clade else clade for clade in clades_of(tree))
    return {frozenset(side) for side in sides if 1 < len(side) < len(everything) - 1}


def same_tree(a, b, tolerance=1e-9):
    return pt.compare_trees(a, b, "rf") == 0 and pt.compare_trees(a, b, "kuhner_felsenstein") <= tolerance


def measurements(groups=6, size=12, traits=6, seed=0, spread=0.08):
    """A clean table of positive measurements with both sexes."""
    rng = np.random.default_rng(seed)
    index = np.repeat(np.arange(groups), size)
    male = np.arange(len(index)) % 2
    logs = spread * rng.normal(size=(groups, traits))[index] + 0.04 * rng.normal(size=(len(index), traits))
    values = rng.uniform(20, 200, traits) * np.exp(logs + 0.05 * male[:, None])
    table = pd.DataFrame(
        values.round(2), columns=[f"len{chr(65 + trait % 26)}{trait // 26 or ''}" for trait in range(traits)]
    )
    table.insert(0, "Sex", np.where(male, "M", "F"))
    table.insert(0, "Population", [f"Site {chr(65 + group % 26)}{group // 26 or ''}" for group in index])
    table.insert(0, "ID", [f"s{row:03}" for row in range(len(table))])
    return table


def said(result):
    return "\n".join(map(str, result.notes))


def distance(result, first, second):
    labels = result.distances.labels
    return result.distances.values[labels.index(first), labels.index(second)]
