"""What each column of a table is for."""

import re
from collections.abc import Collection

import numpy as np

from phenotree.core.errors import InputError
from phenotree.core.notes import listing
from phenotree.formats.table import Column, Table

GROUP_NAMES = ("group", "population", "species", "taxon", "pop", "folder")
SEX_NAMES = ("sex", "gender")
SIZE_NAMES = ("n", "sample size", "samplesize", "n specimens", "specimens")
LATITUDE_NAMES = ("latitude", "lat", "decimalLatitude")
LONGITUDE_NAMES = ("longitude", "lon", "long", "lng", "decimalLongitude")

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#")
_ALWAYS_IDENTIFIES = {"id", "voucher", "catalog", "catalogue", "accession", "barcode", "uuid", "date", "unnamed", "#"}
_THINGS = "specimen spec sample individual ind subject record row case serial museum cat field image photo file path"
_PLACES = "pop population group site species taxon locality plot"
_OCCASIONS = "year month day collected collection measured timestamp observer collector batch replicate obs"
_NUMBERINGS = "no nr num number sno code index name label key"
_LABEL_WORDS = frozenset(f"{_THINGS} {_PLACES} {_OCCASIONS} {_NUMBERINGS}".split())


def holds_numbers(table: Table, column: Column, missing: Collection[str] = ()) -> bool:
    """Return whether numbers outnumber other text. The few other cells are then slips, to be reported."""
    values = table.numbers(column, missing)
    return bool(np.isfinite(values).sum() >= np.isinf(values).sum())


def named_as_identifier(name: str) -> bool:
    words = {word.lower() for word in _WORDS.findall(name)}
    if words & _ALWAYS_IDENTIFIES or re.fullmatch(r"(?i)column 1|(pop|spec|specimen|sample|cat|ind)(id|no|num)", name):
        return True
    return bool(words) and words <= _LABEL_WORDS and not re.search(r"\d", name)


def is_identifier(table: Table, column: Column) -> bool:
    """Return whether the column is named like a label, or holds a run of serial numbers."""
    if named_as_identifier(column.name):
        return True
    values = table.numbers(column)
    if len(values) < 6 or not np.isfinite(values).all() or (values[:20] % 1).any():
        return False
    steps = np.diff(np.sort(values))
    return bool(steps.min() >= 1 and np.mean(steps == 1) >= (0.8 if len(values) > 30 else 1))


def group_column(table: Table, name: str | None) -> Column:
    if name:
        return table.column(name, "--group")
    named = [
        column for column in map(table.find, GROUP_NAMES) if column and (column.name != "folder" or any(column.cells()))
    ]
    texts = [
        column for column in table.columns if not holds_numbers(table, column) and column.name.lower() not in SEX_NAMES
    ]
    labels = [column for column in texts if not named_as_identifier(column.name)]
    # What the user calls group, or else the folders that they sorted pictures into, needs no asking.
    candidates = (
        [column for column in named if column.name.lower() in ("group", "folder")][:1] or named or labels or texts
    )
    if len(candidates) != 1:
        choices = listing([column.name for column in candidates] or table.names, 20)
        raise InputError(f"Say which column of {table.source} names the groups, with --group. Candidates: {choices}.")
    return candidates[0]


def id_column(table: Table) -> Column | None:
    """Return the column that best tells the specimens apart."""
    named = [column for column in table.columns if named_as_identifier(column.name) and not column.joined]
    distinct = {column: len(set(column.cells())) / len(table) for column in named}
    usable = [column for column in named if distinct[column] > 0.9]
    return max(usable, key=lambda column: not holds_numbers(table, column), default=None)
