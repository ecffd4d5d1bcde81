"""The one cross-validation: stratified by class, and never with a subject on both sides."""

from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Ints
from phenotree.core.errors import InputError
from phenotree.groups.moments import members
from phenotree.resampling.draws import generator


@dataclass(frozen=True)
class Fold:
    repeat: int
    test: Ints

    def train(self, rows: int) -> Ints:
        return np.delete(np.arange(rows), self.test)


def cross_validation(
    classes: Ints, subjects: Ints, folds: int, repeats: int, seed: int, test_share: float | None = None
) -> list[Fold]:
    """Return the test rows of each fold or, given ``test_share``, of one split a repeat.

    Subjects are numbered from 0. With as many folds as subjects it is leave-one-out, done once.
    """
    if folds < 2 or repeats < 1 or not (test_share is None or 0 < test_share < 1):
        raise InputError("Give 2 or more --folds, 1 or more --repeats, and a --test-share between 0 and 1.")
    own_class = classes[np.unique(subjects, return_index=True)[1]]
    if test_share is None and folds >= len(own_class):
        return [Fold(0, rows) for rows in members(subjects)]
    made = []
    for repeat in range(repeats):
        rng, dealt, place = generator(seed, "folds", repeat), 0, np.empty(len(own_class), int)
        for alike in members(own_class):
            turns = rng.permutation(len(alike))
            if test_share is None:
                place[alike], dealt = (dealt + turns) % folds, dealt + len(alike)
            else:
                place[alike] = turns >= min(max(round(test_share * len(alike)), 1), len(alike) - 1)
        made += [
            Fold(repeat, np.flatnonzero(place[subjects] == fold)) for fold in range(folds if test_share is None else 1)
        ]
    return made
