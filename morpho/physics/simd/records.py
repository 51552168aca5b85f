"""This module keeps lanes in the fields of NumPy records, and in arrays that compiled code can index.

A field of shape (3, WIDTH) holds a vector for each lane. Compiled code moves all the lanes with
`read(link.spin)` and `write(link.spin, value)`, and reaches one with `link.spin[0, lane]`.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from morpho.physics.simd.lanes import ALIGNMENT, VECTOR, WIDTH, Lanes, as_vector, lanes

Record = Any  # one item of an array of records, whose fields are attributes in compiled code
Shape = tuple[int, ...]


def record_type(in_lanes: Mapping[str, Shape], **plain: Any) -> np.dtype[Any]:
    """Return a dtype whose fields hold float32s of these shapes for each lane, and then other dtypes."""
    fields = [*((name, np.float32, (*shape, WIDTH)) for name, shape in in_lanes.items()), *plain.items()]
    # Padding keeps every record of an array aligned as the first is.
    padding = -np.dtype(fields, align=True).itemsize % ALIGNMENT
    return np.dtype([*fields, ("alignment", np.uint8, (padding,))], align=True)


def _nested_type(shape: Shape) -> Any:
    return types.UniTuple(_nested_type(shape[1:]), shape[0]) if shape else lanes


def _addresses(context: Any, builder: Any, kind: Any, field: Any, index: Any = None) -> Iterator[Any]:
    """Yield the address of each vector in a field, or in one item of it."""
    first = builder.bitcast(context.make_array(kind)(context, builder, field).data, VECTOR.as_pointer())
    if index is not None:
        first = builder.gep(first, [builder.mul(index, index.type(math.prod(kind.shape[1:-1])))])
    return (builder.gep(first, [cgutils.intp_t(row)]) for row in count())


def _load(builder: Any, addresses: Iterator[Any], shape: Shape) -> Any:
    if not shape:
        return builder.load(next(addresses), align=4)
    return cgutils.pack_array(builder, [_load(builder, addresses, shape[1:]) for _ in range(shape[0])])


def _store(context: Any, builder: Any, addresses: Iterator[Any], shape: Shape, kind: Any, value: Any) -> None:
    if not shape:
        builder.store(as_vector(context, builder, kind, value), next(addresses), align=4)
        return
    parts = [(kind, value)] * shape[0]
    if isinstance(kind, types.BaseTuple):
        parts = list(zip(kind.types, cgutils.unpack_tuple(builder, value, shape[0]), strict=True))
    for part in parts:
        _store(context, builder, addresses, shape[1:], *part)


@intrinsic
def read(typing: Any, field: Any) -> Any:
    """Return a field as lanes, in tuples that are nested as its shape is."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(builder, _addresses(context, builder, field, *arguments), field.shape[:-1])

    return _nested_type(field.shape[:-1])(field), generate


@intrinsic
def read_item(typing: Any, field: Any, index: Any) -> Any:
    """Return `field[index]` as `read` would."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(builder, _addresses(context, builder, field, *arguments), field.shape[1:-1])

    return _nested_type(field.shape[1:-1])(field, types.intp), generate


@intrinsic
def write(typing: Any, field: Any, value: Any) -> Any:
    """Fill a field from nested tuples of lanes. A plain number fills every lane of all that it stands for."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, field, arguments[0])
        _store(context, builder, addresses, field.shape[:-1], value, arguments[1])
        return context.get_dummy_value()

    return types.void(field, value), generate


@intrinsic
def write_item(typing: Any, field: Any, index: Any, value: Any) -> Any:
    """Fill `field[index]` as `write` would."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, field, *arguments[:2])
        _store(context, builder, addresses, field.shape[1:-1], value, arguments[2])
        return context.get_dummy_value()

    return types.void(field, types.intp, value), generate


class LaneArray(types.Type):  # type: ignore[misc]
    """Stands in Numba for an array whose items are lanes, so that code written for numbers can take it."""

    def __init__(self) -> None:
        super().__init__(name="LaneArray")


lane_array = LaneArray()


@register_model(LaneArray)
class _LaneArrayModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LaneArray) -> None:
        super().__init__(manager, kind, VECTOR.as_pointer())


@intrinsic
def by_lanes(typing: Any, rows: Any) -> Any:
    """Return a view of a (rows, WIDTH) array in which each row is one item."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return next(_addresses(context, builder, rows, *arguments))

    return lane_array(rows), generate


@type_callable(operator.getitem)
def _infer_getitem(context: Any) -> Callable[[Any, Any], Any]:
    return lambda array, index: lanes(array, types.intp) if array == lane_array else None


@lower_builtin(operator.getitem, LaneArray, types.intp)
def _lower_getitem(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(builder.gep(arguments[0], [arguments[1]]), align=4)


@type_callable(operator.setitem)
def _infer_setitem(context: Any) -> Callable[[Any, Any, Any], Any]:
    return lambda array, index, value: types.void(array, types.intp, lanes) if array == lane_array else None


@lower_builtin(operator.setitem, LaneArray, types.intp, Lanes)
def _lower_setitem(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], builder.gep(arguments[0], [arguments[1]]), align=4)
    return context.get_dummy_value()
