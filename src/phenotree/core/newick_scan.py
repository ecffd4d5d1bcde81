"""The kernel that turns Newick text, of one tree or of thousands, into arrays."""

from typing import NamedTuple

import numpy as np

from phenotree.core.arrays import Bytes, Floats, Ints
from phenotree.core.decimals import read_decimal
from phenotree.core.kernel import i64, inlined, kernel, step, u64

OPEN, CLOSE, COMMA, COLON, SEMICOLON, COMMENT, END_COMMENT, QUOTE, DOUBLE_QUOTE, SPACE = b"(),:;[]'\" "
FINE, NO_TREE, NO_LABEL, BAD_LENGTH, UNCLOSED, UNEXPECTED, OPEN_QUOTE = range(7)

_ENDS_LABEL = np.zeros(256, dtype=np.uint8)
_ENDS_LABEL[list(b"(),:;[")] = 1


class Scan(NamedTuple):
    """What the scan fills in. Nodes of all trees lie end to end."""

    parent: Ints
    length: Floats
    trees: Ints
    """A row a tree: its first node, its first entry in ``tips``, its tips, its first row in ``notes``."""
    tips: Ints
    """Spellings of the tips. Consecutive trees with the same tips share one run of entries."""
    spellings: Ints
    """A row a distinct tip label: where its text starts and stops."""
    notes: Ints
    """A row a labelled inner node: its number among inner nodes, and where its text starts and stops."""


class Scratch(NamedTuple):
    """Working arrays. Nodes are held in the order in which their text ends."""

    parent: Ints
    length: Floats
    identity: Ints
    """A tip's spelling; for the k-th inner node, ``-1 - k``."""
    waiting: Ints
    """Nodes that have no parent yet, with -1 for each open bracket."""
    buckets: Ints
    seats: Ints
    """A row a spelling: its tip number, the run of ``tips`` that gave it, and the last tree that held it."""


@step
def _skip_comment(data: Bytes, at: int, end: int) -> int:
    """Return the position after the comment, or ``at`` if it never closes."""
    depth = 0
    for ahead in range(at, end):
        if data[ahead] == COMMENT:
            depth += 1
        elif data[ahead] == END_COMMENT:
            depth -= 1
            if depth == 0:
                return ahead + 1
    return at


@inlined
def _skip_blanks(data: Bytes, at: int, end: int) -> int:
    while at < end:
        if data[at] <= SPACE:
            at += 1
            continue
        after = _skip_comment(data, at, end) if data[at] == COMMENT else at
        if after == at:
            break
        at = after
    return at


@inlined
def _label_end(data: Bytes, at: int, end: int) -> int:
    """Return the position after the label, or -1 if its quote never closes."""
    mark = data[at]
    if mark != QUOTE and mark != DOUBLE_QUOTE:
        while at < end and not _ENDS_LABEL[data[u64(at)]]:
            at += 1
        return at
    at += 1
    while at < end:
        if data[at] == mark:
            if data[at + 1] != mark:
                return at + 1
            at += 1
        at += 1
    return -1


@inlined
def _intern(data: Bytes, start: int, stop: int, spellings: Ints, buckets: Ints, known: int) -> int:
    """Return the number of this spelling, which is ``known`` if it is new."""
    code = 0
    for at in range(start, stop):
        code = (code + data[u64(at)]) * 0x1E3779B97F4A7C15
    bucket = (code >> 32) & (len(buckets) - 1)
    while buckets[bucket]:
        spelling: int = buckets[bucket] - 1
        there, here = spellings[spelling, 0], start
        if spellings[spelling, 1] - there == stop - start:
            while here < stop and data[u64(here)] == data[u64(there)]:
                here += 1
                there += 1
            if here == stop:
                return spelling
        bucket = (bucket + 1) & (len(buckets) - 1)
    buckets[bucket] = known + 1
    spellings[known, 0], spellings[known, 1] = start, stop
    return known


@step
def _store_tree(scan: Scan, scratch: Scratch, tree: int, nodes: int, tips: int) -> None:
    """Number the tips first, as in the tree before if it has the same ones."""
    identity, seats, trees = scratch.identity, scratch.seats, scan.trees
    run, before = (trees[tree - 1, 1], trees[tree - 1, 2]) if tree else (i64(0), i64(0))
    same = tips == before
    for node in range(nodes):
        spelling = identity[node]
        if spelling >= 0:
            same &= seats[spelling, 1] == run + 1 and seats[spelling, 2] != tree + 1
            seats[spelling, 2] = tree + 1
    if not same:
        run += before
    seated = 0
    for node in range(nodes):
        spelling = identity[node]
        if spelling < 0:
            identity[node] = tips - 1 - spelling
            continue
        if not same:
            scan.tips[run + seated] = spelling
            seats[spelling, 0], seats[spelling, 1] = seated, run + 1
            seated += 1
        identity[node] = seats[spelling, 0]
    first = trees[tree, 0]
    for node in range(nodes):
        scan.parent[first + identity[node]] = identity[scratch.parent[node]] if node < nodes - 1 else -1
        scan.length[first + identity[node]] = scratch.length[node]
    trees[tree, 1], trees[tree, 2], trees[tree + 1, 0] = run, tips, first + nodes


@kernel
def scan_trees(data: Bytes, scan: Scan, scratch: Scratch) -> tuple[int, int, int]:
    """Return a status, the position that it refers to, and the number of whole trees.

    ``data`` ends in one extra blank.
    """
    end = len(data) - 1
    waiting, identity = scratch.waiting, scratch.identity
    at = tree = known = notes = i64(0)
    at = _skip_blanks(data, at, end)
    while at < end:
        if data[at] != OPEN:
            return NO_TREE, at, tree
        nodes = tips = depth = top = i64(0)
        closing = False
        while True:
            while not closing and data[at] == OPEN:
                waiting[top] = -1
                top += 1
                depth += 1
                at = _skip_blanks(data, at + 1, end)
            stop = _label_end(data, at, end)
            if stop < 0:
                return OPEN_QUOTE, at, tree
            if closing:
                top -= 1
                while waiting[top] >= 0:
                    scratch.parent[waiting[top]] = nodes
                    top -= 1
                depth -= 1
                identity[nodes] = -1 - (nodes - tips)
                if stop > at:
                    scan.notes[notes, 0], scan.notes[notes, 1], scan.notes[notes, 2] = nodes - tips, at, stop
                    notes += 1
            elif stop == at:
                return NO_LABEL if at < end else UNCLOSED, at, tree
            else:
                identity[nodes] = _intern(data, at, stop, scan.spellings, scratch.buckets, known)
                known += identity[nodes] == known
                tips += 1
            at = _skip_blanks(data, stop, end)
            scratch.length[nodes] = np.nan
            if data[at] == COLON:
                at = _skip_blanks(data, at + 1, end)
                scratch.length[nodes], stop = read_decimal(data, at, False)
                if not abs(scratch.length[nodes]) < np.inf:
                    return BAD_LENGTH, at, tree
                at = _skip_blanks(data, stop, end)
            waiting[top] = nodes
            top += 1
            nodes += 1
            if at == end or data[at] == SEMICOLON:
                break
            closing = data[at] == CLOSE
            if depth == 0 or not (closing or data[at] == COMMA):
                return UNEXPECTED, at, tree
            at = _skip_blanks(data, at + 1, end)
        if depth:
            return UNCLOSED, at, tree
        _store_tree(scan, scratch, tree, nodes, tips)
        tree += 1
        scan.trees[tree, 3] = notes
        at = _skip_blanks(data, at + 1, end)
    return FINE, at, tree
