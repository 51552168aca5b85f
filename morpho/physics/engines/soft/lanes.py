"""This module gives Numba a type that holds 8 or 16 float32s and compiles to vector (SIMD) instructions.

Numba vectorises loops by itself only when they are long, which would mean simulating many robots at once.
With this type a single robot fills the vector registers.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

# Each lane does the same arithmetic at either width, so only the speed depends on it.
WIDTH = 16 if binding.get_host_cpu_features().get("avx512f") else 8
_ALIGNMENT = 4 * WIDTH
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)

Rows = NDArray[np.float32]  # (rows, WIDTH)


def aligned_rows(values: NDArray[Any]) -> Rows:
    """Return a float32 copy of `values` as rows, none of which straddles two cache lines."""
    spare = np.empty(values.size + WIDTH, np.float32)
    first = -spare.ctypes.data % _ALIGNMENT // 4
    rows = spare[first : first + values.size]
    rows.reshape(values.shape)[...] = values
    return rows.reshape(-1, WIDTH)


class Lanes(types.Type):  # type: ignore[misc]
    """Stands in Numba for one vector register. Each number in it is a lane."""

    def __init__(self) -> None:
        super().__init__(name="Lanes")


lanes = Lanes()


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, _VECTOR)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), order))


def _as_vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Return the arguments as vectors, with each plain number copied into every lane."""
    vectors = []
    for kind, value in zip(signature.args, arguments, strict=True):
        if kind != lanes:
            single = context.cast(builder, value, kind, types.float32)
            vector = builder.insert_element(ir.Constant(_VECTOR, None), single, ir.IntType(32)(0))
            value = _shuffle(builder, vector, [0] * WIDTH)
        vectors.append(value)
    return vectors


def _define_operator(operation: Callable[..., Any], instruction: str) -> None:
    @type_callable(operation)
    def infer(context: Any) -> Callable[[Any, Any], Lanes | None]:
        return lambda left, right: lanes if lanes in (left, right) else None

    @lower_builtin(operation, Lanes, Lanes)
    @lower_builtin(operation, Lanes, types.Number)
    @lower_builtin(operation, types.Number, Lanes)
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # "contract" allows fused multiply-adds, and no other change to the arithmetic.
        return getattr(builder, instruction)(
            *_as_vectors(context, builder, signature, arguments), flags=["contract"]
        )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _chooser(comparison: str) -> Any:
    """Return a function that keeps, in each lane, the left value if `comparison` holds, else the right."""

    @intrinsic
    def choose(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first, second = _as_vectors(context, builder, signature, arguments)
            return builder.select(builder.fcmp_ordered(comparison, first, second), first, second)

        return lanes(left, right), generate

    return choose


minimum = _chooser("<")
maximum = _chooser(">")


@intrinsic
def sqrt(typing: Any, value: Any) -> Any:
    """Return the square root of each lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f32"), arguments
        )

    return lanes(lanes), generate


@intrinsic
def not_above(typing: Any, value: Any, limit: Any) -> Any:
    """Return an integer with a bit set for each lane that is at or below `limit`, or is NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_unordered("<=", *_as_vectors(context, builder, signature, arguments))
        return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(value, limit), generate


@intrinsic(prefer_literal=True)
def add_partner(typing: Any, value: Any, bit: Any) -> Any:
    """Add to each lane the lane whose number differs in `bit`. Both get exactly the same sum."""
    if not isinstance(bit, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        partners = _shuffle(builder, arguments[0], [lane ^ bit.literal_value for lane in range(WIDTH)])
        return builder.fadd(arguments[0], partners)

    return lanes(lanes, bit), generate


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def load(typing: Any, rows: Any, row: Any) -> Any:
    """Return one row of an array as lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, arguments), align=4)

    return lanes(rows, types.intp), generate


@intrinsic
def store(typing: Any, rows: Any, row: Any, value: Any) -> Any:
    """Write lanes into one row of an array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row_pointer(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(rows, types.intp, lanes), generate
