"""When an episode is looked at, and the rules that end it early. The rules also run in compiled code."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.geometry import Vector
from morpho.physics.request import Cutoff, Request
from morpho.physics.vectors import dot, subtract
from morpho.support.compiling import inlined

# What may be due at a step, as bits.
SAMPLE, CHECK_DIVERGENCE, CHECK_CUTOFF, FEED = 1, 2, 4, 8

_STEPS_BETWEEN_DIVERGENCE_CHECKS = 250
_STEPS_BETWEEN_CUTOFF_CHECKS = 50

Timetable = NDArray[np.int64]  # (stops, 2) each step at which something is due, and the bits that say what


class Plane(NamedTuple):
    """The points whose dot product with `normal` is `offset`."""

    normal: Vector
    offset: float


def timetable_of(request: Request, last: int) -> Timetable:
    """Return the stops of an episode whose last step is this."""
    feeds = tuple(each.interval for each in request.inputs)
    return _timetable(last, request.interval or last, request.cutoff is not None, feeds)


@lru_cache(maxsize=16)
def _timetable(last: int, interval: int, has_cutoff: bool, feeds: tuple[int, ...]) -> Timetable:
    duties = np.zeros(last + 1, np.int64)
    duties[:last:interval] |= SAMPLE
    # Checks keep their own rhythm, so that recording an episode cannot change its verdict.
    duties[_STEPS_BETWEEN_DIVERGENCE_CHECKS::_STEPS_BETWEEN_DIVERGENCE_CHECKS] |= CHECK_DIVERGENCE
    duties[last] |= SAMPLE | CHECK_DIVERGENCE
    duties[_STEPS_BETWEEN_CUTOFF_CHECKS:last:_STEPS_BETWEEN_CUTOFF_CHECKS] |= CHECK_CUTOFF * has_cutoff
    for feed in feeds:
        duties[:last:feed] |= FEED
    steps = np.flatnonzero(duties)
    return np.column_stack([steps, duties[steps]])


@inlined
def is_too_far(before: Vector, after: Vector, reach: float) -> bool:
    """Return whether a centre of mass has moved further than it could have, or has become NaN."""
    move = subtract(after, before)
    return not math.sqrt(dot(move, move)) <= reach


@inlined
def is_above(plane: Plane, point: Vector) -> bool:
    """Return whether a point is on the side of a plane that its normal points to. NaN is not."""
    return bool(dot(plane.normal, point) > plane.offset)


@inlined
def is_out_of_reach(cutoff: Cutoff, centre: Vector, steps_left: int) -> bool:
    """Return whether a robot whose centre of mass is here can no longer gain what is needed."""
    (x, y), sign, offset = cutoff.progress
    gained = offset + sign * math.hypot(centre[0] - x, centre[1] - y)
    return gained + cutoff.pace * steps_left < cutoff.needed
