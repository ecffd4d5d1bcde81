"""Continuous traits that evolve along a tree."""

import numpy as np

from phenotree.core.arrays import Floats
from phenotree.core.specimens import Specimens
from phenotree.core.tree import Tree


def brownian_tips(tree: Tree, traits: int, rng: np.random.Generator) -> Floats:
    """Return tips by independent traits, each gaining a variance of 1 per unit of length."""
    values: Floats = rng.normal(size=(tree.num_nodes, traits)) * np.sqrt(np.append(tree.lengths[:-1], 0))[:, None]
    for node in range(tree.num_nodes - 2, -1, -1):
        values[node] += values[tree.parent[node]]
    return values[: tree.num_tips]


def trait_mixing(traits: int, correlation: float, rng: np.random.Generator) -> Floats:
    """Return a matrix that turns independent traits into ones of unequal scale that share a size factor."""
    shared = np.full((traits, traits), correlation) + (1 - correlation) * np.eye(traits)
    mixing: Floats = np.linalg.cholesky(shared).T * rng.lognormal(0, 0.5, traits)
    return mixing


def sample_specimens(
    labels: tuple[str, ...], means: Floats, sizes: list[int], mixing: Floats, rng: np.random.Generator
) -> Specimens:
    """Draw specimens with a variance of 1 around each group's mean, then mix the traits."""
    index = np.repeat(np.arange(len(labels)), sizes)
    values = (means[index] + rng.normal(size=(len(index), means.shape[1]))) @ mixing
    names = [f"trait_{trait + 1:0{len(str(means.shape[1]))}}" for trait in range(means.shape[1])]
    return Specimens(values, [labels[group] for group in index], names)


def converge(means: Floats, count: int, strength: float, rng: np.random.Generator) -> tuple[Floats, list[int]]:
    """Move a few random tips this share of the way to one optimum, as far out as a typical tip; return them too."""
    tips, moved = sorted(rng.permutation(len(means))[:count].tolist()), means.copy()
    optimum = rng.normal(means.mean(axis=0), means.std(axis=0))
    moved[tips] += strength * (optimum - means[tips])
    return moved, tips
