"""This module lets compiled code call `math.sin`, `cos`, `tanh`, `hypot` and `max` on lanes.

No processor has the first three for a whole vector, so they are approximated to about float32's precision.
"""

import math
from collections.abc import Callable
from typing import Any

from numba.extending import overload

from morpho.physics.simd.lanes import lanes, maximum, minimum, sqrt
from morpho.physics.vectors import Number
from morpho.support.compiling import OPTIONS, inlined

_TANH_REACHES_ONE = 6.297  # where the approximant does


@inlined
def _sine_of_half_turns(half_turns: Number) -> Number:
    """Return sin(π × half_turns), by Taylor's series about the nearest zero."""
    whole = round(half_turns)
    sign = 1 - 2 * abs(whole - 2 * round(0.5 * whole))
    x = (half_turns - whole) * math.pi
    square = x * x
    tail = 1 / 362_880 + square * (-1 / 39_916_800)
    series = -1 / 6 + square * (1 / 120 + square * (-1 / 5040 + square * tail))
    return sign * (x + x * square * series)


@inlined
def sin(angle: Number) -> Number:
    """Return the sine of each lane."""
    return _sine_of_half_turns(angle * (1 / math.pi))


@inlined
def cos(angle: Number) -> Number:
    """Return the cosine of each lane."""
    return _sine_of_half_turns(angle * (1 / math.pi) + 0.5)


@inlined
def tanh(value: Number) -> Number:
    """Return the tanh of each lane to within 7e-6, by its Padé approximant of degrees 9 and 8."""
    x = maximum(minimum(value, _TANH_REACHES_ONE), -_TANH_REACHES_ONE)
    square = x * x
    above = 34_459_425 + square * (4_729_725 + square * (135_135 + square * (990 + square)))
    under = 34_459_425 + square * (16_216_200 + square * (945_945 + square * (13_860 + 45 * square)))
    return x * above / under


def _extend(function: Callable[..., Any], version: Callable[[Any], Any]) -> None:
    overload(function, jit_options={"forceinline": True, **OPTIONS}, strict=False)(
        lambda *values: version if values[0] == lanes else None
    )


_extend(math.sin, sin)
_extend(math.cos, cos)
_extend(math.tanh, tanh)
_extend(math.hypot, lambda x, y: sqrt(x * x + y * y))  # type: ignore[arg-type, misc]
_extend(max, lambda x, y: maximum(x, y))  # type: ignore[arg-type, misc]
