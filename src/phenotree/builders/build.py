"""The one way in to every builder."""

import numpy as np

from phenotree.builders.table import BUILDERS
from phenotree.core.catalog import look_up
from phenotree.core.errors import InputError
from phenotree.core.matrix import DistanceMatrix
from phenotree.core.tree import Tree


def build_tree(matrix: DistanceMatrix, method: str = "nj") -> Tree:
    """Build a tree whose tips are the matrix's labels, in the same order.

    ``nj``, ``bionj``, ``bme`` and ``bme-nni`` give an unrooted tree, with three branches at the top
    and any negative lengths kept. ``upgma``, ``wpgma``, ``ward``, ``complete`` and ``single`` give a
    rooted one, with each node at half its merging distance. Ties are broken by label, so the order
    of the rows never matters.
    """
    builder = look_up(BUILDERS, method, "method")
    if not isinstance(matrix, DistanceMatrix):
        raise InputError("build_tree takes a DistanceMatrix. Make one with DistanceMatrix(values, labels).")
    if len(matrix) < 2:
        raise InputError(f"A tree needs two or more tips, and the matrix has {len(matrix)}.")
    matrix.require_complete()
    if len(matrix) == 2 and not builder.rooted:
        half = matrix.values[0, 1] / 2
        return Tree(matrix.labels, [2, 2, -1], [half, half, np.nan])
    tree: Tree = builder.load()(matrix)
    return tree
