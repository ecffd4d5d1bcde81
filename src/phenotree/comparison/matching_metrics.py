"""Metrics that pair each split of one tree with its best counterpart in the other.

See Smith (2020), Bioinformatics 36:5007. Unlike Robinson-Foulds they give credit for near misses.
"""

import numpy as np

from phenotree.comparison import matching
from phenotree.comparison.pairs import Pairs
from phenotree.core.arrays import Floats

_ROUNDING = 1e-11


def _similarity(pairs: Pairs, kind: int) -> Floats:
    if kind not in pairs.matchings:
        totals = matching.best_totals(pairs, matching.make_score(kind, pairs.trees.num_taxa))
        pairs.matchings[kind] = np.maximum(totals, 0, out=totals)
    return pairs.matchings[kind]


def _most(pairs: Pairs, kind: int) -> Floats:
    return pairs.both(matching.own_totals(pairs, matching.make_score(kind, pairs.trees.num_taxa)))


def _distance(pairs: Pairs, kind: int) -> Floats:
    most = _most(pairs, kind)
    distance = most - 2 * _similarity(pairs, kind)
    distance[distance < _ROUNDING * most] = 0
    return distance


def mutual_clustering_info(pairs: Pairs) -> Floats:
    return _similarity(pairs, matching.CLUSTERING)


def clustering_info_distance(pairs: Pairs) -> Floats:
    return _distance(pairs, matching.CLUSTERING)


def tree_distance(pairs: Pairs) -> Floats:
    with np.errstate(invalid="ignore"):
        return _distance(pairs, matching.CLUSTERING) / _most(pairs, matching.CLUSTERING)


def shared_phylogenetic_info(pairs: Pairs) -> Floats:
    return _similarity(pairs, matching.PHYLOGENETIC)


def different_phylogenetic_info(pairs: Pairs) -> Floats:
    return _distance(pairs, matching.PHYLOGENETIC)


def matching_split_info_distance(pairs: Pairs) -> Floats:
    return _distance(pairs, matching.SPLIT_INFORMATION)


def nye_similarity(pairs: Pairs) -> Floats:
    return _similarity(pairs, matching.JACCARD)


def jaccard_rf_k1(pairs: Pairs) -> Floats:
    return _distance(pairs, matching.JACCARD)


def jaccard_rf_k2(pairs: Pairs) -> Floats:
    return _distance(pairs, matching.JACCARD_SQUARED)


def matching_split_distance(pairs: Pairs) -> Floats:
    score, counts = matching.make_score(matching.MOVES, pairs.trees.num_taxa), pairs.trees.counts
    paired = np.minimum.outer(counts[: pairs.rows], counts[pairs.first_column :])
    moves: Floats = score.top * paired - matching.best_totals(pairs, score)
    return moves
