"""Reads decimal numbers inside kernels, where Python's ``float`` cannot be called."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from phenotree.core.arrays import Bytes, Floats
from phenotree.core.kernel import inlined, step, u64

PLUS, COMMA, MINUS, POINT, ZERO = b"+,-.0"
_LOWER_E, _UPPER_E = b"eE"
_REACH = 290
_MOST_EXACT = 22  # 10**22 is the last power of ten that a float holds exactly


def _powers_of_ten() -> Floats:
    """Return each power as a float and the remainder that the float misses."""
    table = np.empty((2 * _REACH + 1, 2))
    for exponent in range(-_REACH, _REACH + 1):
        top, bottom = 10 ** max(exponent, 0), 10 ** max(-exponent, 0)
        near_top, near_bottom = (top / bottom).as_integer_ratio()
        remainder = (top * near_bottom - near_top * bottom) / (bottom * near_bottom)
        table[exponent + _REACH] = top / bottom, remainder
    return table


_POWERS = _powers_of_ten()


def _define_fused_multiply_add(context: Any, a: Any, b: Any, c: Any) -> Any:
    signature = types.float64(types.float64, types.float64, types.float64)
    return signature, lambda context, builder, signature, arguments: builder.fma(*arguments)


_fused_multiply_add = intrinsic(_define_fused_multiply_add)


@step
def _scale(digits: int, exponent: int) -> float:
    """Return ``digits * 10**exponent``, worked in twice the precision so that it rounds as ``float`` does."""
    held = min(max(exponent, -_REACH), _REACH)
    power, remainder = _POWERS[held + _REACH, 0], _POWERS[held + _REACH, 1]
    high = np.float64(digits)
    low = np.float64(digits - np.int64(high))
    product = high * power
    value = product + (_fused_multiply_add(high, power, -product) + (high * remainder + low * power))
    return value * _POWERS[min(max(exponent - held, -_REACH), _REACH) + _REACH, 0]  # type: ignore[no-any-return]


@inlined
def _digit(data: Bytes, at: int) -> int:
    """Return the digit's value, or 10 or more for any other byte."""
    return (data[u64(at)] - ZERO) & 255  # type: ignore[no-any-return]


@inlined
def read_decimal(data: Bytes, start: int, comma_is_point: bool) -> tuple[float, int]:
    """Return the number at ``start`` and the position after it, which is ``start`` if there is none.

    ``data`` must end in a byte that no number holds, such as a newline.
    """
    negative = data[start] == MINUS
    first = start + 1 if negative or data[start] == PLUS else start
    at, digits, exponent = first, 0, 0
    while _digit(data, at) < 10:
        if digits < 10**17:
            digits = digits * 10 + _digit(data, at)
        else:
            exponent += 1
        at += 1
    if data[at] == POINT or (comma_is_point and data[at] == COMMA):
        at += 1
        first += 1
        while _digit(data, at) < 10:
            if digits < 10**17:
                digits = digits * 10 + _digit(data, at)
                exponent -= 1
            at += 1
    if at == first:
        return np.nan, start
    if data[at] == _LOWER_E or data[at] == _UPPER_E:
        sign = data[at + 1]
        ahead = at + 2 if sign == MINUS or sign == PLUS else at + 1  # noqa: SIM109
        written = 0
        while _digit(data, ahead) < 10:
            written = min(written * 10 + _digit(data, ahead), 9999)
            ahead += 1
            at = ahead
        exponent += -written if sign == MINUS else written
    if digits < 2**53 and -_MOST_EXACT <= exponent <= 0:
        value = digits / _POWERS[_REACH - exponent, 0]
    else:
        value = _scale(digits, exponent)
    return -value if negative else value, at
