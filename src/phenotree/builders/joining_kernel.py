"""The joins of neighbour joining and BIONJ, exact but without looking at most pairs.

A slot holds one cluster. The matrix that a stage starts from is only read; a new cluster gets a
fresh row, and columns are never written, so the distance between two clusters stands in the row of
the younger. Each row keeps a lower bound on its best criterion, loosened by the largest rise of any
cluster's mean distance since the row was last scanned; only rows whose bound could win are scanned.
"""

from typing import NamedTuple

import numpy as np

from phenotree.core.arrays import Floats, Ints
from phenotree.core.kernel import i64, inlined, kernel, larger, smaller, step, u64, view

FAR = 1e300
_SLACK = 1e-11


class Stage(NamedTuple):
    """Layer 0 of a matrix holds distances; for BIONJ, layer 1 holds their variances."""

    start: Floats
    """Layers by slots by slots, read-only. At first one layer serves for both."""
    fresh: Floats
    """Layers by rows by slots."""
    node: Ints
    """The tree node in each slot, or -1 once the slot is empty."""
    rank: Ints
    """The first label, in sorted order, in each slot's cluster."""
    row: Ints
    """Each slot's row of ``fresh``, or -1 for its row of ``start``."""
    age: Ints
    """Larger for younger clusters."""
    spare: Ints
    """A stack of the rows of ``fresh`` that are free."""
    total: Floats
    """Layers by slots: sums over the other clusters."""
    mean: Floats
    """``total / (clusters - 2)``, or ``-FAR`` for an empty slot."""
    bound: Floats
    tied: Ints
    gathered: Floats
    """Two rows of scratch."""


@view
def _own_row(stage: Stage, layer: int, slot: int) -> Floats:
    row = stage.row[slot]
    own: Floats = stage.start[min(layer, len(stage.start) - 1), slot] if row < 0 else stage.fresh[layer, row]
    return own


@inlined
def _distance(stage: Stage, layer: int, a: int, b: int) -> float:
    younger, older = (a, b) if stage.age[a] > stage.age[b] else (b, a)
    return _own_row(stage, layer, younger)[older]  # type: ignore[no-any-return]


@step
def _gather(stage: Stage, layer: int, slot: int, made: Ints, out: Floats) -> None:
    """Copy out a cluster's distances to all others; ``made`` lists slots that may be younger."""
    own = _own_row(stage, layer, slot)
    for other in range(len(out)):
        out[other] = own[other]
    age, row, fresh, born = stage.age, stage.row, stage.fresh[layer], stage.age[slot]
    for index in range(len(made) - 1, -1, -1):
        if index + len(out) <= born:
            break
        other = u64(made[index])
        if age[other] == index + len(out):
            out[other] = fresh[u64(row[other]), u64(slot)]


@step
def _scan(stage: Stage, slot: int) -> float:
    """Return the least criterion between this cluster and an older one."""
    own, mean, age = _own_row(stage, i64(0), slot), stage.mean, stage.age
    own_mean, born = mean[slot], age[slot]
    least = FAR
    for other in range(min(born, len(mean))):
        criterion = own[other] - (own_mean + mean[other])
        least = smaller(least, criterion if age[other] < born else FAR)
    return least


@step
def _partner(stage: Stage, slot: int, least: float) -> int:
    """Return the slot with the first label among the older clusters that reach ``least``."""
    own, mean, age, rank = _own_row(stage, i64(0), slot), stage.mean, stage.age, stage.rank
    own_mean, born = mean[slot], age[slot]
    best = none = np.int64(1 << 62)
    for other in range(min(born, len(mean))):
        reaches = (own[other] - (own_mean + mean[other]) == least) & (age[other] < born)
        candidate = rank[other] << 32 | other
        best = min(best, candidate if reaches else none)
    return best & 0xFFFFFFFF  # type: ignore[return-value]


@step
def _closest_pair(stage: Stage, drift: float, slack: float) -> tuple[int, int]:
    bound, mean, rank, hopes = stage.bound, stage.mean, stage.rank, stage.gathered[0]
    hope = FAR
    for slot in range(len(bound)):
        hopes[slot] = bound[slot] - mean[slot]
        hope = smaller(hope, hopes[slot] if hopes[slot] > -FAR / 2 else FAR / 2)
    best, ties = FAR / 2, 0
    # Unscanned rows and the most hopeful go first, so that the second sweep passes over nearly all.
    for limit in (hope, FAR / 2):
        for block in range(0, len(bound), 32):
            within, open_rows = hopes[block : block + 32], 0
            reach = min(limit, best + drift + slack)
            for index in range(len(within)):
                open_rows += within[index] <= reach
            for slot in range(block, block + len(within) if open_rows else block):
                if hopes[slot] <= min(limit, best + drift + slack):
                    least = _scan(stage, slot)
                    bound[slot], hopes[slot] = least + mean[slot] + drift, FAR
                    if least <= best:
                        ties = ties + 1 if least == best else 1
                        best, stage.tied[ties - 1] = least, slot
    best_ranks = a = b = 1 << 62
    for slot in stage.tied[:ties]:
        other = _partner(stage, slot, best)
        first, second = (slot, other) if rank[slot] < rank[other] else (other, slot)
        if rank[first] << 32 | rank[second] < best_ranks:
            best_ranks, a, b = rank[first] << 32 | rank[second], first, second
    return a, b


