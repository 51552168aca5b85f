"""The outside of a link, as a mesh on its lattice of nodes. A rigid link is a lattice of one cell."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.genome.robot import Solid


class Surface(NamedTuple):
    nodes: NDArray[np.int64]  # (vertices,) each side has its own copies, so that edges look sharp
    quads: NDArray[np.int64]  # (quads, 4) vertices, anticlockwise from outside

    @property
    def faces(self) -> NDArray[np.int64]:
        """The quads that have any area."""
        corners = self.nodes[self.quads]
        return self.quads.compress((corners != np.roll(corners, 1, axis=1)).all(axis=1), axis=0)

    @property
    def triangles(self) -> NDArray[np.int64]:
        return self.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def lattice_surface(across: int) -> Surface:
    """For a lattice with `across` nodes along each edge.

    Strips of no width join the sides, because PyBullet hangs on a mesh that is in pieces.
    """
    nodes = np.pad(np.arange(across**3).reshape(across, across, across), 1, mode="edge")
    places = np.arange(nodes.size).reshape(nodes.shape)
    sides = []
    for turn in range(3):
        turned = places.transpose(np.roll([0, 1, 2], -turn))
        sides += [turned[0].T, turned[-1]]
    grid = np.array(sides)
    quads = np.stack([grid[:, :-1, :-1], grid[:, 1:, :-1], grid[:, 1:, 1:], grid[:, :-1, 1:]], axis=-1)
    outside, vertices = np.unique(quads, return_inverse=True)
    return Surface(nodes.ravel()[outside], vertices.reshape(-1, 4))


def moulded(link: Solid, across: int, surface: Surface) -> NDArray[np.float64]:
    """The surface's vertices, pressed into a rigid link's shape, so that all shapes share one mesh."""
    points = (np.indices((across,) * 3).reshape(3, -1).T * 2 / (across - 1) - 1)[surface.nodes]
    radius, _, half_length = halves = np.divide(link.size, 2)
    if link.shape == "cylinder":
        level = points[:, :2]
        level *= (np.abs(level).max(axis=1) / np.linalg.norm(level, axis=1))[:, None]
    if link.shape in ("box", "cylinder"):
        return np.asarray(points * halves)
    ball = radius * points / np.linalg.norm(points, axis=1, keepdims=True)
    ball[:, 2] += np.sign(points[:, 2]) * half_length * (link.shape == "capsule")
    return np.asarray(ball)
