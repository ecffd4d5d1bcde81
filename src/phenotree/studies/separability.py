"""``separability``: how well a labelled study's groups can be told apart. It reports totals, never a prediction."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from phenotree.core import executor
from phenotree.core.arrays import Floats, Ints
from phenotree.core.errors import InputError
from phenotree.core.notes import Note, note_on
from phenotree.core.progress import tracked
from phenotree.core.specimens import Specimens
from phenotree.groups import scores as scoring
from phenotree.groups.classifiers import Problem, prepared
from phenotree.groups.gaps import drop_lacking_traits
from phenotree.groups.table import CLASSIFIERS
from phenotree.groups.variation import Variation, partition
from phenotree.resampling import draws
from phenotree.resampling.folds import Fold, cross_validation
from phenotree.studies.inputs.categories import tidy_labels
from phenotree.studies.inputs.collection import Collection, collect_settled
from phenotree.studies.inputs.sources import name_of
from phenotree.studies.options import SeparabilityOptions
from phenotree.studies.result import Provenance, provenance

_MOST_RESAMPLED_PREDICTIONS = 2e7

Scorer = Callable[[Ints, Ints, Ints, Floats], Floats]
"""From the training rows, their classes, the test rows and the priors to a score for each test row and class."""


@dataclass(frozen=True)
class GroupScore:
    group: str
    specimens: int
    precision: float
    recall: float
    f1: float
    auc: float
    true_positive_rates: Floats


@dataclass(frozen=True)
class SeparabilityResult:
    source: str
    accuracy: float
    macro_f1: float
    micro_f1: float
    weighted_f1: float
    intervals: dict[str, tuple[float, float] | None]
    """95%, from resampling subjects."""
    chance: dict[str, float]
    """The mean with the labels shuffled."""
    largest_group_share: float
    groups: list[GroupScore]
    confusion: Floats
    """True groups by predicted groups, pooled over the repeats."""
    false_positive_rates: Floats
    model: str
    scheme: str
    subjects: int
    origin: str
    traits: tuple[str, ...]
    adjusted_for: tuple[str, ...]
    variation: Variation | None
    notes: list[Note]
    provenance: Provenance


def _subjects(collection: Collection, specimens: Specimens, column: str | None) -> Ints:
    """Number the individuals in the order of their first rows. A row that names none is its own."""
    if not column or not collection.table:
        return np.arange(len(specimens))
    names, _ = tidy_labels(collection.table.column(column, "--subject").take(specimens.rows).cells(), "subject")
    numbers: dict[str | int, int] = {}
    return np.array([numbers.setdefault(name or row, len(numbers)) for row, name in enumerate(names)])


def _learnable(collection: Collection, options: SeparabilityOptions) -> tuple[Specimens, list[Note]]:
    specimens = collection.specimens
    pairs = np.unique([specimens.group_index, _subjects(collection, specimens, options.subject)], axis=1)
    small = np.bincount(pairs[0]) < 2
    if (~small).sum() < 2:
        raise InputError(
            "Separability needs two or more groups that each have at least two individuals. Give one row a specimen."
        )
    notes = note_on(
        "Groups left out because one individual cannot be both learned and tested",
        np.array(specimens.group_labels)[small],
    )
    specimens, lacking = drop_lacking_traits(specimens.take(~small[specimens.group_index]))
    if options.model == "knn" and options.sex is None:  # the published recipe pools the sexes
        specimens.covariates.pop("sex", None)
    return specimens.take(columns=np.argsort(specimens.traits)), notes + lacking


def _trait_scorer(specimens: Specimens, options: SeparabilityOptions) -> Scorer:
    classify = CLASSIFIERS[options.model].load()

    def score(train: Ints, classes: Ints, test: Ints, priors: Floats) -> Floats:
        learned, tested = prepared(specimens, train, test)
        scores: Floats = classify(Problem(learned, classes, tested, priors, specimens.same_unit, options.neighbours))
        return scores

    return score


def _predict(
    classes: Ints, folds: list[Fold], scorer: Scorer, options: SeparabilityOptions
) -> tuple[Ints, Ints, Floats]:
    """Return the row and the class of every prediction, and each row's scores averaged over the repeats."""
    sizes = np.bincount(classes)
    priors = sizes / sizes.sum() if options.priors == "proportional" else np.full(len(sizes), 1 / len(sizes))

    def run(fold: Fold) -> tuple[Ints, Floats]:
        train = fold.train(len(classes))
        present, numbered = np.unique(classes[train], return_inverse=True)
        return present, scorer(train, numbered, fold.test, priors[present])

    totals, predicted = np.zeros((len(classes), len(sizes)), np.float32), []
    for (present, scores), fold in zip(
        tracked(executor.stream(run, folds, options.jobs), len(folds), "Cross-validating"), folds, strict=True
    ):
        totals[np.ix_(fold.test, present)] += scores
        predicted.append(present[scores.argmax(axis=1)])
    rows = np.concatenate([fold.test for fold in folds])
    totals /= np.maximum(np.bincount(rows, minlength=len(classes)), 1)[:, None]
    return rows, np.concatenate(predicted), totals


