"""What held-out scores say. Pairs of one family are not independent, so families are what is resampled."""

from dataclasses import dataclass, replace

import numpy as np

from phenotree.core.arrays import Array, Floats, Ints
from phenotree.core.kinship import KinPairs
from phenotree.groups.moments import group_means
from phenotree.groups.scores import roc
from phenotree.resampling import draws

_DRAWS = 999


@dataclass(frozen=True)
class Verification:
    kin_pairs: int
    accuracy: float
    accuracy_interval: tuple[float, float] | None
    auc: float
    auc_interval: tuple[float, float] | None
    true_positive_rates: Floats


@dataclass(frozen=True)
class Test:
    effect: float
    p_value: float


def _numbered(values: Array) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def mean_accuracy(scores: Floats, pairs: KinPairs, weights: Floats | None = None) -> float:
    """Return the mean over the relations, as the benchmarks do."""
    relation, weights = _numbered(pairs.relation), np.ones(len(pairs)) if weights is None else weights
    right, total = np.bincount(relation, weights * ((scores > 0) == pairs.kin)), np.bincount(relation, weights)
    return float(np.mean(right[total > 0] / total[total > 0]))


def verify(scores: Floats, pairs: KinPairs, seed: int) -> Verification:
    family, level = _numbered(pairs.family), _numbered(scores)
    numbered, accuracies, areas = replace(pairs, relation=_numbered(pairs.relation)), [], []
    for counts in draws.bootstrap_counts(
        draws.generator(seed, "families"), _DRAWS, int(family.max()) + 1, int(family.max()) + 1
    ):
        weights = counts[family]
        kin, others = np.bincount(level, weights * pairs.kin), np.bincount(level, weights * ~pairs.kin)
        accuracies.append(mean_accuracy(scores, numbered, weights))
        areas.append(kin @ (np.cumsum(others) - others / 2) / max(kin.sum() * others.sum(), 1))
    area, rates = roc(scores, pairs.kin)
    intervals = draws.central_range(np.array(accuracies)), draws.central_range(np.array(areas))
    return Verification(int(pairs.kin.sum()), mean_accuracy(scores, pairs), intervals[0], area, intervals[1], rates)


def placements(scores: Floats, pairs: KinPairs) -> Floats:
    """For each pair and column, return the share of the other kind in its relation that it rightly outranks."""
    placed = np.full(scores.shape, 0.5)
    for relation in np.unique(pairs.relation):
        for kind in (True, False):
            own, rivals = ((pairs.relation == relation) & (pairs.kin == side) for side in (kind, not kind))
            for column, others in enumerate(np.sort(scores[rivals], axis=0).T if rivals.any() else ()):
                below = (
                    sum(np.searchsorted(others, scores[own, column], side) for side in ("left", "right"))
                    / 2
                    / len(others)
                )
                placed[own, column] = below if kind else 1 - below
    return placed


def _influences(placed: Floats, family: Ints) -> tuple[Floats, Floats]:
    """Return the mean placement, and each family's part in its error.

    Kin and non-kin each give the whole area under the curve, and their errors add (DeLong et al. 1988):
    hence twice their mean.
    """
    means = group_means(placed, _numbered(family))
    return means.mean(axis=0), 2 * (means - means.mean(axis=0))


def sign_tests(placed: Floats, family: Ints, seed: int) -> list[Test]:
    """Test whether each column is above 0 by flipping whole families' signs, allowing for the number of columns."""
    effects, influences = _influences(placed, family)
    sizes = np.maximum(np.linalg.norm(influences, axis=0), 1e-12)
    flips = draws.generator(seed, "signs").choice([-1.0, 1.0], (_DRAWS, len(influences)))
    null, observed = (flips @ influences / sizes).max(axis=1), len(influences) * effects / sizes
    return [Test(float(effect), draws.p_value(score, null)) for effect, score in zip(effects, observed, strict=True)]


def father_against_mother(placed: Floats, pairs: KinPairs, child: str, seed: int) -> Test | None:
    """Compare how well fathers and mothers stand out from strangers, two-sided, by permuting which is which."""
    sides = [pairs.relation == f"{parent}-{child}" for parent in ("father", "mother")]
    if not all(side.any() for side in sides):
        return None
    (father, fathers), (mother, mothers) = (_influences(placed[side], pairs.family[side]) for side in sides)
    pooled = np.concatenate([fathers, mothers])[:, 0]
    shuffled = pooled[draws.permutations(draws.generator(seed, child), _DRAWS, len(pooled))]
    null = shuffled[:, : len(fathers)].mean(axis=1) - shuffled[:, len(fathers) :].mean(axis=1)
    effect = float(father[0] - mother[0])
    return Test(effect, draws.p_value(abs(effect), np.abs(null)))
