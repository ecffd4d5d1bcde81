"""The linear assignment problem, solved exactly on integer costs by shortest augmenting paths.

The inner loops have no branches and run over rows padded to whole vectors, so that LLVM vectorises
them. Every intermediate is cast back to 32 bits, since Numba would otherwise widen it to 64.
"""

from typing import Any, NamedTuple

import numpy as np

from phenotree.core.arrays import Ints
from phenotree.core.kernel import inlined, step

LARGEST_COST = 1 << 28
LANES = 16
_FAR = (1 << 31) - 1
_TAKEN = 1 << 24

i32: Any = np.int32
u32: Any = np.uint32


class Solver(NamedTuple):
    """Working rows, each as long as the widest padded problem."""

    column_of: Ints
    row_of: Ints
    price: Ints
    distance: Ints
    settled_at: Ints
    via: Ints
    closed: Ints
    """``_FAR`` for a column that is padding or already settled, else 0."""
    rank: Ints
    """A column's number, plus ``_TAKEN`` if it is assigned: among equally near columns, free ones win."""
    trail: Ints


def make_solver(width: int) -> Solver:
    return Solver(*np.zeros((len(Solver._fields), width), np.int32))


@inlined
def padded(size: int) -> int:
    return (size + LANES - 1) // LANES * LANES


@inlined
def _relax(costs: Ints, offset: int, row: int, width: int, solver: Solver) -> int:
    """Shorten paths through this row, and return the least distance to an open column."""
    price, distance, via, closed = solver.price, solver.distance, solver.via, solver.closed
    least = i32(_FAR)
    for column in range(width):
        through = max(i32(i32(costs[column] - price[column]) + offset), closed[column])
        known = distance[column]
        via[column] = row if through < known else via[column]
        known = min(known, through)
        distance[column] = known
        least = min(least, known)
    return least  # type: ignore[no-any-return]


@inlined
def _nearest(least: int, width: int, solver: Solver) -> int:
    distance, rank = solver.distance, solver.rank
    best = i32(_FAR)
    for column in range(width):
        candidate = rank[column]
        best = min(best, candidate if distance[column] == least else i32(_FAR))
    return best  # type: ignore[no-any-return]


@step
def solve(costs: Ints, size: int, solver: Solver) -> None:
    """Set ``solver.column_of`` to a cheapest pairing of ``size`` rows with as many columns.

    ``costs`` holds rows of ``padded(size)`` entries, from 0 to ``LARGEST_COST``, padding included.
    """
    width = padded(size)
    column_of, row_of, price, distance, settled_at, via, closed, rank, trail = solver
    for column in range(width):
        price[column] = LARGEST_COST
        closed[column] = 0 if column < size else _FAR
        rank[column] = column
    for row in range(size):
        line = costs[row * width :]
        for column in range(width):
            price[column] = min(price[column], line[column])

    for start in range(size):
        for column in range(width):
            distance[column] = _FAR
        row, offset, steps = i32(start), i32(0), 0
        while True:
            least = _relax(costs[row * width :], offset, row, width, solver)
            found = _nearest(least, width, solver)
            column = u32(found & (_TAKEN - 1))
            if found < _TAKEN:
                break
            trail[steps], settled_at[steps] = column, least
            steps += 1
            closed[column] = distance[column] = _FAR
            row = row_of[column]
            offset = i32(least - (costs[row * width + column] - price[column]))
        for index in range(steps):
            price[trail[index]] += settled_at[index] - least
            closed[trail[index]] = 0
        rank[column] += _TAKEN
        while True:
            row = via[column]
            row_of[column] = row
            column, column_of[row] = u32(column_of[row]), column
            if row == start:
                break
