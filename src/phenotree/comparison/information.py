"""How much a split tells, in bits (Smith 2020, Bioinformatics 36:5007)."""

import numpy as np

from phenotree.core.arrays import Floats


def count_log_count(taxa: int) -> Floats:
    """Return ``c log c`` for ``c`` from 0 to ``taxa``."""
    counts = np.arange(taxa + 1.0)
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))


def log_rooted_trees(taxa: int) -> Floats:
    """Return the log of the number of rooted binary trees on 0 to ``taxa + 1`` tips."""
    return np.cumsum(np.log2(np.maximum(2.0 * np.arange(taxa + 2) - 3, 1)))


def split_entropy(taxa: int) -> Floats:
    """Return the clustering entropy of a split, by the size of either side."""
    table = count_log_count(taxa)
    entropy: Floats = (table[taxa] - (table + table[::-1])) / taxa
    return entropy


def split_information(taxa: int) -> Floats:
    """Return the phylogenetic information of a split, by the size of either side."""
    rooted = log_rooted_trees(taxa)[: taxa + 1]
    information: Floats = rooted[taxa - 1] - (rooted + rooted[::-1])
    return information
