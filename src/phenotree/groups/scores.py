"""How good a set of predictions is."""

import numpy as np

from phenotree.core.arrays import Bools, Floats, Ints

SCORES = ("accuracy", "macro_f1", "micro_f1", "weighted_f1")
FALSE_POSITIVE_RATES = np.linspace(0, 1, 61) ** 3


def f1_by_class(hits: Floats, actual: Floats, predicted: Floats) -> Floats:
    return 2 * hits / np.maximum(actual + predicted, 1e-300)


def summary_scores(truth: Ints, predicted: Ints, classes: int, weights: Floats | None = None) -> Floats:
    """Return the four ``SCORES``. With one class a specimen, micro F1 equals accuracy."""
    weights = np.ones(len(truth)) if weights is None else weights
    actual, guessed = np.bincount(truth, weights, classes), np.bincount(predicted, weights, classes)
    hits = np.bincount(truth, weights * (truth == predicted), classes)
    f1, accuracy = f1_by_class(hits * 1.0, actual * 1.0, guessed * 1.0), hits.sum() / actual.sum()
    return np.array([accuracy, f1[actual > 0].mean(), accuracy, f1 @ actual / actual.sum()])


def roc(scores: Floats, positive: Bools) -> tuple[float, Floats]:
    """Return the area under the curve, and the true positive rate at each of ``FALSE_POSITIVE_RATES``."""
    hits, others = np.sort(scores[positive]), np.sort(scores[~positive])
    if not len(hits) or not len(others):
        return np.nan, np.full(len(FALSE_POSITIVE_RATES), np.nan)
    area = float(
        np.mean(np.searchsorted(others, hits, "left") + np.searchsorted(others, hits, "right")) / 2 / len(others)
    )
    levels = np.unique(hits)[::-1]
    # Each level is reached by a slope where both kinds tie on it, and by a step where they do not.
    false, true = (
        np.column_stack([1 - np.searchsorted(values, levels, side) / len(values) for side in ("right", "left")]).ravel()
        for values in (others, hits)
    )
    return area, np.interp(FALSE_POSITIVE_RATES, [0, *false, 1], [0, *true, 1])
