"""This module gives Numba a type that holds 8 or 16 float32s and compiles to vector (SIMD) instructions.

Numba vectorises loops by itself only when they are long and simple. With this type the cells of one soft
robot, or a rigid robot in each lane, fill the vector registers.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model, type_callable
from numpy.typing import NDArray

# Each lane does the same arithmetic at either width, so only the speed depends on it.
WIDTH = 16 if binding.get_host_cpu_features().get("avx512f") else 8
ALIGNMENT = 4 * WIDTH
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_LANE_NUMBER = ir.IntType(32)

Rows = NDArray[np.float32]  # (rows, WIDTH)


def aligned_rows(values: NDArray[Any]) -> Rows:
    """Return a float32 copy of `values` as rows, none of which straddles two cache lines."""
    rows = aligned_zeros(values.size, np.dtype(np.float32))
    rows.reshape(values.shape)[...] = values
    return rows.reshape(-1, WIDTH)


def aligned_zeros(count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Return an array of zeros whose address is a multiple of a vector's size."""
    size = count * dtype.itemsize
    spare = np.zeros(size + ALIGNMENT, np.uint8)
    first = -spare.ctypes.data % ALIGNMENT
    return spare[first : first + size].view(dtype)


class Lanes(types.Type):  # type: ignore[misc]
    """Stands in Numba for one vector register. Each number in it is a lane."""

    def __init__(self) -> None:
        super().__init__(name="Lanes")

    def can_convert_from(self, typing: Any, other: Any) -> Any:
        """Let a variable hold a plain number on one path and lanes on another."""
        return Conversion.safe if isinstance(other, types.Number) else None


lanes = Lanes()


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, VECTOR)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_LANE_NUMBER, WIDTH), order))


def as_vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Return a value as a vector. A plain number is copied into every lane."""
    if kind == lanes:
        return value
    single = context.cast(builder, value, kind, types.float32)
    vector = builder.insert_element(ir.Constant(VECTOR, None), single, _LANE_NUMBER(0))
    return _shuffle(builder, vector, [0] * WIDTH)


@lower_cast(types.Number, Lanes)
def _cast_number(context: Any, builder: Any, kind: Any, wanted: Any, value: Any) -> Any:
    return as_vector(context, builder, kind, value)


def _as_vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    return [as_vector(context, builder, *pair) for pair in zip(signature.args, arguments, strict=True)]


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
_define_operator(operator.iadd, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _call_llvm(builder: Any, name: str, arguments: Any) -> Any:
    kind = ir.FunctionType(VECTOR, [VECTOR])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32"), arguments
    )


def _define_function(function: Callable[..., Any], generate: Callable[[Any, Any], Any]) -> None:
    @type_callable(function)
    def infer(context: Any) -> Callable[[Any], Lanes | None]:
        return lambda value: lanes if value == lanes else None

    @lower_builtin(function, Lanes)
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return generate(builder, arguments)


_define_function(abs, lambda builder, values: _call_llvm(builder, "fabs", values))
_define_function(round, lambda builder, values: _call_llvm(builder, "rint", values))
_define_function(operator.neg, lambda builder, values: builder.fneg(*values, flags=["contract"]))


@type_callable(operator.ne)
def _infer_differs(context: Any) -> Callable[[Any, Any], Any]:
    return lambda left, right: types.boolean if left == right == lanes else None


@lower_builtin(operator.ne, Lanes, Lanes)
def _lower_differs(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Two vectors differ if any of their lanes do, as two tuples would."""
    return cgutils.is_not_null(builder, _as_bits(builder, builder.fcmp_unordered("!=", *arguments)))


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
        return _call_llvm(builder, "sqrt", arguments)

    return lanes(lanes), generate


@intrinsic
def not_above(typing: Any, value: Any, limit: Any) -> Any:
    """Return an integer with a bit set for each lane that is at or below `limit`, or is NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_unordered("<=", *_as_vectors(context, builder, signature, arguments))
        return _as_bits(builder, flags)

    return types.int64(value, limit), generate


@intrinsic
def below(typing: Any, value: Any, limit: Any) -> Any:
    """Return an integer with a bit set for each lane that is below `limit`. NaN is not."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_bits(
            builder, builder.fcmp_ordered("<", *_as_vectors(context, builder, signature, arguments))
        )

    return types.int64(value, limit), generate


def _as_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """Return the number of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate


@intrinsic
def highest_bit(typing: Any, bits: Any) -> Any:
    """Return the number of the highest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.xor(builder.ctlz(arguments[0], ir.IntType(1)(1)), ir.IntType(64)(63))

    return types.int64(types.int64), generate


