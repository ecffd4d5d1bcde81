"""Neighbour joining and BIONJ, run in stages that each end by packing the matrix smaller."""

import numpy as np

from phenotree.builders.joining_kernel import FAR, Stage, compact, join_until
from phenotree.core.arrays import Floats, Ints, read_only
from phenotree.core.labels import label_order
from phenotree.core.matrix import DistanceMatrix
from phenotree.core.memory import require_memory
from phenotree.core.tree import Tree

_KEPT_PER_STAGE = 0.55
_ONE_STAGE_BELOW = 300


def _make_stage(start: Floats, layers: int, node: Ints, rank: Ints, joins: int, room: Floats) -> Stage:
    slots = len(node)
    rows = min(joins, slots // 2 + 1)
    return Stage(
        start=read_only(start),
        fresh=room[: layers * rows * slots].reshape(layers, rows, slots),
        node=node,
        rank=rank,
        row=np.full(slots, -1),
        age=np.arange(slots),
        spare=np.arange(rows - 1, -1, -1),
        total=np.empty((layers, slots)),
        mean=np.zeros(slots),
        bound=np.full(slots, -FAR),
        tied=np.empty(slots, np.int64),
        gathered=np.empty((2, slots)),
    )


def _join(matrix: DistanceMatrix, layers: int) -> Tree:
    tips = len(matrix)
    require_memory(layers * 0.85 * matrix.values.nbytes, f"Joining {tips:,} tips")
    parent, length = np.full(2 * tips - 2, -1, np.int32), np.full(2 * tips - 2, np.nan)
    start, largest = matrix.values[None], matrix.largest
    node, rank = np.arange(tips), np.argsort(label_order(matrix.labels))
    room = np.empty(layers * tips * (tips // 2 + 1))  # serves every stage, since new memory is slow to touch
    while len(node) > 3:
        left = 3 if len(node) < _ONE_STAGE_BELOW else int(len(node) * _KEPT_PER_STAGE)
        made = np.empty(len(node) - left, np.int64)
        stage = _make_stage(start, layers, node, rank, len(made), room)
        join_until(stage, left, largest or 1.0, made, parent, length)
        kept = np.flatnonzero(node >= 0)
        start, node, rank = np.empty((layers, left, left)), node[kept], rank[kept]
        largest = compact(stage, made, kept, start)
    # The last three meet at the root; each branch is half of its two distances less the third.
    last = start[0]
    parent[node] = 2 * tips - 3
    length[node] = (last.sum(axis=1) - last[[1, 0, 0], [2, 2, 1]]) / 2
    return Tree.trusted(matrix.labels, parent, length, {})


def nj(matrix: DistanceMatrix) -> Tree:
    return _join(matrix, layers=1)


def bionj(matrix: DistanceMatrix) -> Tree:
    return _join(matrix, layers=2)
