"""What a score between two trees would be if the labels of one were shuffled."""

import numpy as np

from phenotree.comparison.pairs import Pairs
from phenotree.comparison.splits import split_renumbered
from phenotree.core.tree import Tree
from phenotree.resampling.draws import generator, permutations


def default_permutations(tips: int) -> int:
    """Fewer for large trees, whose chance level hardly varies and whose every shuffle is costly."""
    return 999 if tips <= 200 else 199 if tips <= 500 else 49 if tips <= 1000 else 19 if tips <= 2500 else 0


def shuffled_pairs(a: Tree, b: Tree, count: int, seed: int, jobs: int | None) -> Pairs:
    """Pair ``b`` with shuffled copies of ``a``. Both trees must number the same tips alike."""
    taxa = np.vstack([permutations(generator(seed, "labels"), count, a.num_tips), np.arange(a.num_tips)])
    return Pairs(split_renumbered([a] * count + [b], a.labels, taxa), count, jobs)
