"""Numbers in XML attributes. They are written in full, because a gait amplifies the last digit."""

from collections.abc import Iterable

from morpho.anatomy.geometry import Vector


def spaced(values: Iterable[float]) -> str:
    return " ".join(map(repr, values))


def offset(point: Vector, frame: Vector) -> Vector:
    return point[0] - frame[0], point[1] - frame[1], point[2] - frame[2]
