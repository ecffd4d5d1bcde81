"""A study of families: its pictures and its pairs, from a table or a KinFaceW folder."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from phenotree.core.arrays import Floats, Ints
from phenotree.core.errors import InputError
from phenotree.core.kinship import KinPairs
from phenotree.core.notes import Note, counted, listing, note_on
from phenotree.formats.delimited import find_delimiter, split_lines
from phenotree.formats.kinfacew import is_kinfacew, read_kinfacew
from phenotree.formats.numbers import spelt_number
from phenotree.formats.table import Table
from phenotree.formats.text import WORKBOOKS, file_kind, read_document
from phenotree.groups.moments import members
from phenotree.resampling.draws import generator
from phenotree.resampling.folds import cross_validation
from phenotree.resemblance.model import GRID
from phenotree.studies.inputs.categories import is_female, is_male, tidy_labels
from phenotree.studies.inputs.columns import SEX_NAMES
from phenotree.studies.inputs.sources import is_path, read_side_table

_ROLES = {
    "father": "father",
    "mother": "mother",
    "parent": "parent",
    "son": "son",
    "daughter": "daughter",
    "child": "child",
    "offspring": "child",
}
_BY_SEX = {"parent": ("father", "mother"), "child": ("son", "daughter")}
_PARENTS = ("father", "mother", "parent")


@dataclass(frozen=True)
class Families:
    paths: list[Path]
    family: Ints
    roles: list[str]
    official: KinPairs | None
    """A benchmark's own pairs and folds."""
    notes: list[Note]


def _table_in(folder: Path) -> Path:
    tables = [path for path in sorted(folder.iterdir()) if file_kind(path) in (".csv", ".tsv", *WORKBOOKS)]
    if len(tables) != 1:
        raise InputError(
            f"{folder} is no KinFaceW folder, and holds {len(tables)} tables. Give the path of the table of families."
        )
    return tables[0]


def _roles(table: Table) -> list[str]:
    column, sexes = table.column("role", "a table of families"), table.first_named(SEX_NAMES)
    roles = []
    for row, (cell, sex) in enumerate(zip(column.cells(), sexes.cells() if sexes else [""] * len(table), strict=True)):
        if not (role := _ROLES.get(cell.casefold())):
            raise table.error(row, column, f"{cell!r} is no role. Write one of: {listing(_ROLES)}.")
        if (role in ("father", "son") and is_female(sex)) or (role in ("mother", "daughter") and is_male(sex)):
            raise table.error(row, column, f"a {role} has the sex {sex!r}. Correct one of the two.")
        roles.append(_BY_SEX[role][is_female(sex)] if role in _BY_SEX and (is_male(sex) or is_female(sex)) else role)
    return roles


def read_families(source: Any) -> Families:
    if is_path(source) and Path(source).is_dir():
        if is_kinfacew(Path(source)):
            paths, family, pairs = read_kinfacew(Path(source))
            return Families(paths, family, [], pairs, [])
        source = _table_in(Path(source))
    table, folder = read_side_table(source), Path(source).parent if is_path(source) else Path()
    names, notes = tidy_labels(table.column("family", "a table of families").cells(), "family")
    images = table.first_named(("image", "file", "path", "photo")) or table.column("image", "a table of families")
    rows = list(zip(names, _roles(table), (cell.replace("\\", "/") for cell in images.cells()), strict=True))
    notes += note_on(
        "Rows left out for lacking a family or an image",
        (table.where(at) for at, row in enumerate(rows) if not all(row)),
    )
    kept = sorted({row for row in rows if all(row)})
    seen: dict[str, tuple[str, str, str]] = {}
    for row in kept:
        if seen.setdefault(row[2], row) != row:
            raise InputError(
                f"{table.source} lists {row[2]} twice, in another family or role. Give each picture one row."
            )
    family = np.unique([name for name, _, _ in kept], return_inverse=True)[1]
    return Families([folder / image for _, _, image in kept], family, [role for _, role, _ in kept], None, notes)


def _strangers(pairs: KinPairs, rng: np.random.Generator) -> Ints:
    """For each kin pair, pick another of its fold and relation from another family, or -1.

    Each is picked about once.
    """
    picked = np.full(len(pairs), -1)
    for rows in members(np.unique(np.char.add(pairs.relation, pairs.fold.astype(str)), return_inverse=True)[1]):
        rows = rows[np.lexsort((rng.random(len(rows)), rng.random(pairs.family.max() + 1)[pairs.family[rows]]))]
        # With families in runs, a step of the longest run leaves every family.
        others = np.roll(rows, np.bincount(pairs.family[rows]).max())
        picked[rows] = np.where(pairs.family[others] != pairs.family[rows], others, -1)
    return picked


def make_pairs(families: Families, usable: list[bool], folds: int, seed: int) -> tuple[KinPairs, list[Note]]:
    """Pair every parent with every child of a family, and give each such pair a stranger's child from the same fold."""
    if (official := families.official) is not None:
        return official.take(np.array(usable)[official.parent] & np.array(usable)[official.child]), []
    roles, kin = families.roles, []
    for rows in members(families.family):
        present = [row for row in rows.tolist() if usable[row]]
        kin += [(a, b) for a, b in product(present, present) if roles[a] in _PARENTS and roles[b] not in _PARENTS]
    parent, child = np.array(kin, int).reshape(-1, 2).T
    family = np.unique(families.family[child], return_inverse=True)[1]
    if folds < 3 or family.max(initial=0) + 1 < 2 * folds:
        raise InputError(
            f"Give 3 or more --folds, and at least {2 * folds} families that have both a parent and a child."
        )
    fold = np.empty(len(kin), int)
    for number, held in enumerate(cross_validation(np.zeros(len(kin), int), family, folds, 1, seed)):
        fold[held.test] = number
    pairs = KinPairs(
        parent, child, np.ones(len(kin), bool), np.array([f"{roles[a]}-{roles[b]}" for a, b in kin]), family, fold
    )
    picked = _strangers(pairs, generator(seed, "strangers"))
    kept = np.flatnonzero(picked >= 0)
    both = pairs.take(np.tile(kept, 2))
    both.parent[len(kept) :], both.kin[len(kept) :] = parent[picked[kept]], False
    alone = sorted(set(np.flatnonzero(usable).tolist()) - {*parent.tolist(), *child.tolist()})
    notes = note_on(
        "Pictures left out for having no parent or child in the study", (families.paths[row].name for row in alone)
    )
    if len(kept) < len(kin):
        notes.append(
            Note(
                f"{counted(len(kin) - len(kept), 'pair')} left out for want of a "
                "stranger of the same relation in the same fold"
            )
        )
    return both, notes


def read_region_weights(source: Any) -> Floats:
    """Read a square grid of weights, laid over the picture from its top left."""
    if is_path(source):
        document = read_document(source)
        rows = split_lines(document.lines(), find_delimiter(document))
        source = [[spelt_number(cell, ".")[0] for cell in cells] for cells in rows if any(cells)]
    square = len(source) in (2, 4, 8) and all(len(row) == len(source) for row in source)
    grid = np.array(source if square else [[-1]], float)
    if not (np.isfinite(grid).all() and grid.min() >= 0 and grid.any()):
        raise InputError(
            "--weights needs a grid of 2, 4 or 8 rows and as many columns, of numbers from 0 up, with no header."
        )
    return np.kron(grid, np.ones((GRID // len(grid),) * 2)).ravel()
