"""A vector of LANES floats for Numba kernels.

LLVM's own vectoriser gives up on loops as short as a row of tags. With this type a kernel says
which values share a register, and LLVM picks the instructions for the CPU at hand. Arithmetic and
comparisons take a vector on the left, and a vector or a scalar on the right.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16 if binding.get_host_cpu_features().get("avx512f") else 8
_INDEX = ir.IntType(32)
Emit = Callable[[Any, Any, Any], Any]  # (builder, a, b) -> the instructions' result


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, LANES), lanes))


def _broadcast(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, scalar, _INDEX(0)), [0] * LANES)


def _constant(kind: Any, value: float) -> Any:
    return ir.Constant(kind, [value] * LANES)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


# Memory. Each access takes (matrix, row, column), and none checks the row.


def _locate(context: Any, builder: Any, signature: Any, args: Any) -> tuple[Any, Any]:
    """A vector pointer to matrix[row, column], and which of its lanes lie within the row."""
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, args[0])
    index = [context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, kind, matrix, index)
    room = builder.trunc(builder.sub(builder.extract_value(matrix.shape, 1), index[1]), _INDEX)
    lanes = ir.Constant(ir.VectorType(_INDEX, LANES), list(range(LANES)))
    return (
        builder.bitcast(pointer, context.get_value_type(Vector(kind.dtype)).as_pointer()),
        builder.icmp_signed("<", lanes, _broadcast(builder, room)),
    )


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + LANES], where rows are padded to whole vectors."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_locate(context, builder, signature, args)[0], align=1)

    return Vector(matrix.dtype)(matrix, row, column), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _locate(context, builder, signature, args)[0], align=1)

    return types.void(matrix, row, column, Vector(matrix.dtype)), generate


@intrinsic
def load_scores(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`load` from rows that are not padded: lanes past the row's end are -inf."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, within = _locate(context, builder, signature, args)
        kind = context.get_value_type(signature.return_type)
        name = f"llvm.masked.load.v{LANES}f{matrix.dtype.bitwidth}.p0"
        return _call(builder, name, kind, pointer, _INDEX(1), within, _constant(kind, -math.inf))

    return Vector(matrix.dtype)(matrix, row, column), generate


@intrinsic
def store_within(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """`store` into rows that are not padded: lanes past the row's end are left out."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer, within = _locate(context, builder, signature, args)
        name = f"llvm.masked.store.v{LANES}f{matrix.dtype.bitwidth}.p0"
        _call(builder, name, ir.VoidType(), args[3], pointer, _INDEX(1), within)

    return types.void(matrix, row, column, Vector(matrix.dtype)), generate


@intrinsic
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start to bring matrix[row, column] into the cache."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = builder.bitcast(_locate(context, builder, signature, args)[0], cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, *map(_INDEX, (0, 3, 1)))

    return types.void(matrix, row, column), generate


@intrinsic
def filled(_: Any, matrix: Any, value: Any) -> Any:
    """A vector of the matrix's type, with the value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _broadcast(builder, context.cast(builder, args[1], value, matrix.dtype))

    return Vector(matrix.dtype)(matrix, value), generate


# Arithmetic


def _lane_by_lane(emit: Emit, dtype: Any = None) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            a, b = args
            if right != left:
                b = _broadcast(builder, context.cast(builder, b, right, left.dtype))
            return emit(builder, a, b)

        return Vector(dtype or left.dtype)(left, right), generate

    return apply


def _across_lanes(emit: Emit) -> Any:
    @intrinsic
    def reduce(_: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value, distance = args[0], LANES
            while distance := distance // 2:
                partners = [lane ^ distance for lane in range(LANES)]
                value = emit(builder, value, _shuffle(builder, value, partners))
            return builder.extract_element(value, _INDEX(0))

        return vector.dtype(vector), generate

    return reduce


def _define(symbol: Any, emit: Emit, dtype: Any = None) -> None:
    apply = _lane_by_lane(emit, dtype)
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Vector) else None)


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=["contract"])


def _multiply(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b, flags=["contract"])


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


_define(operator.add, _add)
_define(operator.mul, _multiply)
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), types.boolean)
_define(operator.eq, lambda builder, a, b: builder.fcmp_ordered("==", a, b), types.boolean)
maximum, sum_of, max_of = _lane_by_lane(_larger), _across_lanes(_add), _across_lanes(_larger)


@intrinsic
def bits(_: Any, comparison: Any) -> Any:
    """An integer with a bit set for each lane in which a comparison holds."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(comparison), generate


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.sqrt.v{LANES}f{vector.dtype.bitwidth}", args[0].type, args[0])

    return vector(vector), generate


@intrinsic
def exp(_: Any, vector: Any) -> Any:
    """exp(x) = 2^n exp(x - n ln 2), for x <= 0. A result too small for a normal float is 0."""
    limits = np.finfo(vector.dtype.name)
    terms = 8 if limits.bits == 32 else 14  # of Taylor's series, to reach the type's precision
    # Adding this rounds to a whole number, and leaves the exponent of 2^n in the lowest bits.
    rounder = 1.5 * 2**limits.nmant + limits.maxexp - 1

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x, floats = args[0], args[0].type
        integers = ir.VectorType(ir.IntType(limits.bits), LANES)

        def times_plus(a: Any, b: Any, c: Any) -> Any:
            b, c = (_constant(floats, v) if isinstance(v, float) else v for v in (b, c))
            return _add(builder, _multiply(builder, a, b), c)

        rounded = times_plus(x, 1 / math.log(2), rounder)
        n = builder.fsub(rounded, _constant(floats, rounder))
        rest = times_plus(n, 2.1219444005469058e-4, times_plus(n, -0.693359375, x))  # ln 2, split
        series = _constant(floats, 0.0)
        for power in reversed(range(terms)):
            series = times_plus(series, rest, 1 / math.factorial(power))
        scale = builder.shl(builder.bitcast(rounded, integers), _constant(integers, limits.nmant))
        result = builder.fmul(series, builder.bitcast(scale, floats))
        too_small = builder.fcmp_ordered("<", x, _constant(floats, math.log(limits.tiny)))
        return builder.select(too_small, _constant(floats, 0.0), result)

    return vector(vector), generate
