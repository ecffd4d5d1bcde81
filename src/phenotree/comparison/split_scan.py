"""The kernel that finds the splits of many trees and numbers them across the whole set."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phenotree.core.arrays import Array, Floats, Ints
from phenotree.core.kernel import i64, inlined, kernel


class Splits(NamedTuple):
    """The non-trivial splits of trees on one set of taxa, tree after tree.

    Each tree lists its taxa so that one side of every split is a run of that list.
    """

    starts: Ints
    """Where each tree's splits begin; one more entry marks the end."""
    ids: Ints
    """Equal splits have equal ids, in any tree."""
    first: Ints
    size: Ints
    """The run of ``order`` that is one side of the split."""
    order: Ints
    """Trees by taxa."""
    node: Ints
    """A node whose branch makes the split."""
    length: Floats
    tip_length: Floats
    """Trees by taxa."""


class Nodes(NamedTuple):
    """The trees to scan, end to end."""

    parent: Ints
    length: Floats
    starts: Ints
    tips: Ints
    """The number of tips of each tree."""
    taxa: Ints
    """The taxon of each tip, or -1 to cut it."""
    taxa_starts: Ints


class Scratch(NamedTuple):
    below: Ints
    cursor: Ints
    code: Array
    """Nodes by two words: the exclusive or of the keys of the taxa below."""
    buckets: Ints
    known: Array
    """Split ids by two words."""
    latest: Ints
    """For each id, its last position among the splits."""


@lru_cache(maxsize=4)
def taxon_keys(taxa: int) -> Array:
    """Return 128 fixed random bits a taxon. Two splits collide with a chance of 2**-127."""
    keys = np.random.default_rng(0).integers(-(2**63), 2**63, size=(taxa, 2))
    # The lowest bit tells on which side taxon 0 lies.
    keys[:, 0] &= ~1
    keys[0, 0] |= 1
    return keys


@inlined
def _identify(scratch: Scratch, low: int, high: int, distinct: int) -> int:
    """Return the id of this code, which is ``distinct`` if it is new."""
    buckets, known = scratch.buckets, scratch.known
    bucket = high & (len(buckets) - 1)
    while buckets[bucket]:
        split: int = buckets[bucket] - 1
        if known[split, 0] == low and known[split, 1] == high:
            return split
        bucket = (bucket + 1) & (len(buckets) - 1)
    buckets[bucket] = distinct + 1
    known[distinct, 0], known[distinct, 1] = low, high
    scratch.latest[distinct] = -1
    return int(distinct)


@kernel
def scan_splits(nodes: Nodes, keys: Array, splits: Splits, scratch: Scratch) -> int:
    """Fill in ``splits`` and return the number of distinct ones."""
    taxa = len(keys)
    count, cursor, code = scratch.below, scratch.cursor, scratch.code
    found = distinct = i64(0)
    for tree in range(len(nodes.tips)):
        base, tips = nodes.starts[tree], nodes.tips[tree]
        root = nodes.starts[tree + 1] - base - 1
        parent, taxon = nodes.parent[base:], nodes.taxa[nodes.taxa_starts[tree] :]
        for node in range(root + 1):
            count[node] = code[node, 0] = code[node, 1] = 0
        for node in range(root):
            if node < tips and taxon[node] >= 0:
                count[node], code[node, 0], code[node, 1] = 1, keys[taxon[node], 0], keys[taxon[node], 1]
            above = np.uint32(parent[node])
            count[above] += count[node]
            code[above, 0] ^= code[node, 0]
            code[above, 1] ^= code[node, 1]

        cursor[root] = 0
        for node in range(root - 1, -1, -1):
            at, above = np.uint32(node), np.uint32(parent[node])
            cursor[at] = cursor[above]
            cursor[above] += count[at]
            if node < tips and count[at]:
                splits.order[tree, cursor[at]] = taxon[at]

        splits.starts[tree] = found
        for node in range(root):
            size, length = count[node], nodes.length[base + node]
            first = cursor[node] - (0 if node < tips else size)
            if size == 1:
                splits.tip_length[tree, splits.order[tree, first]] += length
            elif size == taxa - 1:
                splits.tip_length[tree, splits.order[tree, 0 if first else size]] += length
            elif 0 < size < taxa:
                flip = -(code[node, 0] & 1)
                low, high = code[node, 0] ^ (code[root, 0] & flip), code[node, 1] ^ (code[root, 1] & flip)
                split = _identify(scratch, low, high, distinct)
                distinct += split == distinct
                if scratch.latest[split] >= splits.starts[tree]:
                    splits.length[scratch.latest[split]] += length
                    continue
                scratch.latest[split] = found
                splits.ids[found], splits.first[found], splits.size[found] = split, first, size
                splits.node[found], splits.length[found] = node, length
                found += 1
    splits.starts[len(nodes.tips)] = found
    return int(distinct)
