"""Distances over the Earth."""

import numpy as np

from phenotree.core.arrays import Floats, Ints
from phenotree.core.matrix import DistanceMatrix
from phenotree.distances.space import euclidean
from phenotree.groups.moments import group_means

_EARTH_RADIUS_KM = 6371


def great_circle(latitude: Floats, longitude: Floats, index: Ints, labels: tuple[str, ...]) -> DistanceMatrix:
    """Return kilometres between groups, each placed at the mean of its rows on the globe."""
    north, east = np.radians(latitude), np.radians(longitude)
    points = np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    centres = group_means(points, index)
    chords = euclidean(centres / np.linalg.norm(centres, axis=1, keepdims=True))
    return DistanceMatrix(2 * _EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1)), labels)
