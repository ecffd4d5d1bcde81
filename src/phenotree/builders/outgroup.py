"""KomPhy with an outgroup: its two neurons compete on shared ancestry, not likeness, and so need no clock."""

from functools import partial

import numpy as np

from phenotree.builders.dividing import Group, divide_down
from phenotree.builders.neuron import shuffle
from phenotree.builders.table import Recipe
from phenotree.core.arrays import Floats, Ints
from phenotree.core.kernel import inlined, kernel
from phenotree.core.matrix import DistanceMatrix
from phenotree.core.memory import require_memory
from phenotree.core.tree import Tree

_RATE, _EPOCHS = 0.2, 20


@inlined
def _winner(mix: Floats, scores: Floats, member: int, first: int, second: int) -> int:
    """A member is scored against the rest of each neuron, leaving out its own share."""
    if member == first or member == second:  # noqa: SIM109
        return int(member == second)
    return int(scores[1, member] / (1 - mix[1, member]) > scores[0, member] / (1 - mix[0, member]))


@kernel
def _compete(
    shared: Floats, seeds: tuple[int, int], epochs: int, state: int, work: Floats, order: Ints, sides: Ints
) -> None:
    """A neuron is a mixture of members; ``scores`` keeps the path that each member shares with it."""
    mix, scores = work[0], work[1]
    for neuron in range(2):
        mix[neuron, seeds[neuron]] = 1
        for other in range(len(order)):
            scores[neuron, other] = shared[seeds[neuron], other]
    for epoch in range(epochs):
        state, rate = shuffle(order, state), _RATE * (1 - epoch / epochs)
        for member in order:
            neuron = _winner(mix, scores, member, seeds[0], seeds[1])
            own_mix, own_scores, line = mix[neuron], scores[neuron], shared[member]
            for other in range(len(order)):
                own_mix[other] *= 1 - rate
                own_scores[other] += rate * (line[other] - own_scores[other])
            own_mix[member] += rate
    for member in range(len(order)):
        sides[member] = _winner(mix, scores, member, seeds[0], seeds[1])


def _split(distances: Floats, recipe: Recipe, group: Group[Ints | None]) -> list[Group[Ints | None]]:
    members, outgroup = group.members, group.state
    among = distances[np.ix_(members, members)]
    if not among.any() or len(members) == 2:
        return [Group(tip, None) for tip in members[:, None]]
    if outgroup is None:  # the most central tip is the first
        sides = (np.arange(len(members)) == among.sum(axis=1).argmin()).astype(np.int64)
    else:
        heights = distances[np.ix_(members, outgroup)].mean(axis=1)
        shared = np.subtract(np.add.outer(heights, heights), among, out=among)
        np.fill_diagonal(shared, np.inf)
        seeds = divmod(int(shared.argmin()), len(members))
        np.fill_diagonal(shared, 0)
        sides, work = np.empty(len(members), np.int64), np.zeros((2, 2, len(members)))
        _compete(
            shared, seeds, recipe.epochs or _EPOCHS, group.stream(recipe.seed), work, np.arange(len(members)), sides
        )
    return [Group(members[sides == side], members[sides != side]) for side in range(2)]


def komphy_outgroup(matrix: DistanceMatrix, recipe: Recipe, jobs: int | None) -> Tree:
    """Return the topology alone."""
    require_memory(2 * matrix.values.nbytes, f"Dividing {len(matrix):,} tips", "Use --method komphy")
    return divide_down(matrix.labels, None, partial(_split, matrix.values, recipe), jobs)
