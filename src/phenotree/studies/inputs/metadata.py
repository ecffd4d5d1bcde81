"""``--metadata``: joins a second table to the specimens."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from phenotree.core.errors import InputError
from phenotree.core.labels import label_key
from phenotree.core.notes import Note, listing, note_on
from phenotree.formats.image_folder import PICTURES
from phenotree.formats.table import Column, Table
from phenotree.studies.inputs.columns import holds_numbers, is_identifier

_SUFFIX = re.compile("(" + "|".join(map(re.escape, PICTURES)) + ")$")


def _keys(column: Column, bare: bool) -> list[str]:
    """Spell cells for matching: without case or a picture's suffix and, if ``bare``, without folders."""
    cells = column.cells()
    spelt = {cell: _SUFFIX.sub("", label_key(cell).casefold().replace("\\", "/")) for cell in set(cells)}
    return [spelt[cell].rpartition("/")[2] if bare else spelt[cell] for cell in cells]


def _candidates(table: Table) -> list[Column]:
    return [column for column in table.columns if is_identifier(table, column) or not holds_numbers(table, column)]


def _best_keys(table: Table, other: Table, on: str | None) -> tuple[Column, Column, list[str], list[str]]:
    left_name, _, right_name = (on or "").rpartition("=")
    lefts = [table.column(left_name, "--on")] if left_name else _candidates(table)
    rights = [other.column(right_name, "--on")] if right_name else _candidates(other)
    found = []
    for bare in (False, True):
        their_keys = [(right, _keys(right, bare)) for right in rights]
        for left in lefts:
            ours = _keys(left, bare)
            for right, theirs in their_keys:
                shared, same_name = ((set(ours) & set(theirs)) - {""}, left.name.casefold() == right.name.casefold())
                # Two runs of serial numbers match whether or not they mean the same.
                if shared and (on or same_name or not all(key.isdecimal() for key in shared) or left.name == "file"):
                    found.append(((len(shared), same_name, not bare), left, right, ours, theirs))
    if not found:
        raise InputError(
            f"No column of {other.source} ({listing(other.names)}) matches one of {table.source} "
            f"({listing(table.names)}). Name the two with --on COLUMN=METADATA_COLUMN."
        )
    return max(found, key=lambda candidate: candidate[0])[1:]


def join(table: Table, other: Table, on: str | None) -> tuple[Table, list[Note]]:
    """Add the other table's columns. Where its rows for one key disagree, the cell is left empty."""
    left, right, ours, theirs = _best_keys(table, other, on)
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, key in enumerate(theirs):
        if key:
            rows_of[key].append(row)
    joined, disputed, present = [], set(), set(ours)
    for column in other.columns:
        cells = column.cells()
        agreed = {key: rows[0] for key, rows in rows_of.items() if len({cells[row] for row in rows}) == 1}
        disputed |= (rows_of.keys() - agreed.keys()) & present
        name = column.name if not table.find(column.name) else f"{column.name} (metadata)"
        if column is not right or name == column.name:
            joined.append(replace(column.take(np.array([agreed.get(key, -1) for key in ours])), name=name, joined=True))
    our_cells, their_cells = left.cells(), right.cells()
    notes = [Note(f"The metadata were joined on {left.name} = {right.name}")]
    for message, cells, keys, wanted in (
        ("Without a row in the metadata", our_cells, ours, present - rows_of.keys()),
        ("Rows of the metadata that match nothing", their_cells, theirs, rows_of.keys() - present),
        ("Listed more than once in the metadata; cells that disagree are left empty", our_cells, ours, disputed),
    ):
        notes += note_on(message, sorted({cell for cell, key in zip(cells, keys, strict=True) if key in wanted}))
    return table.with_columns(joined), notes
