"""The traits of a table."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Floats, Ints
from phenotree.core.errors import InputError
from phenotree.core.notes import Note, note_on
from phenotree.formats.numbers import spelt_number
from phenotree.formats.table import Column, Table
from phenotree.groups.moments import LEAST_FREEDOM, means_and_counts
from phenotree.studies.inputs.columns import holds_numbers, is_identifier
from phenotree.studies.options import comma_separated


@dataclass(frozen=True)
class Traits:
    numeric: list[Column]
    categorical: list[Column]
    ratios: list[tuple[Column, Column]]
    notes: list[Note]


def missing_codes(table: Table, given: Sequence[str], column: Column) -> set[str]:
    codes = set()
    for entry in given:
        name, _, code = str(entry).rpartition("=")
        if not name or table.column(name, "--missing") is column:
            codes.add(code.strip().casefold())
    return codes


def trait_values(table: Table, column: Column, missing: Sequence[str]) -> Floats:
    codes = missing_codes(table, missing, column)
    values = table.strict_numbers(column, codes)
    return np.where(np.isin(values, [spelt_number(code, ".")[0] for code in codes]), np.nan, values)


def _two_columns(table: Table, term: str, marks: str) -> tuple[Column, Column] | None:
    for mark in re.finditer(marks, term):
        first, second = table.find(term[: mark.start()]), table.find(term[mark.end() :])
        if first and second:
            return first, second
    return None


def named_traits(
    table: Table, terms: Sequence[str], reserved: Collection[Column], missing: Sequence[str]
) -> Traits:
    chosen: list[Column] = []
    ratios = []
    for term in comma_separated(terms, table.names):
        if column := table.find(term):
            chosen.append(column)
        elif ends := _two_columns(table, term, r":|\.\.|-"):
            low, high = sorted(map(table.columns.index, ends))
            chosen += [column for column in table.columns[low : high + 1] if column not in reserved]
        elif ratio := _two_columns(table, term, "/"):
            ratios.append(ratio)
        else:
            for part in re.split(r":|\.\.|/", term):
                table.column(part, "--traits")
            raise InputError(
                f"--traits {term!r} is neither a column, a range such as A:B, nor a ratio such as A/B."
            )
    chosen = list(dict.fromkeys(chosen))
    numeric = [
        column for column in chosen if holds_numbers(table, column, missing_codes(table, missing, column))
    ]
    return Traits(numeric, [column for column in chosen if column not in numeric], ratios, [])


def _describes_groups(values: Floats, index: Ints) -> bool:
    """Return whether the column has one value throughout each group, as a group's number or altitude has."""
    means, counts = means_and_counts(values[:, None], index)
    steady = not (np.abs(values - means[index, 0]) > 1e-9 * np.abs(values)).any()
    return bool(
        steady and counts.sum() - np.count_nonzero(counts) >= LEAST_FREEDOM and np.ptp(means[counts > 0]) > 0
    )


def default_traits(table: Table, index: Ints, reserved: Collection[Column], missing: Sequence[str]) -> Traits:
    """Take every numeric column that is measured on the specimen."""
    identifiers, texts, of_groups, numeric = [], [], [], []
    for column in table.columns:
        if column in reserved or column.joined:
            continue
        if is_identifier(table, column):
            identifiers.append(column.name)
        elif not holds_numbers(table, column, missing_codes(table, missing, column)):
            texts.append(column)
        elif _describes_groups(trait_values(table, column, missing), index):
            of_groups.append(column)
        else:
            numeric.append(column)
    if not numeric:
        numeric, of_groups = of_groups, []
    notes = note_on("Columns that are identifiers, not traits", identifiers)
    message = "Columns not used because they are the same throughout each group (--traits takes them)"
    return Traits(numeric, texts, [], notes + note_on(message, (column.name for column in of_groups)))
