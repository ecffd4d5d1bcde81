"""``sweep``: encoders by distances by builders by references, as one table."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from phenotree.builders.build import build_tree
from phenotree.builders.table import BUILDERS
from phenotree.comparison.metrics import score_pairs
from phenotree.comparison.pairs import Pairs
from phenotree.comparison.splits import LEAST_TIPS, split_trees
from phenotree.comparison.table import HEADLINE_METRICS
from phenotree.core.alignment import Alignment
from phenotree.core.catalog import look_up
from phenotree.core.errors import InputError
from phenotree.core.labels import shared_labels
from phenotree.core.matrix import DistanceMatrix
from phenotree.core.notes import Note, note_on
from phenotree.distances.dna import dna_distances
from phenotree.distances.table import DISTANCES
from phenotree.distances.traits import fit_space
from phenotree.groups.moments import LEAST_FREEDOM, freedom
from phenotree.groups.variation import Variation, partition
from phenotree.resampling.chance import default_permutations, shuffled_pairs
from phenotree.resampling.draws import p_value
from phenotree.studies.agreement import Side, common_labels, read_references
from phenotree.studies.inputs.collection import collect
from phenotree.studies.inputs.renaming import Renamer
from phenotree.studies.inputs.sources import Pictures, Records, name_of, read_input
from phenotree.studies.options import SweepOptions, comma_separated
from phenotree.studies.result import Provenance, provenance

_METHODS = ("nj", "bionj", "bme", "upgma", "ward")
_MODELS = ["raw", "jc69", "k80", "tn93"]
_GIVEN = "as given"


@dataclass(frozen=True)
class Cell:
    reference: str
    encoder: str | None
    distance: str
    method: str
    shared_tips: int
    metrics: dict[str, float]
    chance: float
    p_value: float
    """Of the tree distance, as if this were the only cell."""
    adjusted_p_value: float
    """Allowing for all the cells that were tried."""


@dataclass(frozen=True)
class SweepResult:
    source: str
    cells: list[Cell]
    best: Cell
    """The cell that lies furthest below its chance level."""
    permutations: int
    origins: list[str]
    variation: Variation | None
    notes: list[Note]
    provenance: Provenance


Recipe = tuple[str | None, str, str]


def _matrices(
    source: Any, options: SweepOptions
) -> tuple[dict[tuple[str | None, str], DistanceMatrix], list[str], Variation | None, list[Note]]:
    given = read_input(source, options)
    if isinstance(given, DistanceMatrix):
        matrix, notes = Renamer(options.rename).matrix(given)
        return {(None, _GIVEN): matrix}, [], None, notes
    if isinstance(given, Alignment):
        models, renamer = comma_separated(options.distance) or _MODELS, Renamer(options.rename)
        renamed = {model: renamer.matrix(dna_distances(given, model, jobs=options.jobs)) for model in models}
        return {(None, model): matrix for model, (matrix, _) in renamed.items()}, [], None, renamed[models[0]][1]
    of_pictures = isinstance(given, Records) and isinstance(given.content, Pictures)
    usual = ("dinov2-small", "resnet50", *["dlib-face"] * options.faces)
    matrices, origins, variation, notes = {}, [], None, []
    for encoder in options.encoders(usual) if of_pictures else [None]:
        collection = collect(given, replace(options, encoder=[encoder] if encoder else []))
        collection.require_settled(name_of(source, "The input"))
        origins.append(collection.origin)
        for distance in comma_separated(options.distance) or DISTANCES:
            look_up(DISTANCES, distance, "distance")
            specimens, lacking = collection.for_distances(distance, options.sex)
            notes += collection.notes + lacking
            try:
                matrices[encoder and Path(encoder).name, distance] = fit_space(specimens, distance).distances()
            except InputError as error:
                if options.distance:
                    raise
                notes.append(Note(f"The distance {distance} is left out. {str(error).partition('. ')[0]}"))
            variation = variation or (partition(specimens) if freedom(specimens) >= LEAST_FREEDOM else None)
    return matrices, origins, variation, list(dict.fromkeys(notes))


def _against(
    reference: Side,
    sides: dict[Recipe, Side],
    labels: tuple[str, ...],
    count: int,
    references: int,
    options: SweepOptions,
) -> list[Cell]:
    """Every cell meets the same shuffles, so the best cell of each shuffle shows what picking the best can
    do by luck.
    """
    target, trees = reference.tree_of(labels, labels), [side.tree_of(labels, labels) for side in sides.values()]
    pairs = Pairs(split_trees([*trees, target]), len(trees), options.jobs)
    values = {metric: score_pairs(pairs, metric)[:, 0] for metric in HEADLINE_METRICS}
    nulls = np.array(
        [
            score_pairs(shuffled_pairs(tree, target, count, options.seed, options.jobs), "tree_distance")[:, 0]
            for tree in trees
        ]
    )
    return [
        Cell(
            reference.name,
            *recipe,
            len(labels),
            {metric: float(column[at]) for metric, column in values.items()},
            float(nulls[at].mean()),
            p_value(-values["tree_distance"][at], -nulls[at]),
            min(references * p_value(-values["tree_distance"][at], -nulls.min(axis=0)), 1),
        )
        for at, recipe in enumerate(sides)
    ]


def sweep(source: Any, options: SweepOptions) -> SweepResult:
    name, references = (
        name_of(source, "the input"),
        read_references(options.reference, Renamer(options.rename), options.jobs),
    )
    if not references:
        raise InputError("A sweep scores each recipe against a reference. Give at least one with --reference.")
    methods = comma_separated(options.method) or list(_METHODS)
    for method in methods:
        look_up(BUILDERS, method, "method")
    matrices, origins, variation, notes = _matrices(source, options)
    sides = {
        (*made, method): Side(name, [build_tree(matrix, method)])
        for made, matrix in matrices.items()
        for method in methods
    }
    everywhere = shared_labels([matrix.labels for matrix in matrices.values()], LEAST_TIPS)[0]
    count, cells = options.permutations or max(default_permutations(len(everywhere)), 19), []
    for reference in references:
        labels = common_labels(name, everywhere, reference)
        cut = {label for matrix in matrices.values() for label in matrix.labels} - set(labels)
        notes += (
            reference.notes
            + note_on(f"Groups cut for the comparison with {reference.name}", sorted(cut))
            + reference.cut_tips(labels, name)
        )
        cells += _against(reference, sides, labels, count, len(references), options)
    best = min(cells, key=lambda cell: cell.metrics["tree_distance"] - cell.chance)
    return SweepResult(name, cells, best, count, origins, variation, notes, provenance(options))
