"""Removing sex, size and other covariates from traits."""

from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Bools, Floats, Ints
from phenotree.core.errors import InputError
from phenotree.core.notes import Note, note_on
from phenotree.core.specimens import Specimens
from phenotree.groups.moments import column_means, column_spreads, group_means, means_and_counts, residuals


@dataclass(frozen=True)
class Adjustment:
    centre: Floats
    slopes: Floats
    """Covariates by traits."""

    def apply(self, values: Floats, covariates: Floats) -> Floats:
        """Bring each row to the average covariates; a row whose covariate is unknown stays as it is."""
        return values - np.nan_to_num(covariates - self.centre) @ self.slopes


def covariate_matrix(specimens: Specimens) -> Floats:
    return np.array(list(specimens.covariates.values())).reshape(-1, len(specimens)).T


def varies_within_groups(covariates: Floats, index: Ints) -> Bools:
    return np.asarray(column_spreads(residuals(covariates, index)) > 1e-9 * column_spreads(covariates))


def _slopes(values: Floats, covariates: Floats, index: Ints) -> Floats:
    """Fit ``trait ~ group + covariates`` for each trait, on the rows that have both."""
    slopes = np.zeros((covariates.shape[1], values.shape[1]))
    known = ~np.isnan(covariates).any(axis=1)
    gappy = np.isnan(values).any(axis=0)
    for columns in [np.flatnonzero(~gappy), *np.flatnonzero(gappy)[:, None]]:
        rows = known & ~np.isnan(values[:, columns[:1]]).any(axis=1)
        if rows.any() and len(columns):
            x = residuals(covariates[rows], index[rows])
            x[np.abs(x) < 1e-12 * np.abs(covariates[rows]).max(axis=0)] = 0
            # Residual covariates sum to 0 in each group, so the traits need no centring.
            slopes[:, columns] = np.linalg.pinv(x) @ values[np.ix_(rows, columns)]
    return slopes


def fit_adjustment(values: Floats, covariates: Floats, index: Ints) -> Adjustment:
    """Estimate effects within groups, so that they are not confused with differences between groups.

    A covariate that is the same throughout each group can only be fitted across the group means.
    """
    slopes = np.zeros((covariates.shape[1], values.shape[1]))
    adjustment = Adjustment(column_means(covariates), slopes)
    within = varies_within_groups(covariates, index)
    if within.any():
        slopes[within] = _slopes(values, covariates[:, within], index)
    if not within.all():
        means = group_means(adjustment.apply(values, covariates), index)
        slopes[~within] = _slopes(means, group_means(covariates[:, ~within], index), np.zeros(len(means), int))
    return adjustment


def adjust(specimens: Specimens) -> Specimens:
    """Remove the specimens' covariates. One that is unknown is taken to be its group's average."""
    if not specimens.covariates:
        return specimens
    covariates, index = covariate_matrix(specimens), specimens.group_index
    adjustment = fit_adjustment(specimens.values, covariates, index)
    covariates = np.where(np.isnan(covariates), group_means(covariates, index)[index], covariates)
    return specimens.with_values(adjustment.apply(specimens.values, covariates))


def remove_size(specimens: Specimens) -> tuple[Specimens, list[Note]]:
    """Return log-shape ratios: the log of each trait over the specimen's geometric mean (Mosimann 1970)."""
    positive = (specimens.values <= 0).sum(axis=0) == 0
    if positive.sum() < 2:
        raise InputError("--remove-size needs two or more traits that are always positive. Use --covariate instead.")
    notes = note_on("Traits left out because size removal needs positive values", np.array(specimens.traits)[~positive])
    kept = specimens.take(columns=positive)
    logs = np.log(kept.values)
    # Measured from the typical value of each trait, a specimen's size does not depend on which ones it lacks.
    typical = column_means(logs)
    size = column_means((logs - typical).T) + typical.mean()
    return kept.with_values(logs - size[:, None]), notes


def pooled_means(specimens: Specimens, sample_sizes: Floats) -> Specimens:
    """Pool a group's rows of published means, such as one for each sex, by their sample sizes."""
    weights = np.where(np.isnan(specimens.values), np.nan, sample_sizes[specimens.rows, None])
    weighted, weight = (
        means_and_counts(part, specimens.group_index)[0] for part in (specimens.values * weights, weights)
    )
    covariates = {
        name: group_means(column[:, None], specimens.group_index)[:, 0] for name, column in specimens.covariates.items()
    }
    return Specimens(weighted / weight, specimens.group_labels, specimens.traits, specimens.group_labels, covariates)