@step
def _update_means(stage: Stage, clusters: int) -> float:
    """Return the largest rise of a mean."""
    total, mean, node = stage.total[0], stage.mean, stage.node
    share = 1 / max(clusters - 2, 1)
    rise = -FAR
    for slot in range(len(mean)):
        now = total[slot] * share
        rise = larger(rise, now - mean[slot] if mean[slot] > -FAR else -FAR)
        mean[slot] = now if node[slot] >= 0 else -FAR
    return rise


@step
def _merge_rows(
    stage: Stage, layer: int, pair: tuple[int, int], weight: float, shift: float, clusters: int, new: Floats
) -> None:
    """Set the new cluster's distances to a weighted mean of the pair's, less ``shift``."""
    a, b = pair
    from_a, from_b, total = stage.gathered[0], stage.gathered[1], stage.total[layer]
    between = _distance(stage, layer, a, b)
    own_total = weight * total[a] + (1 - weight) * total[b] - between - (clusters - 2) * shift
    for slot in range(len(new)):
        merged = weight * from_a[slot] + (1 - weight) * from_b[slot] - shift
        new[slot] = merged
        total[slot] += merged - (from_a[slot] + from_b[slot])
    total[a] = own_total


@step
def _sum_rows(stage: Stage, largest: float) -> None:
    """Sum in fixed point, which gives the same bits in any order of the columns."""
    scale = 2.0**62 / (largest * len(stage.node))
    for layer in range(len(stage.total)):
        for slot in range(len(stage.node)):
            own, total = _own_row(stage, layer, slot), 0
            for other in range(len(own)):
                total += np.int64(own[other] * scale)  # type: ignore[assignment]
            stage.total[layer, slot] = total / scale


@kernel
def join_until(stage: Stage, left: int, largest: float, made: Ints, parent: Ints, length: Floats) -> None:
    """Join clusters until ``left`` remain. ``largest`` bounds the size of any entry of ``stage.start``."""
    slots, layers = len(stage.node), len(stage.total)
    _sum_rows(stage, largest)
    _update_means(stage, slots)
    drift, free = np.float64(0), len(stage.spare)
    for joins in range(slots - left):
        clusters = slots - joins
        a, b = _closest_pair(stage, drift, _SLACK * largest)
        between = _distance(stage, i64(0), a, b)
        to_a = (between + stage.mean[a] - stage.mean[b]) / 2
        node = len(parent) + 2 - clusters
        parent[stage.node[a]], length[stage.node[a]] = node, to_a
        parent[stage.node[b]], length[stage.node[b]] = node, between - to_a

        weight, variance = 0.5, _distance(stage, layers - 1, a, b)
        if layers == 2 and variance != 0:
            lean = (stage.total[1, b] - stage.total[1, a]) / (2 * (clusters - 2) * variance)
            weight = min(max(0.5 + lean, 0.0), 1.0)
        free -= 1
        row = stage.spare[free]
        for layer in range(layers):
            _gather(stage, layer, a, made[:joins], stage.gathered[0])
            _gather(stage, layer, b, made[:joins], stage.gathered[1])
            shift = weight * (1 - weight) * variance if layer else weight * to_a + (1 - weight) * (between - to_a)
            _merge_rows(stage, layer, (a, b), weight, shift, clusters, stage.fresh[layer, row])
        for slot in (a, b):
            if stage.row[slot] >= 0:
                stage.spare[free] = stage.row[slot]
                free += 1
        made[joins] = a
        stage.node[a], stage.row[a], stage.age[a], stage.bound[a] = node, row, slots + joins, -FAR
        stage.node[b], stage.age[b], stage.bound[b] = -1, 0, FAR
        stage.mean[a] = stage.mean[b] = -FAR
        drift += _update_means(stage, clusters - 1)


@kernel
def compact(stage: Stage, made: Ints, kept: Ints, out: Floats) -> float:
    """Copy the distances among the ``kept`` slots, and return the size of the largest."""
    gathered, largest = stage.gathered[0], 0.0
    for layer in range(len(out)):
        for i in range(len(kept)):
            _gather(stage, layer, kept[i], made, gathered)
            gathered[kept[i]] = 0
            line = out[layer, i]
            for j in range(len(kept)):
                line[j] = gathered[u64(kept[j])]
                largest = larger(largest, abs(line[j]))
    return largest
