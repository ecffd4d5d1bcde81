"""Which pairs of a set of trees are scored, and how the work is shared among threads."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from phenotree.comparison.splits import SplitSet
from phenotree.core import executor
from phenotree.core.arrays import Floats
from phenotree.core.memory import require_memory

_WORTH_A_THREAD = 2e6
_TASKS_PER_THREAD = 16

RowFiller = Callable[[int, int, Floats], None]


@dataclass(frozen=True)
class Pairs:
    """The first ``rows`` trees against the rest or, if they are all the trees, against each other."""

    trees: SplitSet
    rows: int
    jobs: int | None = None
    matchings: dict[int, Floats] = field(default_factory=dict)
    """Best totals by kind of score, which several metrics share."""

    @property
    def first_column(self) -> int:
        return 0 if self.rows == self.trees.num_trees else self.rows

    def both(self, totals: Floats) -> Floats:
        """Return, for each pair, the sum of its two trees' totals."""
        return np.add.outer(totals[: self.rows], totals[self.first_column :], dtype=np.float64)

    def fill(self, filler: RowFiller, steps_per_pair: float) -> Floats:
        """Call ``filler(start, stop, out)`` on blocks of rows, and return ``out``.

        For tree ``i`` it sets ``out[i, j - first_column]`` for each ``j`` from ``max(i, first_column)`` on.
        """
        columns = self.trees.num_trees - self.first_column
        require_memory(3 * 8 * self.rows * columns, f"All pairs of {self.rows:,} trees", "Use fewer trees")
        out = np.zeros((self.rows, columns))
        threads = executor.count_jobs(self.jobs)
        # Many tasks even out the threads, and on one thread let Ctrl-C through.
        tasks = min(threads * _TASKS_PER_THREAD, 1 + int(out.size * steps_per_pair / _WORTH_A_THREAD))
        row_blocks = executor.blocks(self.rows, -(-self.rows // tasks))
        executor.run(lambda block: filler(block.start, block.stop, out), row_blocks, threads)
        if not self.first_column:
            _mirror(out)
        return out


def _mirror(upper: Floats) -> None:
    for block in executor.blocks(len(upper), 128):
        rows = slice(block.start, block.stop)
        upper[rows, rows] += np.triu(upper[rows, rows], 1).T
        upper[rows, : block.start] = upper[: block.start, rows].T