@intrinsic(prefer_literal=True)
def add_partner(typing: Any, value: Any, bit: Any) -> Any:
    """Add to each lane the lane whose number differs in `bit`. Both get exactly the same sum."""
    if not isinstance(bit, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        partners = _shuffle(builder, arguments[0], [lane ^ bit.literal_value for lane in range(WIDTH)])
        return builder.fadd(arguments[0], partners)

    return lanes(lanes, bit), generate


@intrinsic
def where_not_above(typing: Any, value: Any, limit: Any, if_so: Any, if_not: Any) -> Any:
    """Return `if_so` in each lane where `value` is at or below `limit`, and `if_not` in the others."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right, *choices = _as_vectors(context, builder, signature, arguments)
        return builder.select(builder.fcmp_ordered("<=", left, right), *choices)

    return lanes(value, limit, if_so, if_not), generate


@intrinsic
def where_equal(typing: Any, value: Any, wanted: Any, if_so: Any, if_not: Any) -> Any:
    """Return `if_so` in each lane where `value` equals `wanted`, and `if_not` in the others.

    `if_so` may be lanes in nested tuples. `if_not` is then a tuple like it, or one number for all of them.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_ordered(
            "==", *map(partial(as_vector, context, builder), (value, wanted), arguments)
        )

        def choose(kind: Any, first: Any, other_kind: Any, second: Any) -> Any:
            if not isinstance(kind, types.UniTuple):
                choices = map(partial(as_vector, context, builder), (kind, other_kind), (first, second))
                return builder.select(flags, *choices)
            others = [second] * kind.count
            if isinstance(other_kind, types.UniTuple):
                other_kind, others = other_kind.dtype, cgutils.unpack_tuple(builder, second)
            pairs = zip(cgutils.unpack_tuple(builder, first), others, strict=True)
            return cgutils.pack_array(builder, [choose(kind.dtype, a, other_kind, b) for a, b in pairs])

        return choose(if_so, arguments[2], if_not, arguments[3])

    result = if_so if isinstance(if_so, types.UniTuple) else lanes
    return result(value, wanted, if_so, if_not), generate


@intrinsic
def lane_of(typing: Any, value: Any, lane: Any) -> Any:
    """Return the number in one lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.float32(lanes, types.intp), generate


@intrinsic
def greatest(typing: Any, value: Any) -> Any:
    """Return the greatest of the lanes, as a plain number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        for bit in range(WIDTH.bit_length() - 1):
            partners = _shuffle(builder, vector, [lane ^ 1 << bit for lane in range(WIDTH)])
            vector = builder.select(builder.fcmp_ordered(">", vector, partners), vector, partners)
        return builder.extract_element(vector, _LANE_NUMBER(0))

    return types.float32(lanes), generate


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, vector_type: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), vector_type.as_pointer())


@intrinsic
def permute(typing: Any, value: Any, orders: Any, index: Any) -> Any:
    """Fill each lane from the lane that an int8 of `orders` names, reading them from a flat `index` on.

    A lane whose number is negative gets 0.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _pointer(
            context, builder, orders, arguments[1], arguments[2], ir.VectorType(ir.IntType(8), WIDTH)
        )
        numbers = builder.sext(builder.load(pointer, align=1), ir.VectorType(_LANE_NUMBER, WIDTH))
        sources = builder.and_(numbers, ir.Constant(numbers.type, [WIDTH - 1] * WIDTH))
        result = zeros = ir.Constant(VECTOR, [0.0] * WIDTH)
        for lane in map(_LANE_NUMBER, range(WIDTH)):  # LLVM makes one instruction of this, where there is one
            picked = builder.extract_element(arguments[0], builder.extract_element(sources, lane))
            result = builder.insert_element(result, picked, lane)
        return builder.select(
            builder.icmp_signed("<", numbers, ir.Constant(numbers.type, None)), zeros, result
        )

    return lanes(lanes, orders, types.intp), generate


@intrinsic
def load_at(typing: Any, rows: Any, index: Any) -> Any:
    """Return the numbers from a flat index of an array on, as lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, rows, arguments[0], arguments[1], VECTOR), align=4)

    return lanes(rows, types.intp), generate


@intrinsic
def store_at(typing: Any, rows: Any, index: Any, value: Any) -> Any:
    """Write lanes, or a plain number in every lane, into an array from a flat index on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = as_vector(context, builder, value, arguments[2])
        builder.store(vector, _pointer(context, builder, rows, arguments[0], arguments[1], VECTOR), align=4)
        return context.get_dummy_value()

    return types.void(rows, types.intp, value), generate
