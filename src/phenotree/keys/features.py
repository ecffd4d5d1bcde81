"""Traits as the yes-or-no questions of a key see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from phenotree.core.arrays import Floats, Ints
from phenotree.groups.moments import column_quantile

_MOST_LEVELS_FOR_SUBSETS = 7


@dataclass(frozen=True)
class Features:
    """One column for each numeric trait, and one of 0 and 1 for each way of parting a trait's categories."""

    trait: Ints
    """The trait behind each column."""
    subsets: dict[int, tuple[int, ...]]
    """For a categorical column, the levels that give 0."""
    stand_in: Floats
    """For each trait, what a missing value is taken to be: the median, or the commonest level."""

    def of(self, values: Floats) -> Floats:
        columns = np.where(np.isnan(values), self.stand_in, values)[:, self.trait]
        for column, subset in self.subsets.items():
            columns[:, column] = ~np.isin(columns[:, column], subset)
        return columns


def fit_features(values: Floats, traits: Sequence[str], levels: Mapping[str, Sequence[str]]) -> Features:
    stand_in, owners, subsets = np.nan_to_num(column_quantile(values, 0.5)), list[int](), {}
    for trait in sorted(range(len(traits)), key=traits.__getitem__):
        if traits[trait] not in levels:
            owners.append(trait)
            continue
        count, known = len(levels[traits[trait]]), values[~np.isnan(values[:, trait]), trait]
        stand_in[trait] = np.bincount(known.astype(int), minlength=1).argmax()
        for size in range(1, count // 2 + 1 if count <= _MOST_LEVELS_FOR_SUBSETS else 2):
            for subset in combinations(range(count), size):
                if 2 * size < count or 0 in subset:
                    subsets[len(owners)] = subset
                    owners.append(trait)
    return Features(np.array(owners, int), subsets, stand_in)
