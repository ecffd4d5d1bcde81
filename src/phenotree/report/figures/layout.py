"""Where the nodes of a tree go on the page."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Floats
from phenotree.core.tree import Tree

MOST_LABELLED_TIPS = 1000


def tip_rows(tree: Tree, pull: Floats | None = None) -> Floats:
    """Return each tip's row. Children are ordered by the mean ``pull`` of their tips, or else small clades first."""
    sizes, children = tree.clade_sizes(), tree.children()
    weight = sizes.tolist()
    if pull is not None:
        totals = pull.tolist() + [0.0] * (tree.num_nodes - tree.num_tips)
        for node, above in enumerate(tree.parent[:-1].tolist()):
            totals[above] += totals[node]
        weight = (np.array(totals) / sizes).tolist()
    order, pending = [], [tree.num_nodes - 1]
    while pending:
        node = pending.pop()
        if node < tree.num_tips:
            order.append(node)
        pending += sorted(children[node], key=weight.__getitem__)[::-1]
    return np.argsort(order).astype(float)


def node_rows(tree: Tree, rows: Floats) -> Floats:
    """Put each inner node halfway between its outermost children."""
    placed = rows.tolist()
    for children in tree.children()[tree.num_tips :]:
        spanned = [placed[child] for child in children]
        placed.append((min(spanned) + max(spanned)) / 2)
    return np.array(placed)


def row_height(tips: int, labelled: float) -> float:
    return labelled if tips <= MOST_LABELLED_TIPS else 1200 / tips


@dataclass(frozen=True)
class Placed:
    tree: Tree
    x: Floats
    y: Floats

    def branches(self, nodes: Iterable[int]) -> str:
        """Return the path of the level part of each node's branch."""
        x, y, parent = self.x.tolist(), self.y.tolist(), self.tree.parent.tolist()
        return "".join(f"M{x[parent[node]]:.1f} {y[node]:.1f}H{x[node]:.1f}" for node in nodes)

    def skeleton(self) -> str:
        x, y, parent = self.x.tolist(), self.y.tolist(), self.tree.parent[:-1].tolist()
        return "".join(
            f"M{x[above]:.1f} {y[above]:.1f}V{y[node]:.1f}H{x[node]:.1f}" for node, above in enumerate(parent)
        )
