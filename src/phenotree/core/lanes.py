"""Sixteen numbers at a time, for kernels whose loops are too short for LLVM to vectorise well.

A value of ``Lanes`` supports ``+ - * / | < ==`` with another of its kind or with a plain number.
LLVM maps it onto whatever vector registers the machine has. All of this works only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


register_model(Lanes)(_Model)
_INTS, _FLOATS, _MASK = Lanes(types.int32), Lanes(types.float64), Lanes(types.boolean)
_INDEX = ir.IntType(32)


def _intrinsic(define: Callable[..., Any]) -> Callable[..., Any]:
    made: Callable[..., Any] = intrinsic(define)
    return made


def _spread(context: Any, builder: Any, value: Any, kind: Any, to: Lanes) -> Any:
    """Return ``value`` as lanes, repeating it if it is a plain number."""
    if isinstance(kind, Lanes):
        return value
    blank = ir.Constant(context.get_value_type(to), ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, kind, to.dtype), _INDEX(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(_INDEX, LANES), None))


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    cell = builder.gep(context.make_array(kind)(context, builder, array).data, [at])
    return builder.bitcast(cell, context.get_value_type(Lanes(kind.dtype)).as_pointer())


def _compare(builder: Any, symbol: str, a: Any, b: Any) -> Any:
    is_integer = isinstance(a.type.element, ir.IntType)
    return builder.icmp_signed(symbol, a, b) if is_integer else builder.fcmp_ordered(symbol, a, b)


def _define(function: Any, on_ints: Any, on_floats: Any = None, result: Lanes | None = None) -> None:
    def infer(a: Any, b: Any) -> Any:
        kinds = {kind for kind in (a, b) if isinstance(kind, Lanes)}
        return (result or kinds.pop()) if len(kinds) == 1 else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = next(kind for kind in signature.args if isinstance(kind, Lanes))
        a, b = (_spread(context, builder, *pair, kind) for pair in zip(values, signature.args, strict=True))
        return (on_floats if kind == _FLOATS and on_floats else on_ints)(builder, a, b)

    type_callable(function)(lambda context: infer)
    for kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(function, *kinds)(lower)


def lower(a: Any, b: Any) -> Any:
    """The smaller in each lane."""


def higher(a: Any, b: Any) -> Any:
    """The larger in each lane."""


_define(operator.add, ir.IRBuilder.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.lt, lambda builder, a, b: _compare(builder, "<", a, b), result=_MASK)
_define(operator.eq, lambda builder, a, b: _compare(builder, "==", a, b), result=_MASK)
_define(lower, lambda builder, a, b: builder.select(_compare(builder, "<", a, b), a, b))
_define(higher, lambda builder, a, b: builder.select(_compare(builder, ">", a, b), a, b))


@_intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """Read ``array[at : at + LANES]``, unchecked."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return Lanes(array.dtype)(array, types.int64), build


@_intrinsic
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Set ``array[at : at + LANES]``, unchecked, to lanes or to one number."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        spread = _spread(context, builder, values[2], lanes, Lanes(array.dtype))
        builder.store(spread, _address(context, builder, array, *values[:2]), align=4)

    return types.none(array, types.int64, lanes), build


@_intrinsic
def look_up(typing: Any, table: Any, positions: Any) -> Any:
    """Read ``table[positions]``, unchecked."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(table)(context, builder, values[0]).data
        found = ir.Constant(context.get_value_type(signature.return_type), ir.Undefined)
        for lane in map(_INDEX, range(LANES)):
            at = builder.zext(builder.extract_element(values[1], lane), ir.IntType(64))
            found = builder.insert_element(found, builder.load(builder.gep(data, [at])), lane)
        return found

    return Lanes(table.dtype)(table, positions), build


@_intrinsic
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Choose lane by lane. ``otherwise`` may be a plain number only if ``chosen`` is not."""
    kind = chosen if isinstance(chosen, Lanes) else otherwise

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = (
            _spread(context, builder, values[1], chosen, kind),
            _spread(context, builder, values[2], otherwise, kind),
        )
        return builder.select(values[0], a, b)

    return kind(mask, chosen, otherwise), build


@_intrinsic
def repeat(typing: Any, number: Any) -> Any:
    """Return 32-bit lanes that all hold this number."""
    return _INTS(number), lambda context, builder, _, values: _spread(context, builder, values[0], number, _INTS)


@_intrinsic
def to_floats(typing: Any, lanes: Any) -> Any:
    return _FLOATS(_INTS), lambda context, builder, _, values: builder.sitofp(*values, context.get_value_type(_FLOATS))


@_intrinsic
def to_ints(typing: Any, lanes: Any) -> Any:
    return _INTS(_FLOATS), lambda context, builder, _, values: builder.fptosi(*values, context.get_value_type(_INTS))


@_intrinsic
def least(typing: Any, lanes: Any) -> Any:
    """Return the smallest of the 32-bit lanes."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_INDEX, [values[0].type])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.smin.v{LANES}i32")
        return builder.call(reduce, values)

    return types.int32(_INTS), build
