"""The best one-to-one pairing of two trees' splits, under each score for a pair of splits."""

from typing import NamedTuple

import numpy as np

from phenotree.comparison import information
from phenotree.comparison.assignment import LARGEST_COST, Solver, i32, make_solver, padded, solve, u32
from phenotree.comparison.overlap import (
    Workspace,
    choose,
    count_members,
    make_workspace,
    most_unshared,
    padded_width,
)
from phenotree.comparison.pairs import Pairs
from phenotree.comparison.split_scan import Splits
from phenotree.core.arrays import Floats, Ints
from phenotree.core.errors import TooLargeError
from phenotree.core.kernel import inlined, kernel, step

CLUSTERING, PHYLOGENETIC, SPLIT_INFORMATION, JACCARD, JACCARD_SQUARED, MOVES = range(6)
MOST_SPLITS = 20_000


class Score(NamedTuple):
    """A similarity between two splits, from 0 to ``top``."""

    kind: int
    taxa: int
    top: float
    table: Floats
    own: Floats
    """The score of a split with itself, by the size of a side."""
    pairs_equal_splits: bool
    """Whether some best pairing matches equal splits, which then need not enter the assignment."""


def make_score(kind: int, taxa: int) -> Score:
    if kind == CLUSTERING:
        table, own = information.count_log_count(taxa) / taxa, information.split_entropy(taxa)
    elif kind in (PHYLOGENETIC, SPLIT_INFORMATION):
        table, own = information.log_rooted_trees(taxa), information.split_information(taxa)
    else:
        # MOVES counts the taxa that need not move, from a top at which costs are whole multiples of a move.
        table, own = np.zeros(1), np.full(taxa + 1, 2.0 ** taxa.bit_length() if kind == MOVES else 1.0)
    return Score(kind, taxa, float(own.max()), table, own, kind not in (PHYLOGENETIC, SPLIT_INFORMATION))


@inlined
def _information(x: int, y: int, rooted: Floats) -> float:
    return rooted[u32(x + y - 1)] - rooted[u32(x)] - rooted[u32(y)] if x > 1 and y > 1 else 0.0


@step
def _score_splits(score: Score, shared: Ints, ours: Ints, theirs: Ints, out: Floats) -> None:
    """Score pairs of splits, given the size of one side of each and the taxa that those sides share."""
    n, table, kind = i32(score.taxa), score.table, score.kind
    if kind == MOVES:
        for k in range(len(out)):
            moved = i32(ours[k] + theirs[k] - 2 * shared[k])
            out[k] = score.top - min(moved, i32(n - moved))
    elif kind == CLUSTERING:
        own = score.own
        for k in range(len(out)):
            p, a, b = shared[k], ours[k], theirs[k]
            cells = (table[u32(p)] + table[u32(n - a - b + p)]) + (table[u32(a - p)] + table[u32(b - p)])
            out[k] = own[u32(a)] + own[u32(b)] + cells - table[n]
    elif kind == PHYLOGENETIC:
        for k in range(len(out)):
            p, q, r = shared[k], i32(ours[k] - shared[k]), i32(theirs[k] - shared[k])
            s = i32(n - p - q - r)
            out[k] = 0.0
            if min(min(p, q), min(r, s)) == 0:
                x, y = (p, s) if min(q, r) == 0 else (q, r)
                out[k] = table[n - 1] - table[u32(n - x)] - table[u32(n - y)] + table[u32(n - x - y + 1)]
    elif kind == SPLIT_INFORMATION:
        for k in range(len(out)):
            p, q, r = shared[k], i32(ours[k] - shared[k]), i32(theirs[k] - shared[k])
            out[k] = max(_information(p, i32(n - p - q - r), table), _information(q, r, table))
    else:
        for k in range(len(out)):
            p, q, r = shared[k], i32(ours[k] - shared[k]), i32(theirs[k] - shared[k])
            s = i32(n - p - q - r)
            # Of the two ratios in each way of lining the sides up, the lower has the smaller overlap.
            straight, crossed = min(p, s), min(q, r)
            jaccard = max(straight / i32(straight + q + r), crossed / i32(crossed + p + s))
            out[k] = jaccard if kind == JACCARD else jaccard * jaccard


