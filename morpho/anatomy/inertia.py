"""The inertia of solid shapes, for the exports that must state it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.geometry import ORIGIN, Vector
from morpho.anatomy.robot import Piece

# Other simulators refuse a moving link with no inertia, so nothing is taken as thinner than this, in m.
_THINNEST = 1e-4


def inertia_tensor(mass: float, pieces: Sequence[Piece]) -> NDArray[np.float64]:
    """Return the (3, 3) inertia of a mass spread evenly through some pieces, about their centroid."""
    pieces = pieces or [Piece("box", ORIGIN, ORIGIN)]
    volumes, moments = zip(*map(_volume_and_moments, pieces), strict=True)
    centroid = np.average([piece.centre for piece in pieces], axis=0, weights=volumes)
    tensor = np.zeros((3, 3))
    for piece, volume, own in zip(pieces, volumes, moments, strict=True):
        arm = piece.centre - centroid
        turned = piece.rotation @ np.diag(own) @ piece.rotation.T
        tensor += volume / sum(volumes) * (turned + arm @ arm * np.eye(3) - np.outer(arm, arm))
    return mass * tensor


def box_moments(size: Vector) -> Vector:
    """Return a box's moments of inertia about its own axes, for each kilogram."""
    x, y, z = (max(side, _THINNEST) ** 2 / 12 for side in size)
    return y + z, x + z, x + y


def _volume_and_moments(piece: Piece) -> tuple[float, Vector]:
    """Return a piece's volume, and its moments of inertia about its own axes for each kilogram."""
    width, depth, length = (max(side, _THINNEST) for side in piece.size)
    if piece.shape == "box":
        return width * depth * length, box_moments(piece.size)
    # Every round shape is a tube, a ball, or a tube with half of a ball on each end.
    radius, length = width / 2, 0.0 if piece.shape == "sphere" else length
    tube = math.pi * radius**2 * length
    ball = 0.0 if piece.shape == "cylinder" else 4 / 3 * math.pi * radius**3
    along = tube * radius**2 / 2 + ball * 2 / 5 * radius**2
    across = tube * (radius**2 / 4 + length**2 / 12)
    across += ball * (2 / 5 * radius**2 + length**2 / 4 + 3 / 8 * radius * length)
    volume = tube + ball
    return volume, (across / volume, across / volume, along / volume)
