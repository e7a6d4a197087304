"""A vector of LANES floats for Numba kernels.

LLVM's own vectoriser gives up on loops as short as a row of tags. With this type a kernel says
which values share a register, and LLVM picks the instructions for the CPU at hand. Vectors add and
multiply with each other and with scalars. Nothing checks bounds: rows are padded to whole vectors.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_INDEX = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """A vector pointer to matrix[row, column], which are the first three arguments."""
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, args[0])
    index = [context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, kind, matrix, index)
    return builder.bitcast(pointer, context.get_value_type(Vector(kind.dtype)).as_pointer())


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + LANES]"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=1)

    return Vector(matrix.dtype)(matrix, row, column), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """matrix[row, column : column + LANES] = vector"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args), align=1)

    return types.void(matrix, row, column, Vector(matrix.dtype)), generate


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, LANES), lanes))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if kind == vector:
        return value
    scalar = context.cast(builder, value, kind, vector.dtype)
    empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, scalar, _INDEX(0)), [0] * LANES)


def _lane_by_lane(emit: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, args[0], _broadcast(context, builder, args[1], right, left))

        return left(left, right), generate

    return apply


def _across_lanes(emit: Callable[[Any, Any, Any], Any]) -> Any:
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


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=["contract"])


def _multiply(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b, flags=["contract"])


def _divide(builder: Any, a: Any, b: Any) -> Any:
    return builder.fdiv(a, b)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _define(symbol: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    apply = _lane_by_lane(emit)
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Vector) else None)


_define(operator.add, _add)
_define(operator.mul, _multiply)
_define(operator.truediv, _divide)
maximum, minimum = _lane_by_lane(_larger), _lane_by_lane(_smaller)
sum_of, max_of, min_of = _across_lanes(_add), _across_lanes(_larger), _across_lanes(_smaller)
