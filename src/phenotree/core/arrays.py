"""Names for array types."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Array: TypeAlias = NDArray[Any]


def read_only(array: Array) -> Array:
    """Return a view that cannot be written through; the caller's array stays writable."""
    view = array.view()
    view.flags.writeable = False
    return view


def aligned_zeros(count: int) -> Ints:
    """Return 32-bit zeros that begin on a cache line, so that no vector straddles two."""
    room = np.zeros(count + 16, np.int32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + count]
