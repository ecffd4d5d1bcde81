"""Digitised points."""

from dataclasses import dataclass, field

from phenotree.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Landmarks:
    coordinates: Floats
    """Specimens by points by dimensions, with any scale applied and curves after the fixed points. NaN is missing."""
    ids: tuple[str, ...]
    attributes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """What else the file says of each specimen, such as ``image`` or ``group``."""
    curves: tuple[range, ...] = ()
    """The points of each curve."""

    def __repr__(self) -> str:
        return "<Landmarks of {} specimens, {} points in {}D>".format(*self.coordinates.shape)
