"""KomPhy (Fricke's thesis) and SOTA (Dopazo and Carazo 1997): small competitive networks that divide groups."""

from collections.abc import Callable
from functools import partial

import numpy as np

from phenotree.builders.dividing import Group, divide_down
from phenotree.builders.neuron import Schedule, Vectors, assign, train
from phenotree.builders.table import Recipe
from phenotree.core.arrays import Array, Floats, Ints
from phenotree.core.labels import label_order
from phenotree.core.tree import Tree
from phenotree.distances.substitution import EUCLIDEAN, RAW

_KOMPHY_RATE, _KOMPHY_EPOCHS, _ENOUGH_OFFERS = 0.2, 20, 4000
_SOTA = Schedule(epochs=1000, tolerance=1e-4, winner=0.01, sister=0.001, parent=0.005, decays=False)
_ERROR_KEPT, _EVENNESS = 0.9, 0.75

Cell = Group[Array]
"""Its state is the weights of the neuron that won its members."""


def _nearest(vectors: Vectors, members: Ints, neurons: Array) -> tuple[Ints, Floats]:
    winners, farness = np.empty(len(members), np.int64), np.empty(len(members))
    assign(vectors, members, neurons, winners, farness)
    return winners, farness


def _on(vectors: Vectors, tips: list[int], fallback: Array) -> Array:
    """Return neurons that sit on these tips. Where a base is unknown they take the parent's weight."""
    items = vectors.values[tips]
    return np.where(items == 0, fallback, items) if items.shape[1] == 3 else items


def _gap(a: Array, b: Array) -> float:
    """The distance between neurons: Euclidean for traits; for DNA its square per site, as a share of sites."""
    squares = float(np.vdot(a - b, a - b))
    return squares / 8 / a.shape[1] if len(a) == 3 else float(np.sqrt(squares))


def _far_pair(vectors: Vectors, cell: Cell) -> Array | None:
    """Start from the data: from random weights one neuron wins everything, and F84 and TN93 are undefined.

    Walking to the farthest member a few times finds a pair nearly as far apart as any, in linear time.
    """
    plain, tips = vectors._replace(model=vectors.model._replace(kind=RAW)), [int(cell.members[0])]
    for _ in range(3 if len(cell.members) > 2 else 1):
        farness = _nearest(plain, cell.members, _on(vectors, tips[-1:], cell.state))[1]
        tips.append(int(cell.members[farness.argmax()]))
    return _on(vectors, tips[-2:], cell.state) if farness.max() > 0 else None


def _parts(vectors: Vectors, cell: Cell, neurons: Array | None, winners: Ints | None, parent: Array) -> list[Cell]:
    """Members that cannot be told apart become one polytomy."""
    if neurons is None or winners is None or not np.ptp(winners):
        sides, neurons = list(cell.members[:, None]), np.broadcast_to(parent, (len(cell.members), *parent.shape))
    else:
        sides = [cell.members[winners == neuron] for neuron in range(len(neurons))]
    ends = [
        _on(vectors, side.tolist(), parent)[0] if len(side) == 1 else neuron.copy()
        for side, neuron in zip(sides, neurons, strict=True)
    ]
    return [Group(side, end, _gap(end, parent)) for side, end in zip(sides, ends, strict=True) if len(side)]


def _with_one_more(vectors: Vectors, cell: Cell, neurons: Array, learn: Callable[[Array], Array]) -> Array | None:
    """Try a neuron on the worst-served member. Keep it if the error falls and all stand about equally far apart."""
    squared = vectors._replace(model=vectors.model._replace(kind=EUCLIDEAN))
    errors = _nearest(squared, cell.members, neurons)[1]
    more = learn(np.concatenate([neurons, _on(vectors, [int(cell.members[errors.argmax()])], cell.state)]))
    gaps = [_gap(a, b) for at, a in enumerate(more) for b in more[:at]]
    better = _nearest(squared, cell.members, more)[1].sum() < _ERROR_KEPT * errors.sum()
    return more if better and min(gaps) >= _EVENNESS * max(gaps) else None


def _komphy_split(vectors: Vectors, recipe: Recipe, cell: Cell) -> list[Cell]:
    # A large group teaches a neuron all that it can hold within an epoch or two.
    epochs = recipe.epochs or min(max(_ENOUGH_OFFERS // len(cell.members), 2), _KOMPHY_EPOCHS)
    schedule = Schedule(epochs, float(recipe.tolerance or 0), _KOMPHY_RATE, 0.0, 0.0, True)

    def learn(start: Array) -> Array:
        neurons = start.copy()
        if len(cell.members) > len(start):
            train(vectors, cell.members.copy(), neurons, cell.state, schedule, cell.stream(recipe.seed))
        return neurons

    if (start := _far_pair(vectors, cell)) is None:
        return _parts(vectors, cell, None, None, cell.state)
    neurons = learn(start)
    while (
        len(neurons) < min(recipe.ways, len(cell.members))
        and (more := _with_one_more(vectors, cell, neurons, learn)) is not None
    ):
        neurons = more
    winners = _nearest(vectors, cell.members, neurons)[0]
    if not np.ptp(winners):
        neurons, winners = start, _nearest(vectors, cell.members, start)[0]
    return _parts(vectors, cell, neurons, winners, cell.state)


def _sota_split(vectors: Vectors, recipe: Recipe, cell: Cell) -> list[Cell]:
    """Two new cells copy their mother, and only the unequal rates of winner and sister draw them apart."""
    if (start := _far_pair(vectors, cell)) is None:
        return _parts(vectors, cell, None, None, cell.state)
    neurons, parent = np.array([cell.state] * 2), cell.state.copy()
    schedule = _SOTA._replace(
        epochs=recipe.epochs or _SOTA.epochs,
        tolerance=float(_SOTA.tolerance if recipe.tolerance is None else recipe.tolerance),
    )
    # Under a linear distance the cell that wins first would win everything, so cells compete by squared distance.
    squared = vectors._replace(model=vectors.model._replace(kind=EUCLIDEAN))
    train(squared, cell.members.copy(), neurons, parent, schedule, cell.stream(recipe.seed))
    winners = _nearest(vectors, cell.members, neurons)[0]
    if not np.ptp(winners):
        neurons, winners = start, _nearest(vectors, cell.members, start)[0]
    return _parts(vectors, cell, neurons, winners, parent)


def _grow(
    split: Callable[[Vectors, Recipe, Cell], list[Cell]],
    labels: tuple[str, ...],
    vectors: Vectors,
    recipe: Recipe,
    jobs: int | None,
) -> Tree:
    total, known = np.zeros(vectors.values.shape[1:]), np.zeros(vectors.values.shape[1:])
    for tip in label_order(labels):
        total += vectors.values[tip]
        known += (vectors.values[tip] != 0) | (len(total) == 1)
    return divide_down(labels, (total / np.maximum(known, 1)).astype(np.float32), partial(split, vectors, recipe), jobs)


komphy = partial(_grow, _komphy_split)
sota = partial(_grow, _sota_split)
