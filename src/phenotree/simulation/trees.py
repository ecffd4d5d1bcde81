"""Random trees."""

from collections.abc import Sequence

import numpy as np

from phenotree.core.errors import InputError
from phenotree.core.reshape import from_links
from phenotree.core.tree import Tree


def birth_death_tree(labels: Sequence[str], rng: np.random.Generator, death: float = 0.5, height: float = 1.0) -> Tree:
    """Grow lineages at a birth rate of 1 until enough are alive, and prune the extinct. All tips are at the present."""
    if not 0 <= death < 1:
        raise InputError(f"--death is {death:g}; give a rate from 0 up to the birth rate of 1.")
    alive: list[int] = []
    while len(alive) < len(labels):
        if not alive:
            parent, ends, alive, now = [-1], [0.0], [0], 0.0
        now += rng.exponential(1 / (len(alive) * (1 + death)))
        at = rng.integers(len(alive))
        alive[at], alive[-1] = alive[-1], alive[at]
        ends[ended := alive.pop()] = now
        if rng.random() * (1 + death) < 1:
            alive += [len(parent), len(parent) + 1]
            parent += [ended] * 2
            ends += [now] * 2
    times = np.array(ends)
    times[alive] = now + rng.exponential(1 / (len(alive) * (1 + death)))
    tree = from_links(labels, rng.permutation(alive).tolist(), parent, (times - times[parent]).tolist())
    return Tree(tree.labels, tree.parent, tree.lengths * height / tree.depths(tree.lengths).max())


def yule_tree(labels: Sequence[str], rng: np.random.Generator) -> Tree:
    return birth_death_tree(labels, rng, death=0)


def uniform_tree(labels: Sequence[str], rng: np.random.Generator, height: float = 1.0) -> Tree:
    """Draw any rooted topology with equal chance. Lengths follow no clock: 0.02 to 0.22 times ``height``."""
    parent = [-1]
    for _ in labels[1:]:
        below = rng.integers(len(parent))
        parent += [parent[below], len(parent)]
        parent[below] = len(parent) - 2
    return from_links(
        labels, range(0, len(parent), 2), parent, (height * rng.uniform(0.02, 0.22, len(parent))).tolist()
    )


def relax_clock(tree: Tree, rng: np.random.Generator, spread: float = 0.5) -> Tree:
    """Give each branch its own log-normal rate."""
    return Tree(tree.labels, tree.parent, tree.lengths * rng.lognormal(0, spread, tree.num_nodes))


def random_tree(
    tips: int, shape: str, relaxed: bool, rng: np.random.Generator, height: float = 0.25, death: float = 0.5
) -> Tree:
    if tips < 2 or not height > 0:
        raise InputError("A simulated tree needs 2 or more --tips and a --height above 0.")
    labels = [f"t{tip:0{len(str(tips))}}" for tip in range(1, tips + 1)]
    tree = uniform_tree(labels, rng, height) if shape == "uniform" else birth_death_tree(labels, rng, death, height)
    return relax_clock(tree, rng) if relaxed else tree
