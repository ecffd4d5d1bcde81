"""Random trees."""

import numpy as np

from phenotree.core.tree import Tree


def yule_tree(labels: list[str], rng: np.random.Generator) -> Tree:
    """Grow a pure-birth tree of height 1, with all tips at the present."""
    tips = len(labels)
    parent, height = np.full(2 * tips - 1, -1), np.zeros(2 * tips - 1)
    lineages = list(range(tips))
    for node in range(tips, 2 * tips - 1):
        height[node] = height[node - 1] + rng.exponential(1 / len(lineages))
        for _ in range(2):
            parent[lineages.pop(rng.integers(len(lineages)))] = node
        lineages.append(node)
    return Tree(labels, parent, np.append(height[parent[:-1]] - height[:-1], np.nan) / height[-1])
