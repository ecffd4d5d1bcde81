"""The key with the fewest leaves, by branch and bound over sets of rows, each held as the bits of an integer."""

import time
from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Ints, row_contents
from phenotree.groups.moments import members
from phenotree.keys.growing import Node
from phenotree.keys.splitting import Split, Splitter, widest_first

_MOST_LEAVES = 300
_MOST_REMEMBERED_BITS = 2e9


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class _Plan:
    leaves: int
    left: int = 0
    """The rows that go left."""


def _bits(rows: Ints) -> int:
    return sum(1 << row for row in rows.tolist())


class _Search:
    def __init__(self, splitter: Splitter, seconds: float) -> None:
        self.splitter, self.deadline = splitter, time.monotonic() + seconds
        self.plans: dict[int, _Plan] = {}
        self.bounds: dict[int, int] = {}
        # Rows that no trait can part must share a leaf, so they count as their commonest class.
        classes = splitter.classes.copy()
        for rows in members(np.unique(row_contents(splitter.columns.T), return_inverse=True)[1]):
            classes[rows] = np.bincount(classes[rows]).argmax()
        self.class_bits = [_bits(rows) for rows in members(classes)]

    def bound(self, rows: int) -> int:
        """Return a number of leaves below which these rows cannot be keyed."""
        return self.bounds.get(rows) or sum(1 for kind in self.class_bits if kind & rows)

    def _divisions(self, rows: int) -> dict[int, list[Split]]:
        """Return the splits that give each left side."""
        listed = np.array([row for row in range(rows.bit_length()) if rows >> row & 1])
        order, values, gains = self.splitter.cuts(listed)
        divisions: dict[int, list[Split]] = {}
        for column, (in_order, possible) in enumerate(
            zip(listed[order].tolist(), (gains > -np.inf).tolist(), strict=True)
        ):
            left = 0
            for cut, row in enumerate(in_order[:-1]):
                left |= 1 << row
                if possible[cut]:
                    divisions.setdefault(left, []).append(self.splitter.split_at(values, gains, column, cut))
        return divisions

    def _keep_time(self) -> None:
        if (
            time.monotonic() > self.deadline
            or len(self.bounds) * (len(self.splitter.classes) + 800) > _MOST_REMEMBERED_BITS
        ):
            raise _OutOfTime

    def fewest(self, rows: int, allowed: int) -> int | None:
        """Return the fewest leaves for these rows, or None if that is more than ``allowed``."""
        floor = self.bound(rows)
        if floor > allowed:
            return None
        if floor == 1 or rows in self.plans:
            return floor
        self._keep_time()
        ranked = sorted(
            (
                self.bound(left) + self.bound(rows ^ left),
                -round(splits[0].gain, 9),
                -max(one.margin for one in splits),
                left,
            )
            for left, splits in self._divisions(rows).items()
        )
        best = None if ranked else _Plan(1)
        for hope, _, _, left in ranked:
            if max(hope, floor) > allowed:
                break
            on_left = self.fewest(left, allowed - self.bound(rows ^ left))
            on_right = on_left and self.fewest(rows ^ left, allowed - on_left)
            if on_left and on_right:
                best, allowed = _Plan(on_left + on_right, left), on_left + on_right - 1
        self.bounds[rows] = best.leaves if best else allowed + 1
        if best:
            self.plans[rows] = best
        return best.leaves if best else None

    def regrow(self, node: Node) -> None:
        rows = _bits(node.rows)
        node.splits, node.children = [], []
        if self.bound(rows) > 1:
            node.divide(widest_first(self._divisions(rows)[self.plans[rows].left]), self.splitter)
            for child in node.children:
                self.regrow(child)


def minimise_leaves(root: Node, splitter: Splitter, seconds: float) -> bool:
    """Replace subtrees by smallest ones, from the smallest up; return whether the whole is proven smallest."""
    search = _Search(splitter, seconds)
    try:
        for node in sorted((node for node in root.walk() if node.children), key=lambda node: len(node.rows)):
            if (leaves := node.leaves()) > _MOST_LEAVES:
                return False
            if search.fewest(_bits(node.rows), leaves - 1):
                search.regrow(node)
    except _OutOfTime:
        return False
    return True
