"""Labelled pairs of a parent and a child."""

from dataclasses import dataclass, fields

from phenotree.core.arrays import Array, Bools, Ints


@dataclass(frozen=True)
class KinPairs:
    """One entry a pair. ``parent`` and ``child`` are positions in a list of pictures."""

    parent: Ints
    child: Ints
    kin: Bools
    relation: Array
    """Such as ``father-son``."""
    family: Ints
    """The child's, numbered from 0."""
    fold: Ints

    def take(self, which: Array) -> "KinPairs":
        return KinPairs(*(getattr(self, one.name)[which] for one in fields(self)))

    def __len__(self) -> int:
        return len(self.kin)
