"""A matrix of traits with groups and covariates, whatever it was measured from."""

from collections.abc import Iterable, Mapping
from copy import copy

import numpy as np
from numpy.typing import ArrayLike

from phenotree.core.arrays import Array, Floats, Ints, content_order, read_only
from phenotree.core.errors import InputError
from phenotree.core.labels import checked_labels, label_key


class Specimens:
    """One row a specimen, one column a trait. NaN is a missing value.

    Attributes:
        values: Specimens by traits, read-only.
        groups: The group of each specimen.
        traits: The name of each column.
        ids: A name for each specimen, used in messages; for photographs, the path in their folder.
        covariates: Numbers to adjust for, by name. A category is coded 0 and 1; NaN is unknown.
        same_unit: Whether all traits share one unit, as coordinates and embeddings do. Such traits are
            never scaled one by one.
        levels: The states of each categorical trait, whose values are positions among them.
        rows: Where each specimen stood before any were left out or sorted.
        group_labels: The distinct groups, sorted.
        group_index: Each specimen's position in ``group_labels``.
    """

    values: Floats
    group_index: Ints

    def __init__(
        self,
        values: ArrayLike,
        groups: Iterable[object],
        traits: Iterable[object] | None = None,
        ids: Iterable[object] | None = None,
        covariates: Mapping[str, ArrayLike] | None = None,
        same_unit: bool = False,
    ) -> None:
        self.same_unit = same_unit
        self.levels: Mapping[str, tuple[str, ...]] = {}
        try:
            self.values = read_only(np.ascontiguousarray(values, dtype=np.float64))
            self.covariates = {name: np.array(column, float) for name, column in (covariates or {}).items()}
        except (TypeError, ValueError) as error:
            raise InputError(f"Traits and covariates must be numbers ({error}).") from None
        if self.values.ndim != 2 or not self.values.size or np.isinf(self.values).any():
            raise InputError("Traits must be an array of specimens by traits, finite or NaN.")
        rows, columns = self.values.shape
        self.rows: Ints = np.arange(rows)
        self.groups = tuple(map(str, groups))
        self.ids = tuple(map(str, range(1, rows + 1) if ids is None else ids))
        self.traits = tuple(map(str, range(1, columns + 1) if traits is None else traits))
        sizes = {len(self.groups), len(self.ids), *map(len, self.covariates.values())}
        if sizes != {rows} or len(self.traits) != columns:
            raise InputError(
                f"There are {rows} specimens of {columns} traits. "
                "Give one group, id and covariate value a specimen, and one name a trait."
            )
        ordered = sorted(set(self.groups), key=label_key)
        self.group_labels = checked_labels(ordered, "The list of groups")
        position = {label: index for index, label in enumerate(self.group_labels)}
        self.group_index = read_only(np.array([position[group] for group in self.groups]))

    @property
    def group_sizes(self) -> Ints:
        return np.bincount(self.group_index)

    def take(self, rows: Array | None = None, columns: Array | None = None) -> "Specimens":
        """Return these rows and columns, given as positions or as masks."""
        kept_rows = np.arange(len(self))[slice(None) if rows is None else rows]
        kept_columns = np.arange(len(self.traits))[slice(None) if columns is None else columns]
        values = self.values if rows is None else self.values.take(kept_rows, axis=0)
        taken = Specimens(
            values if columns is None else values.take(kept_columns, axis=1),
            [self.groups[row] for row in kept_rows.tolist()],
            [self.traits[column] for column in kept_columns.tolist()],
            [self.ids[row] for row in kept_rows.tolist()],
            {name: column[kept_rows] for name, column in self.covariates.items()},
            self.same_unit,
        )
        taken.rows, taken.levels = self.rows[kept_rows], self.levels
        return taken

    def with_values(self, values: Floats, traits: Iterable[str] | None = None) -> "Specimens":
        changed = copy(self)
        changed.traits = self.traits if traits is None else tuple(traits)
        changed.values = read_only(np.ascontiguousarray(values))
        return changed

    def in_standard_order(self) -> "Specimens":
        """Sort by group and then by content, so that no result depends on the order of the input."""
        order = content_order(np.column_stack([self.values, *self.covariates.values()]))
        return self.take(order[np.argsort(self.group_index[order], kind="stable")])

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<{len(self)} Specimens of {len(self.traits)} traits in {len(self.group_labels)} groups>"
