"""Vectors, axes, and the limits on a link's name and size."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = tuple[float, float, float]
Axis = Literal["x", "y", "z"]
ORIGIN: Vector = (0.0, 0.0, 0.0)
AXES: tuple[Axis, ...] = ("x", "y", "z")
_LONGEST_NAME = 200
_SHORTEST_SIDE, LONGEST_SIDE = 1e-4, 1e3
# PyBullet misbehaves from about 128 links on.
LINK_LIMIT = 100


class UnviableBody(ValueError):
    """Raised for a body that growth or mutation may fairly give, but that cannot be a robot."""


def mean_by_mass(vectors: NDArray[np.float64], masses: ArrayLike) -> NDArray[np.float64]:
    """Return the weighted mean of (..., n, 3) vectors, as `np.average` would without its slow checks."""
    weights = np.asarray(masses, float)
    return np.asarray((vectors * weights[..., None]).sum(axis=-2) / weights.sum(axis=-1, keepdims=True))


def made_unique(names: Iterable[str]) -> list[str]:
    """Return the names in order, with underscores added to any that repeats an earlier one."""
    unique: list[str] = []
    for name in names:
        while name in unique:
            name += "_"
        unique.append(name)
    return unique


def check_name(name: str) -> None:
    """Raise ValueError unless the name has 1 to 200 printable characters."""
    if not (name.isprintable() and 0 < len(name) <= _LONGEST_NAME):
        raise ValueError(f"{name[:40]!r} cannot be a name; use 1 to {_LONGEST_NAME} printable characters")


def check_size(name: str, size: Vector) -> None:
    """Raise ValueError unless every side of the named link is between 0.1 mm and 1 km."""
    if not _SHORTEST_SIDE <= min(size) <= max(size) <= LONGEST_SIDE:
        raise ValueError(
            f"link {name!r} has the size {list(size)}; give sides {_SHORTEST_SIDE:g} to {LONGEST_SIDE:g} m"
        )
