"""How many taxa each split of one tree shares with each split of another."""

from typing import NamedTuple

import numpy as np

from phenotree.comparison.assignment import padded
from phenotree.comparison.split_scan import Splits
from phenotree.comparison.splits import SplitSet
from phenotree.core.arrays import Ints, aligned_zeros
from phenotree.core.kernel import step, u32, u64
from phenotree.core.lanes import LANES, load, store, where
from phenotree.core.memory import require_memory


class Chosen(NamedTuple):
    """The splits of one tree that take part in a comparison, as runs of its taxa."""

    first: Ints
    size: Ints


class Workspace(NamedTuple):
    ours: Chosen
    theirs: Chosen
    holder: Ints
    """For each split id, the last tree that was marked as holding it."""
    position: Ints
    running: Ints
    """Row k counts, for each of their splits, its members among our first k taxa."""


def padded_width(splits: int) -> int:
    return (splits // LANES + 1) * LANES


def make_workspace(trees: SplitSet, splits: int, reserve: int = 0) -> Workspace:
    """Make room to compare this many splits a tree, if ``reserve`` more bytes would also fit."""
    width = padded_width(splits)
    cells = (trees.num_taxa + 1) * width
    require_memory(4 * cells + reserve, f"Comparing trees of {trees.num_taxa:,} tips", "Use --metric rf")
    return Workspace(
        Chosen(*np.zeros((2, width), np.int32)),
        Chosen(*np.zeros((2, width), np.int32)),
        np.full(trees.distinct, -1, np.int32),
        np.empty(trees.num_taxa, np.int32),
        aligned_zeros(cells),
    )


def most_unshared(trees: SplitSet) -> int:
    """Return a bound on the number of splits that one tree has and another lacks."""
    everywhere = np.bincount(trees.splits.ids, minlength=1) == trees.num_trees
    return int(trees.counts.max() - everywhere.sum())


@step
def choose(splits: Splits, tree: int, unless_in: int, holder: Ints, chosen: Chosen) -> int:
    """Gather the splits of ``tree`` that tree ``unless_in`` lacks, or all if that is -1; return how many."""
    if unless_in >= 0:
        for split in range(splits.starts[unless_in], splits.starts[unless_in + 1]):
            holder[u32(splits.ids[u64(split)])] = unless_in
    count = 0
    for split in range(splits.starts[tree], splits.starts[tree + 1]):
        at = u64(split)
        chosen.first[u32(count)], chosen.size[u32(count)] = splits.first[at], splits.size[at]
        count += (unless_in < 0) | (holder[u32(splits.ids[at])] != unless_in)
    for spare in range(count, padded(count)):
        chosen.first[spare] = chosen.size[spare] = 0
    return count


@step
def count_members(our_order: Ints, their_order: Ints, theirs: Chosen, width: int, space: Workspace) -> None:
    """Fill ``space.running``. The overlap with a run of our taxa is then a difference of two rows."""
    position, running = space.position, space.running
    for place in range(len(their_order)):
        position[u32(their_order[place])] = place
    for at in range(0, width, LANES):
        first = load(theirs.first, at)
        stop, count = first + load(theirs.size, at), first - first
        store(running, at, count)
        for place in range(len(our_order)):
            there = position[u32(our_order[place])]
            count = where(there < first, count, where(there < stop, count + 1, count))
            store(running, (place + 1) * width + at, count)
