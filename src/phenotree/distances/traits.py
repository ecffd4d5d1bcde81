"""Distances between groups, from their specimens' traits."""

from dataclasses import replace

import numpy as np

from phenotree.core.arrays import Floats
from phenotree.core.catalog import look_up
from phenotree.core.errors import InputError
from phenotree.core.specimens import Specimens
from phenotree.distances import space
from phenotree.distances.space import Space
from phenotree.distances.table import DISTANCES
from phenotree.groups.gaps import fit_within_groups
from phenotree.groups.moments import LEAST_FREEDOM, column_means, column_spreads, freedom, group_means

_LEAST_GROUPS_FOR_COSINE = 5


def why_not_whitened(specimens: Specimens) -> str | None:
    """Return what stands in the way of a covariance within groups, if anything does."""
    if freedom(specimens) < LEAST_FREEDOM:
        return "there are too few specimens within groups to estimate how traits vary together"
    if np.isnan(group_means(specimens.values, specimens.group_index)).any():
        return "whole groups lack many of the traits"
    return None


def default_distance(specimens: Specimens) -> str:
    if why_not_whitened(specimens) is None:
        return "mahalanobis-root"
    return "euclidean" if specimens.same_unit else "zscore"


def fit_space(specimens: Specimens, distance: str) -> Space:
    fitted: Space = look_up(DISTANCES, distance, "distance").load()(specimens)
    return fitted


def _centred_with_gaps_at_own_mean(specimens: Specimens) -> Floats:
    values, index = specimens.values - column_means(specimens.values), specimens.group_index
    return np.where(np.isnan(values), group_means(values, index)[index], values)


def euclidean(specimens: Specimens) -> Space:
    """The published recipe. Large and correlated traits outweigh the rest."""
    return Space(specimens.with_values(_centred_with_gaps_at_own_mean(specimens)), space.euclidean)


def zscore(specimens: Specimens) -> Space:
    """Traits weigh alike, but correlated ones still count many times."""
    spreads = column_spreads(specimens.values)
    scores = _centred_with_gaps_at_own_mean(specimens) / np.where(spreads > 0, spreads, 1)
    return Space(specimens.with_values(scores), space.euclidean)


def mahalanobis_plain(specimens: Specimens) -> Space:
    """Mahalanobis (1936). It runs high for small samples."""
    if reason := why_not_whitened(specimens):
        raise InputError(f"This distance cannot be used, because {reason}. Use --distance zscore.")
    filled, covariance = fit_within_groups(specimens.values, specimens.group_index, specimens.same_unit)
    points = specimens.with_values(covariance.whiten(filled - filled.mean(axis=0)))
    return Space(points, space.squared_euclidean, squared=True, covariance=covariance)


def mahalanobis(specimens: Specimens) -> Space:
    """``c * D2 - t * (1/n + 1/m)``, which is 0 on average for two samples of one population.

    With ``A`` the inverse of the shrunk covariance and ``S`` the sample covariance, ``t = tr(A S)``.
    New specimens are ``1 / c`` times as far apart under ``A`` as those that ``A`` was fitted to,
    with ``c = 1 - (1 - shrinkage) t / df``. Unshrunk, ``c = (df - p - 1) / df`` is exact.
    """
    plain = mahalanobis_plain(specimens)
    covariance = plain.covariance
    assert covariance is not None
    noise = covariance.axes**2 @ (covariance.variances / covariance.shrunk_variances)
    factor = 1 - ((1 - covariance.shrinkage) * noise.sum() + (covariance.shrinkage == 0)) / covariance.freedom
    if not specimens.same_unit:  # each trait's own variance, towards which it is shrunk, is an estimate too
        factor *= 1 - 2 * covariance.shrinkage / covariance.freedom
    points = specimens.with_values(plain.points.values * np.sqrt(factor))
    return replace(plain, points=points, noise=noise, resampling_noise=factor * noise.sum())


def mahalanobis_root(specimens: Specimens) -> Space:
    """The error of D2 grows with its size, and misleads tree builders. That of its root is nearly even."""
    return replace(mahalanobis(specimens), squared=False, root=True)


def cosine(specimens: Specimens) -> Space:
    """Compares the directions in which groups depart from the average, and ignores how far they go."""
    if len(specimens.group_labels) < _LEAST_GROUPS_FOR_COSINE or len(specimens.traits) < 2:
        raise InputError(
            f"The cosine of centred means needs {_LEAST_GROUPS_FOR_COSINE} or more groups and two or more "
            "traits to mean anything. Use --distance mahalanobis."
        )
    return replace(mahalanobis_plain(specimens), measure=space.cosine)
