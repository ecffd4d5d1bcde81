"""Canonical variates: the plane in which group means lie furthest apart, relative to the spread within."""

from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Floats
from phenotree.distances.maps import with_fixed_signs
from phenotree.distances.space import Space
from phenotree.groups.moments import group_means, residuals


@dataclass(frozen=True)
class Variates:
    labels: tuple[str, ...]
    means: Floats
    spreads: Floats
    """Groups by 2 by 2: the covariance of each group's specimens in the plane."""
    variance_shares: tuple[float, ...]


def canonical_variates(whitened: Space) -> Variates:
    """Weigh groups equally. There must be two or more axes."""
    centred, index = whitened.means - whitened.means.mean(axis=0), whitened.points.group_index
    _, lengths, directions = np.linalg.svd(centred, full_matrices=False)
    axes = with_fixed_signs(directions[:2].T)
    offsets, sizes = residuals(whitened.points.values @ axes, index), whitened.points.group_sizes
    products = group_means((offsets[:, :, None] * offsets[:, None, :]).reshape(-1, 4), index)
    spreads = (products * (sizes / np.maximum(sizes - 1, 1))[:, None]).reshape(-1, 2, 2)
    shares = lengths[:2] ** 2 / max(lengths @ lengths, 1e-300)
    return Variates(whitened.points.group_labels, centred @ axes, spreads, tuple(shares.tolist()))
