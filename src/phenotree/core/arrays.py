"""Names for array types."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Array: TypeAlias = NDArray[Any]


def read_only(array: Array) -> Array:
    """Return a view that cannot be written through; the caller's array stays writable."""
    view = array.view()
    view.flags.writeable = False
    return view


def row_contents(values: Floats) -> Array:
    """Return each row as one opaque item, equal for equal rows."""
    plain = np.add(values.reshape(len(values), -1), 0.0, order="C")  # -0.0 becomes 0.0
    plain[np.isnan(plain)] = np.nan
    return plain.view(f"V{8 * plain.shape[1]}")[:, 0]


def content_order(values: Floats) -> Ints:
    """Return an order of the rows that depends only on what they hold."""
    return np.argsort(row_contents(values), kind="stable")


def aligned_zeros(count: int) -> Ints:
    """Return 32-bit zeros that begin on a cache line, so that no vector straddles two."""
    room = np.zeros(count + 16, np.int32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + count]
