"""Writing numbers in XML attributes. No digit is dropped, because a gait amplifies the smallest change."""

from collections.abc import Iterable

from morpho.anatomy.geometry import Vector


def spaced(values: Iterable[float]) -> str:
    """Return the numbers at full precision, separated by spaces."""
    return " ".join(map(repr, values))


def offset(point: Vector, frame: Vector) -> Vector:
    """Return a point's position relative to the origin `frame`."""
    return point[0] - frame[0], point[1] - frame[1], point[2] - frame[2]
