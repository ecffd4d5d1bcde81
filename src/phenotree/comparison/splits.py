"""Trees as sets of splits, which is all that an unrooted comparison sees."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phenotree.comparison.split_scan import Nodes, Scratch, Splits, scan_splits, taxon_keys
from phenotree.core.arrays import Floats, Ints
from phenotree.core.labels import shared_labels
from phenotree.core.memory import require_memory
from phenotree.core.tree import Tree

LEAST_TIPS = 4
_BYTES_PER_NODE = 64


@dataclass(frozen=True)
class SplitSet:
    """Trees cut to the labels that all of them hold."""

    labels: tuple[str, ...]
    splits: Splits
    distinct: int
    """The number of different splits in the whole set."""

    @property
    def num_trees(self) -> int:
        return len(self.splits.order)

    @property
    def num_taxa(self) -> int:
        return len(self.labels)

    @property
    def counts(self) -> Ints:
        """The number of splits of each tree."""
        return np.diff(self.splits.starts)

    def of(self, tree: int) -> slice:
        return slice(self.splits.starts[tree], self.splits.starts[tree + 1])

    def side(self, tree: int, split: int) -> Ints:
        """Return the taxa on one side of the split at this position."""
        first = self.splits.first[split]
        return self.splits.order[tree, first : first + self.splits.size[split]]

    def owners(self) -> Ints:
        """Return the tree of each split."""
        return np.repeat(np.arange(self.num_trees), self.counts)

    def reordered(self, positions: Ints) -> "SplitSet":
        """Return the set with the splits of each tree in another order."""
        return SplitSet(self.labels, _take(self.splits, positions), self.distinct)

    def sum_by_tree(self, values: Floats) -> Floats:
        return np.bincount(self.owners(), values, self.num_trees).astype(np.float64)


def _take(splits: Splits, which: Ints | slice) -> Splits:
    fields = ("ids", "first", "size", "node", "length")
    return splits._replace(**{field: getattr(splits, field)[which] for field in fields})


def split_trees(trees: Sequence[Tree], least: int = LEAST_TIPS) -> SplitSet:
    """Match the trees' tips by label, cut them to those shared by all, and find their splits."""
    # Trees from one file or one bootstrap share a tuple of labels, which is then matched once.
    label_sets = {id(tree.labels): tree.labels for tree in trees}
    distinct = {labels: index for index, labels in enumerate(dict.fromkeys(label_sets.values()))}
    shared, positions = shared_labels(list(distinct), least)
    offsets = np.cumsum([0, *map(len, distinct)])
    taxa = np.full(offsets[-1], -1)
    for offset, tips in zip(offsets, positions, strict=False):
        taxa[offset + tips] = np.arange(len(shared))
    offset_of = {key: offsets[distinct[labels]] for key, labels in label_sets.items()}
    return split_numbered(trees, shared, taxa, np.array([offset_of[id(tree.labels)] for tree in trees]))


def split_renumbered(trees: Sequence[Tree], labels: tuple[str, ...], taxa: Ints) -> SplitSet:
    """Find the splits of trees of one size, given a row of taxon numbers for the tips of each."""
    return split_numbered(trees, labels, taxa.ravel(), np.arange(len(trees)) * taxa.shape[1])


def split_numbered(trees: Sequence[Tree], labels: tuple[str, ...], taxa: Ints, taxa_starts: Ints) -> SplitSet:
    sizes = [len(tree.parent) for tree in trees]
    require_memory(_BYTES_PER_NODE * sum(sizes), f"Comparing {len(trees):,} trees", "Use fewer trees")
    nodes = Nodes(
        parent=np.concatenate([tree.parent for tree in trees]),
        length=np.concatenate([tree.lengths for tree in trees]),
        starts=np.cumsum([0, *sizes]),
        tips=np.array([len(tree.labels) for tree in trees]),
        taxa=taxa.astype(np.int32),
        taxa_starts=taxa_starts,
    )
    room, largest, shape = int(sum(sizes) - nodes.tips.sum()), max(sizes), (len(trees), len(labels))
    ids, first, size, node, latest = np.empty((5, room), np.int32)
    starts = np.empty(len(trees) + 1, np.int64)
    splits = Splits(starts, ids, first, size, np.empty(shape, np.int32), node, np.empty(room), np.zeros(shape))
    scratch = Scratch(
        below=np.empty(largest, np.int64),
        cursor=np.empty(largest, np.int64),
        code=np.empty((largest, 2), np.int64),
        buckets=np.zeros(2 << room.bit_length(), np.int32),
        known=np.empty((room, 2), np.int64),
        latest=latest,
    )
    distinct = scan_splits(nodes, taxon_keys(len(labels)), splits, scratch)
    return SplitSet(labels, _take(splits, slice(starts[-1])), distinct)
