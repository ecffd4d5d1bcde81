"""Specimens placed so that a distance is simple geometry on group means."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phenotree.core.arrays import Floats
from phenotree.core.matrix import DistanceMatrix
from phenotree.core.memory import require_memory
from phenotree.core.specimens import Specimens
from phenotree.groups.covariance import Covariance
from phenotree.groups.moments import group_means


def squared_euclidean(means: Floats) -> Floats:
    """Where values are missing, use the axes that a pair shares, scaled up to the number of all axes."""
    missing = np.isnan(means)
    if not missing.any():
        products: Floats = means @ means.T
        norms = np.add.outer(products.diagonal(), products.diagonal())
        products *= -2
        products += norms
        return np.maximum(products, 0, out=products)
    present, filled = (~missing).astype(float), np.nan_to_num(means)
    norms, shared = filled**2 @ present.T, present @ present.T
    squares: Floats = np.maximum(norms + norms.T - 2 * (filled @ filled.T), 0)
    squares *= means.shape[1] / np.where(shared > 0, shared, np.nan)
    return squares


def euclidean(means: Floats) -> Floats:
    return np.sqrt(squared_euclidean(means))


def _directions(means: Floats) -> Floats:
    centred = means - means.mean(axis=0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300))


def cosine(means: Floats) -> Floats:
    return squared_euclidean(_directions(means)) / 2


@dataclass(frozen=True)
class Space:
    points: Specimens
    """Complete, except for axes that a whole group lacks."""
    measure: Callable[[Floats], Floats]
    squared: bool = False
    covariance: Covariance | None = None
    """What the traits were whitened with."""
    noise: Floats | None = None
    """For each axis, what sampling adds to a squared difference per unit of ``1/n + 1/m``."""
    resampling_noise: float = 0.0
    """What resampling specimens adds on top, over all axes."""
    root: bool = False
    """Whether to take the square root last, of estimates clipped at 0."""

    @cached_property
    def means(self) -> Floats:
        return group_means(self.points.values, self.points.group_index)

    def vectors(self) -> Floats:
        """Return a point a group, for builders that take no matrix."""
        return _directions(self.means) if self.measure is cosine else self.means

    def distances(self) -> DistanceMatrix:
        groups = len(self.means)
        require_memory(24 * groups**2, f"Distances among {groups:,} groups", "Use fewer groups")
        return self.with_axis_counts(np.ones(self.means.shape[1]))

    def with_axis_counts(self, counts: Floats, means: Floats | None = None) -> DistanceMatrix:
        """Return the distances when each axis is counted this many times."""
        used = np.flatnonzero(counts)
        noise = 0.0 if self.noise is None else float(self.noise @ counts)
        return self._matrix(
            (self.means if means is None else means)[:, used] * np.sqrt(counts[used]), noise * self._inverse_sizes
        )

    def with_resampled_means(self, means: Floats) -> DistanceMatrix:
        noise, inverse = 0.0 if self.noise is None else float(self.noise.sum()), self._inverse_sizes
        return self._matrix(means, (noise + self.resampling_noise * (inverse < 1)) * inverse)

    @cached_property
    def _inverse_sizes(self) -> Floats:
        return 1 / self.points.group_sizes

    def _matrix(self, means: Floats, excess: Floats) -> DistanceMatrix:
        values = self.measure(means)
        if self.noise is not None:
            values -= np.add.outer(excess, excess)
        if self.root:
            np.sqrt(np.maximum(values, 0, out=values), out=values)
        np.fill_diagonal(values, 0)
        return DistanceMatrix.trusted(values, self.points.group_labels, self.squared)
