"""Traits that carry no information of their own."""

import numpy as np

from phenotree.core.errors import InputError
from phenotree.core.notes import Note, note_on
from phenotree.core.specimens import Specimens
from phenotree.groups.moments import column_means, column_spreads

_MOST_TRAITS = 1000


def drop_empty(specimens: Specimens) -> tuple[Specimens, list[Note]]:
    """Leave out traits that never vary, and specimens that have no value in the rest."""
    values = specimens.values
    varies = np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)
    if not varies.any():
        raise InputError("No trait varies between the specimens. Check the input, or choose others with --traits.")
    measured = (~np.isnan(values[:, varies])).sum(axis=1) > 0
    varies |= specimens.same_unit  # a steady pixel or coordinate keeps its place, and does no harm
    if varies.all() and measured.all():
        return specimens, []
    kept = specimens.take(measured, varies)
    notes = note_on("Specimens left out because they have no measurements", np.array(specimens.ids)[~measured])
    notes += note_on("Groups left out with them", sorted(set(specimens.group_labels) - set(kept.group_labels)))
    notes += note_on("Traits left out because they never vary", np.array(specimens.traits)[~varies])
    return kept, notes


def name_collinear(specimens: Specimens) -> list[Note]:
    """Name each trait that is a sum of multiples of those before it."""
    values = specimens.values[:, (complete := np.mean(np.isnan(specimens.values), axis=0) < 0.1)]
    values = values[~np.isnan(values).any(axis=1)][:5000]
    if not 1 < values.shape[1] <= min(len(values) - 5, _MOST_TRAITS):
        return []
    spreads = column_spreads(values)
    scores = (values - column_means(values)) / np.where(spreads > 0, spreads, 1)
    own = np.linalg.cholesky(scores.T @ scores / len(scores) + 1e-11 * np.eye(len(spreads))).diagonal()
    names = np.array(specimens.traits)[complete][(own < 1e-3) & (spreads > 0)]
    return note_on("Traits that follow from other traits, which Mahalanobis distances count only once", names)