class Rows(NamedTuple):
    """Arguments and result of ``_score_splits``."""

    shared: Ints
    ours: Ints
    theirs: Ints
    scores: Floats


@step
def _best_pairing(score: Score, m: int, k: int, space: Workspace, rows: Rows, costs: Ints, solver: Solver) -> float:
    """Pair our ``m`` chosen splits with their ``k``; the shorter side is filled up with blanks."""
    size = max(m, k)
    width, stride = padded(size), padded(k)
    shared, ours, theirs, scores = rows
    running, first, sizes = space.running, space.ours.first, space.ours.size
    scale = LARGEST_COST / score.top
    for row in range(size):
        line = costs[row * width : (row + 1) * width]
        scored = k if row < m else 0
        if scored:
            low, high = running[first[row] * stride :], running[(first[row] + sizes[row]) * stride :]
            own_size = sizes[row]
            for column in range(stride):
                shared[column], ours[column] = high[column] - low[column], own_size
            _score_splits(score, shared, ours, space.theirs.size, scores[:stride])
            for column in range(stride):
                line[column] = i32(LARGEST_COST + 0.5 - scores[column] * scale)
        for column in range(scored, size):
            line[column] = LARGEST_COST
    solve(costs, size, solver)

    # Costs were rounded, so the chosen pairs are scored again.
    pairs = 0
    for row in range(m):
        column = solver.column_of[row]
        if column < k:
            low_cell = first[row] * stride + column
            shared[pairs] = running[low_cell + sizes[row] * stride] - running[low_cell]
            ours[pairs], theirs[pairs] = sizes[row], space.theirs.size[column]
            pairs += 1
    _score_splits(score, shared, ours, theirs, scores[:pairs])
    total = 0.0
    for pair in range(pairs):
        total += scores[pair]
    return total


@kernel
def _match_rows(
    score: Score,
    splits: Splits,
    totals: Floats,
    span: tuple[int, int, int],
    space: Workspace,
    rows: Rows,
    costs: Ints,
    solver: Solver,
    out: Floats,
) -> None:
    start, stop, first_column = span
    skip = score.pairs_equal_splits
    for i in range(start, stop):
        for j in range(max(i, first_column), len(totals)):
            m = choose(splits, i, j if skip else -1, space.holder, space.ours)
            k = choose(splits, j, i if skip else -1, space.holder, space.theirs)
            total = totals[i] if skip else 0.0
            for row in range(m if skip else 0):
                total -= score.own[space.ours.size[row]]
            if m and k:
                count_members(splits.order[i], splits.order[j], space.theirs, padded(k), space)
                total += _best_pairing(score, m, k, space, rows, costs, solver)
            out[i, j - first_column] = total


def own_totals(pairs: Pairs, score: Score) -> Floats:
    """Return the score of each tree with itself."""
    return pairs.trees.sum_by_tree(score.own[pairs.trees.splits.size])


def best_totals(pairs: Pairs, score: Score) -> Floats:
    """Return, for each pair of trees, the largest sum of scores over pairings of their splits."""
    trees, totals = pairs.trees, own_totals(pairs, score)
    size = most_unshared(trees)
    if size and not score.pairs_equal_splits:
        size = int(trees.counts.max())
    if size > MOST_SPLITS:
        raise TooLargeError(
            f"This metric would have to pair {size:,} splits, and the limit is {MOST_SPLITS:,}. "
            "Use rf, which has no limit, or fewer tips."
        )
    if not size:  # every tree has the same splits
        score = score._replace(pairs_equal_splits=True)
    width = padded_width(size)

    def fill(start: int, stop: int, out: Floats) -> None:
        space = make_workspace(trees, size, reserve=4 * size * width)
        rows = Rows(*np.zeros((3, width), np.int32), np.zeros(width))  # type: ignore[call-arg]
        costs, span = np.zeros(size * width, np.int32), (start, stop, pairs.first_column)
        _match_rows(score, trees.splits, totals, span, space, rows, costs, make_solver(width), out)

    return pairs.fill(fill, trees.num_taxa + size**2)
