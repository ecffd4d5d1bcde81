"""Where the groups live."""

import numpy as np

from phenotree.core.errors import InputError
from phenotree.core.labels import find_labels
from phenotree.core.matrix import DistanceMatrix
from phenotree.core.notes import Note, listing, note_on
from phenotree.distances.geography import great_circle
from phenotree.formats.table import Table
from phenotree.studies.inputs.columns import LATITUDE_NAMES, LONGITUDE_NAMES, holds_numbers
from phenotree.studies.inputs.renaming import Renamer


def has_coordinates(table: Table) -> bool:
    columns = [table.first_named(names) for names in (LATITUDE_NAMES, LONGITUDE_NAMES)]
    return all(column and holds_numbers(table, column) for column in columns)


def label_column(table: Table, labels: tuple[str, ...], renamer: Renamer) -> list[str]:
    """Return the cells of the column that names most of the groups."""
    columns = [renamer.labels(column.cells()) for column in table.columns]
    return max(columns, key=lambda cells: int((find_labels(sorted(set(cells)), labels) >= 0).sum()))


def geographic_distances(table: Table, groups: list[str], labels: tuple[str, ...]) -> tuple[DistanceMatrix, list[Note]]:
    """Return distances among the labels that have coordinates. ``groups`` has the label of each row."""
    degrees = []
    for names, limit in ((LATITUDE_NAMES, 90), (LONGITUDE_NAMES, 360)):
        if not (column := table.first_named(names)):
            raise InputError(f"{table.source} has no column {names[0]}. Its columns: {listing(table.names)}.")
        degrees.append(table.strict_numbers(column))
        for row in np.flatnonzero(np.abs(degrees[-1]) > limit)[:1]:
            raise table.error(row, column, f"{degrees[-1][row]:g} is no {names[0]}. Give decimal degrees.")
    distinct, inverse = np.unique(groups, return_inverse=True)
    positions = find_labels(distinct.tolist(), labels)[inverse]
    rows = np.flatnonzero((positions >= 0) & ~np.isnan(degrees).any(axis=0))
    if not len(rows):
        raise InputError(
            f"{table.source} has coordinates for none of the groups ({listing(labels, 4)}). Name them alike."
        )
    rows = rows[np.lexsort((degrees[0][rows], degrees[1][rows]))]
    placed, index = np.unique(positions[rows], return_inverse=True)
    matrix = great_circle(degrees[0][rows], degrees[1][rows], index, tuple(labels[at] for at in placed))
    return matrix, note_on(
        "Groups without coordinates, left out of the geography baseline", sorted(set(labels) - set(matrix.labels))
    )
