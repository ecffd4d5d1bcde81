"""What every method takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from phenotree.core.arrays import Array, Floats, Ints

SIDE, PATCH = 64, 8
GRID = SIDE // PATCH

Scorer = Callable[[Ints, Ints], Floats]
"""From the pictures of parents and children to a score for each pair, which is above 0 for kin."""


@dataclass(frozen=True)
class Faces:
    patches: Array
    """Pictures by regions by pixels, in float32."""
    vectors: list[Floats]
    """For each encoder, a row a picture."""
    family: Ints
    weights: Floats | None
    """The user's weight for each region."""
    seed: int
    epochs: int


@dataclass(frozen=True)
class Fitted:
    score: Scorer
    unweighted: Scorer | None = None
    """The same model without weights for regions, where it has them."""
    filters: Floats | None = None
    """Factors by parent and child by pixels."""


def as_patches(pictures: Array) -> Array:
    """Cut pictures by rows by columns by channels into the regions of the grid."""
    tiles = pictures.reshape(len(pictures), GRID, PATCH, GRID, PATCH, -1).transpose(0, 1, 3, 2, 4, 5)
    return np.ascontiguousarray(tiles, np.float32).reshape(len(pictures), GRID * GRID, -1)


def in_blocks(work: Callable[[Ints, Ints], Array], parents: Ints, children: Ints, size: int = 256) -> Array:
    return np.concatenate(
        [work(parents[at : at + size], children[at : at + size]) for at in range(0, len(parents), size)]
    )
