"""``infer``: from any input to a supported tree, scored against references."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from phenotree.builders.build import build_tree
from phenotree.builders.table import BUILDERS
from phenotree.comparison.metrics import score_pairs
from phenotree.comparison.pairs import Pairs
from phenotree.comparison.splits import LEAST_TIPS, split_trees
from phenotree.comparison.support import labelled_with
from phenotree.comparison.table import HEADLINE_METRICS
from phenotree.core.errors import InputError
from phenotree.core.labels import find_labels, label_order
from phenotree.core.matrix import DistanceMatrix
from phenotree.core.notes import Note, counted, note_on
from phenotree.core.reshape import keep_tips, midpoint_root, outgroup_root
from phenotree.core.tree import Tree
from phenotree.distances.maps import Map, best_map
from phenotree.distances.space import Space
from phenotree.distances.traits import default_distance, fit_space, why_not_whitened
from phenotree.distances.variates import Variates, canonical_variates
from phenotree.groups.moments import LEAST_FREEDOM, freedom, group_means
from phenotree.groups.variation import Fst, Variation, partition, relethford_blangero
from phenotree.resampling.mantel import MantelTest
from phenotree.studies.agreement import (
    Agreement,
    Side,
    common_labels,
    measure_agreement,
    partial_mantel,
    read_references,
)
from phenotree.studies.inputs import places
from phenotree.studies.inputs.collection import Collection, collect
from phenotree.studies.inputs.renaming import Renamer
from phenotree.studies.inputs.sources import name_of, read_input, read_side_table
from phenotree.studies.options import InferOptions, comma_separated
from phenotree.studies.result import NOT_IN_JSON, Provenance, provenance
from phenotree.studies.support import Support, measure_support

_MOST_THUMBNAILS = 300


@dataclass(frozen=True)
class Sample:
    """The specimens behind a tree."""

    origin: str
    specimens: int
    group_sizes: dict[str, int]
    traits: tuple[str, ...]
    adjusted_for: tuple[str, ...]
    distance: str
    shrinkage: float | None
    variation: Variation | None
    fst: Fst | None
    variates: Variates | None


@dataclass(frozen=True)
class Geography:
    """How well the groups' places alone predict a reference."""

    tips: int
    metrics: dict[str, float]
    tree_distance_of_traits: float
    """The inferred tree's distance to the reference on the same tips."""
    partial_mantel: MantelTest | None


@dataclass(frozen=True)
class ReferenceResult(Agreement):
    geography: Geography | None = None


@dataclass(frozen=True)
class InferResult:
    """``tree`` is rooted, and its inner nodes are labelled with the lower of their two supports, in percent."""

    source: str
    tree: Tree
    method: str
    rooting: str
    sample: Sample | None
    support: Support | None
    references: list[ReferenceResult]
    map: Map | None
    notes: list[Note]
    provenance: Provenance
    distances: DistanceMatrix = field(metadata=NOT_IN_JSON)
    thumbnails: dict[str, bytes] = field(metadata=NOT_IN_JSON)
    simulated: bool = False


def _fit(collection: Collection, options: InferOptions) -> tuple[Space, Sample, list[Note]]:
    specimens, notes = collection.for_distances(options.distance, options.sex)
    traits, adjusted_for, sizes = specimens.traits, tuple(specimens.covariates), collection.group_sizes
    distance = options.distance or default_distance(specimens)
    if not options.distance and (reason := why_not_whitened(specimens)):
        notes.append(Note(f"The distance is {distance}, not Mahalanobis, because {reason}"))
    space = fit_space(specimens, distance)

    variation = partition(specimens) if freedom(specimens) >= LEAST_FREEDOM else None
    fst = variates = None
    if why_not_whitened(specimens) is None:
        whitened = space if space.covariance else fit_space(specimens, "mahalanobis-plain")
        variates = canonical_variates(whitened) if len(traits) > 1 else None
        if whitened.covariance and not collection.of_pictures:
            means = group_means(specimens.values, specimens.group_index)
            fst = relethford_blangero(means, sizes.astype(float), whitened.covariance, options.heritability)
    group_sizes = dict(zip(specimens.group_labels, sizes.tolist(), strict=True))
    shrinkage = space.covariance.shrinkage if space.covariance else None
    sample = Sample(
        collection.origin,
        int(sizes.sum()),
        group_sizes,
        traits,
        adjusted_for,
        distance,
        shrinkage,
        variation,
        fst,
        variates,
    )
    return space, sample, notes


