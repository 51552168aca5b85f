"""Numbers in XML attributes. They are written in full, because a gait amplifies the last digit."""

from collections.abc import Iterable

from morpho.genome.body import Vector


def spaced(values: Iterable[float]) -> str:
    return " ".join(map(repr, values))


def spaced_offset(point: Vector, frame: Vector) -> str:
    return spaced(a - b for a, b in zip(point, frame, strict=True))
