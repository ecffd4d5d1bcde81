"""Two-dimensional maps of distances."""

from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Floats
from phenotree.core.kernel import kernel
from phenotree.core.labels import label_order
from phenotree.core.matrix import DistanceMatrix
from phenotree.core.memory import require_memory
from phenotree.distances.space import euclidean

_MOST_ROUNDS = 500
_SETTLED = 1e-8


@dataclass(frozen=True)
class Map:
    labels: tuple[str, ...]
    points: Floats
    method: str
    stress: float
    """Kruskal's stress-1: 0 when the map keeps the order of all distances."""
    alienation: float
    """Guttman's coefficient of alienation."""
    variance_shares: tuple[float, ...] = ()


def with_fixed_signs(axes: Floats) -> Floats:
    """Turn each axis so that its largest entry is positive, since the sign of an eigenvector is arbitrary."""
    signs: Floats = np.where(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])] < 0, -1.0, 1.0)
    return axes * signs


@kernel
def _pool_violators(values: Floats, weights: Floats) -> None:
    """Replace the values by the nearest sequence that never falls."""
    top = 0
    for index in range(len(values)):
        value, weight = values[index], 1.0
        while top and values[top - 1] > value:
            top -= 1
            value = (value * weight + values[top] * weights[top]) / (weight + weights[top])
            weight += weights[top]
        values[top], weights[top] = value, weight
        top += 1
    stop = len(values)
    for block in range(top - 1, -1, -1):
        value, start = values[block], stop - int(weights[block])
        for index in range(start, stop):
            values[index] = value
        stop = start


class _Ranking:
    """The order of the given distances. Ties may take any order on the map."""

    def __init__(self, distances: Floats) -> None:
        rows, columns = np.tril_indices(len(distances), -1)
        order = np.argsort(distances[rows, columns], kind="stable")
        self.rows, self.columns = rows[order], columns[order]
        self.level = np.cumsum(np.diff(distances[self.rows, self.columns], prepend=0) > 0)
        self.tied = np.flatnonzero(np.bincount(self.level)[self.level] > 1)

    def fit(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the distances on the map, in order, and their monotone fit."""
        mapped = euclidean(points)[self.rows, self.columns]
        within_ties = self.tied[np.lexsort((mapped[self.tied], self.level[self.tied]))]
        for array in (self.rows, self.columns, mapped):
            array[self.tied] = array[within_ties]
        fitted = mapped.copy()
        _pool_violators(fitted, np.empty_like(fitted))
        return mapped, fitted

    def badness(self, points: Floats) -> tuple[float, float]:
        mapped, fitted = self.fit(points)
        total = max(float(mapped @ mapped), 1e-300)
        likeness = mapped @ np.sort(mapped) / total if mapped.any() else 1.0
        return float(np.sqrt(np.sum((mapped - fitted) ** 2) / total)), float(np.sqrt(max(1 - likeness**2, 0)))


def _unsquared(matrix: DistanceMatrix) -> Floats:
    matrix.require_complete()
    clipped = np.maximum(matrix.values, 0)
    return np.sqrt(clipped) if matrix.squared else clipped


def principal_coordinates(matrix: DistanceMatrix) -> Floats:
    """Return points on every axis that has any variance, the widest first (Torgerson 1952, Gower 1966)."""
    require_memory(5 * matrix.values.nbytes, f"Placing {len(matrix):,} tips", "Use --method nj")
    squares = _unsquared(matrix) ** 2
    variances, axes = np.linalg.eigh(
        (squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares - squares.mean()) / 2
    )
    count = max(np.count_nonzero(variances > 1e-10 * variances[-1]), 2)
    points: Floats = with_fixed_signs(axes[:, ::-1][:, :count]) * np.sqrt(np.maximum(variances[::-1][:count], 0))
    return points


def classical_map(matrix: DistanceMatrix) -> Map:
    points = principal_coordinates(matrix)
    variances = np.sum(points**2, axis=0)
    shares, points = tuple((variances[:2] / max(variances.sum(), 1e-300)).tolist()), points[:, :2].copy()
    return Map(matrix.labels, points, "classical", *_Ranking(_unsquared(matrix)).badness(points), shares)


def nonmetric_map(matrix: DistanceMatrix) -> Map:
    """Kruskal's (1964) scaling, by majorisation from the classical map, so that it needs no seed."""
    points, ranking, size = classical_map(matrix).points, _Ranking(_unsquared(matrix)), len(matrix)
    extent, before = np.sum(points**2), np.inf
    for _ in range(_MOST_ROUNDS if extent else 0):
        mapped, fitted = ranking.fit(points)
        stress = float(np.sqrt(np.sum((mapped - fitted) ** 2) / (mapped @ mapped)))
        if before - stress < _SETTLED:
            break
        pull = np.zeros((size, size))
        pull[ranking.rows, ranking.columns] = fitted / np.where(mapped > 0, mapped, np.inf)
        pull += pull.T
        points, before = pull.sum(axis=1)[:, None] * points - pull @ points, stress
        points *= np.sqrt(extent / np.sum(points**2))
    axes = np.linalg.eigh(points.T @ points)[1][:, ::-1]
    points = with_fixed_signs(points @ axes)
    return Map(matrix.labels, points, "non-metric", *ranking.badness(points))


def best_map(matrix: DistanceMatrix) -> Map | None:
    """Return a non-metric map where that is sound and quick, else a classical one, or None past 1,000 points."""
    if not 3 <= len(matrix) <= 1000:
        return None
    matrix = matrix.take(label_order(matrix.labels))
    # With few points, a non-metric map collapses into clusters that fit any order.
    return nonmetric_map(matrix) if 10 <= len(matrix) <= 200 else classical_map(matrix)