def _given_matrix(matrix: DistanceMatrix, renamer: Renamer, options: InferOptions) -> tuple[DistanceMatrix, list[Note]]:
    for name in ("distance", "sex", "traits", "covariate", "remove_size", "where", "bootstrap"):
        if getattr(options, name):
            raise InputError(
                f"--{name.replace('_', '-')} needs specimens, and the input is a distance matrix. Leave it out."
            )
    matrix, notes = renamer.matrix(matrix)
    if names := comma_separated(options.exclude, matrix.labels):
        rows = find_labels(renamer.labels(names), matrix.labels)
        if (rows < 0).any():
            raise InputError(
                f"--exclude {names[int(rows.argmin())]!r} is not a label of the matrix. Check its spelling."
            )
        matrix, notes = (
            matrix.take(np.setdiff1d(np.arange(len(matrix)), rows)),
            notes + note_on("Left out on request", names),
        )
    return matrix, [
        *notes,
        Note("A distance matrix has no specimens or traits to resample, so branches have no support"),
    ]


def _rooted(tree: Tree, options: InferOptions) -> tuple[Tree, str]:
    tree = keep_tips(tree, label_order(tree.labels))
    if outgroup := comma_separated(options.outgroup, tree.labels):
        return outgroup_root(tree, outgroup), f"on the outgroup {', '.join(outgroup)}"
    return (tree, "by the clustering") if BUILDERS[options.method].rooted else (midpoint_root(tree), "at its midpoint")


def _geography(
    collection: Collection | None, labels: tuple[str, ...], renamer: Renamer, options: InferOptions
) -> tuple[Side | None, list[Note]]:
    if options.coordinates is not None:
        table = read_side_table(options.coordinates, options.decimal)
        matrix, notes = places.geographic_distances(table, places.label_column(table, labels, renamer), labels)
    elif options.reference and collection and collection.table and places.has_coordinates(collection.table):
        specimens = collection.specimens
        matrix, notes = places.geographic_distances(
            collection.table.take(specimens.rows), list(specimens.groups), labels
        )
    else:
        return None, []
    return (
        Side("geography", [build_tree(matrix, options.method)], matrix) if len(matrix) >= LEAST_TIPS else None
    ), notes


def _baseline(own: Side, reference: Side, geography: Side, options: InferOptions) -> Geography | None:
    labels = tuple(
        label
        for label, at in zip(geography.labels, find_labels(geography.labels, reference.labels), strict=True)
        if at >= 0
    )
    if len(labels) < LEAST_TIPS:
        return None
    pairs = Pairs(split_trees([side.tree_of(labels, labels) for side in (geography, own, reference)]), 2, options.jobs)
    metrics = {metric: float(score_pairs(pairs, metric)[0, 0]) for metric in HEADLINE_METRICS}
    traits = float(score_pairs(pairs, "tree_distance")[1, 0])
    return Geography(len(labels), metrics, traits, partial_mantel([own, reference, geography], options))


def _thumbnails(collection: Collection | None, options: InferOptions) -> dict[str, bytes]:
    if not collection or not collection.pictures or collection.of_faces or options.no_thumbnails:
        return {}
    from phenotree.studies.inputs.photographs import typical_pictures
    from phenotree.vision.thumbnails import make_thumbnails

    paths = typical_pictures(collection.specimens, collection.pictures)
    return make_thumbnails(paths) if len(paths) <= _MOST_THUMBNAILS else {}


def infer(source: Any, options: InferOptions) -> InferResult:
    name, renamer = name_of(source, "the input"), Renamer(options.rename)
    # Before the slow steps, so that a mistake costs no waiting.
    references = read_references(options.reference, renamer, options.jobs)
    given = read_input(source, options)
    collection = space = sample = support = None
    if isinstance(given, DistanceMatrix):
        matrix, notes = _given_matrix(given, renamer, options)
    else:
        collection = collect(given, options)
        collection.require_settled(name)
        space, sample, notes = _fit(collection, options)
        matrix, notes = space.distances(), collection.notes + notes
    for reference in references:
        common_labels(name, matrix.labels, reference)
    geography, more = _geography(collection, matrix.labels, renamer, options)
    notes += more

    tree, rooting = _rooted(build_tree(matrix, options.method), options)
    if negative := int((tree.lengths < -1e-9 * matrix.largest).sum()):
        notes.append(
            Note(f"{counted(negative, 'branch', 'branches')} of negative length, kept in tree.nwk and drawn as 0")
        )
    if space:
        support, more = measure_support(tree, space, options)
        notes += more
    own, scored = Side(name, [tree], matrix), []
    for reference in references:
        replicates = support.trees[support.kinds[0]] if support else []
        agreement = measure_agreement(own, reference, HEADLINE_METRICS, options, replicates)
        baseline = _baseline(own, reference, geography, options) if geography else None
        scored.append(ReferenceResult(**vars(agreement), geography=baseline))
    tree = labelled_with(tree, support.lower) if support else tree
    return InferResult(
        name,
        tree,
        options.method,
        rooting,
        sample,
        support,
        scored,
        best_map(matrix),
        notes,
        provenance(options),
        matrix,
        _thumbnails(collection, options),
    )
