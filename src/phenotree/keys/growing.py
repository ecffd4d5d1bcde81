"""Greedy keys (Breiman, Friedman, Olshen and Stone 1984), the same on every run."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from phenotree.core.arrays import Floats, Ints
from phenotree.keys.splitting import Split, Splitter


@dataclass(eq=False)
class Node:
    rows: Ints
    splits: list[Split] = field(default_factory=list)
    """The split taken, followed by those that tied with it; empty for a leaf."""
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        """Yield the nodes in preorder, left before right."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += node.children[::-1]

    def leaves(self) -> int:
        return sum(not node.children for node in self.walk())

    def divide(self, splits: list[Split], splitter: Splitter) -> None:
        left = splitter.columns[splits[0].column, self.rows] <= splits[0].threshold
        self.splits, self.children = splits, [Node(self.rows[left]), Node(self.rows[~left])]


def grow(splitter: Splitter, most_depth: int | None = None) -> Node:
    """Split until every leaf holds one class, or its rows cannot be told apart."""
    root = Node(np.arange(len(splitter.classes)))
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth != most_depth and np.ptp(splitter.classes[node.rows]) and (splits := splitter.best(node.rows)):
            node.divide(splits, splitter)
            pending += [(child, depth + 1) for child in node.children]
    return root


def predict(root: Node, classes: Ints, columns: Floats) -> Ints:
    """Return the dominant class of the leaf that each row reaches. ``classes`` are those that the key was grown on."""
    predicted, pending = np.empty(len(columns), int), [(root, np.arange(len(columns)))]
    while pending:
        node, rows = pending.pop()
        if not node.children:
            predicted[rows] = np.bincount(classes[node.rows]).argmax()
        elif len(rows):
            left = columns[rows, node.splits[0].column] <= node.splits[0].threshold
            pending += zip(node.children, (rows[left], rows[~left]), strict=True)
    return predicted
