"""This module finds the point of a face that is nearest to a ball, for one face or for a row of them."""

import numpy as np

from morpho.physics.engines.soft.lanes import maximum, minimum
from morpho.physics.vectors import Matrix, Number, Triple, add, add_scaled, dot, scale, subtract
from morpho.support.compiling import inlined

ONE, QUARTER = np.float32(1), np.float32(0.25)  # Python's own would make the arithmetic double precision


@inlined
def frame_of(corners: tuple[Triple, Triple, Triple, Triple]) -> Matrix:
    """Return the centre of a face, and half of its mean side in each direction."""
    first, second, third, fourth = corners
    diagonal, other = subtract(third, first), subtract(second, fourth)
    centre = add(add(first, third), add(second, fourth))
    return (
        scale(centre, QUARTER),
        scale(add(diagonal, other), QUARTER),
        scale(subtract(diagonal, other), QUARTER),
    )


@inlined
def nearest_on_face(offset: Triple, along: Triple, across: Triple) -> tuple[Number, Number, Triple]:
    """Take a point's offset from a face's centre, and the face's two half sides.

    Return where the nearest point lies along each, from -1 to 1, and the offset from that point.
    """
    along_squared, across_squared, skew = dot(along, along), dot(across, across), dot(along, across)
    on_along, on_across = dot(offset, along), dot(offset, across)
    # The sides may not be square to each other, so the first is found again once the second is known.
    u = _clipped(on_along / along_squared)
    v = _clipped((on_across - u * skew) / across_squared)
    u = _clipped((on_along - v * skew) / along_squared)
    return u, v, subtract(offset, add_scaled(scale(along, u), across, v))


@inlined
def _clipped(value: Number) -> Number:
    return maximum(minimum(value, ONE), -ONE)