def _intervals_and_chance(
    classes: Ints, subjects: Ints, rows: Ints, predicted: Ints, seed: int
) -> tuple[Floats, Floats]:
    """Repeats of one specimen are not new evidence, so it is subjects that are resampled."""
    count, kinds = int(min(max(_MOST_RESAMPLED_PREDICTIONS / len(rows), 200), 1000)), int(classes.max()) + 1
    rng, people, truth, tested = (
        draws.generator(seed, "separability"),
        int(subjects.max()) + 1,
        classes[rows],
        subjects[rows],
    )
    resampled = [
        scoring.summary_scores(truth, predicted, kinds, draws.bootstrap_counts(rng, 1, people, people)[0, tested])
        for _ in range(count)
    ]
    shuffled = [scoring.summary_scores(rng.permutation(classes)[rows], predicted, kinds) for _ in range(count // 5)]
    return np.array(resampled), np.mean(shuffled, axis=0)


def _group_scores(specimens: Specimens, confusion: Floats, scores: Floats, tested: Ints) -> list[GroupScore]:
    hits, actual, guessed = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    columns = (hits / np.maximum(guessed, 1), hits / np.maximum(actual, 1), scoring.f1_by_class(hits, actual, guessed))
    return [
        GroupScore(
            label,
            int(size),
            precision,
            recall,
            f1,
            *scoring.roc(scores[tested, group], specimens.group_index[tested] == group),
        )
        for group, (label, size, (precision, recall, f1)) in enumerate(
            zip(specimens.group_labels, specimens.group_sizes, np.transpose(columns).tolist(), strict=True)
        )
    ]


def _scheme(subjects: int, options: SeparabilityOptions) -> str:
    times = f", repeated {options.repeats} times" * (options.repeats > 1)
    if options.test_share is not None:
        return f"a stratified split that holds out {options.test_share:.0%}{times}"
    return (
        "leave-one-out cross-validation"
        if options.folds >= subjects
        else f"stratified {options.folds}-fold cross-validation{times}"
    )


def separability(source: Any, options: SeparabilityOptions) -> SeparabilityResult:
    collection = collect_settled(
        source, options, "separability", also_reserved=[options.subject] if options.subject else []
    )
    specimens, notes = _learnable(collection, options)
    classes, subjects, kinds = (
        specimens.group_index,
        _subjects(collection, specimens, options.subject),
        len(specimens.group_labels),
    )
    folds = cross_validation(classes, subjects, options.folds, options.repeats, options.seed, options.test_share)
    rows, predicted, scores = _predict(classes, folds, _trait_scorer(specimens, options), options)
    confusion = np.bincount(classes[rows] * kinds + predicted, minlength=kinds**2).reshape(kinds, kinds).astype(float)
    resampled, chance = _intervals_and_chance(classes, subjects, rows, predicted, options.seed)
    accuracy, macro, micro, weighted = scoring.summary_scores(classes[rows], predicted, kinds).tolist()
    return SeparabilityResult(
        source=name_of(source, "the input"),
        accuracy=accuracy,
        macro_f1=macro,
        micro_f1=micro,
        weighted_f1=weighted,
        intervals=dict(zip(scoring.SCORES, map(draws.central_range, resampled.T), strict=True)),
        chance=dict(zip(scoring.SCORES, chance.tolist(), strict=True)),
        largest_group_share=float(specimens.group_sizes.max() / len(specimens)),
        groups=_group_scores(specimens, confusion, scores, np.unique(rows)),
        confusion=confusion,
        false_positive_rates=scoring.FALSE_POSITIVE_RATES,
        model=options.model,
        scheme=_scheme(int(subjects.max()) + 1, options),
        subjects=int(subjects.max()) + 1,
        origin=collection.origin,
        traits=specimens.traits,
        adjusted_for=tuple(specimens.covariates),
        variation=partition(specimens),
        notes=collection.notes + notes,
        provenance=provenance(options),
    )
