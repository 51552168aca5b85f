"""Meshing the surface of a link or a voxel body from its nodes. A rigid box is a lattice of one cell."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Piece
from morpho.anatomy.voxels.mesh import Mesh

TOWARD_LIGHT = np.array([-0.65, 0.35, 1.0])
_NODES_ACROSS_A_ROUND_PIECE = 8


class Surface(NamedTuple):
    """The layout of a mesh over the outside of a body of nodes, without any positions."""

    nodes: NDArray[np.int64]  # (vertices,) each vertex's node
    quads: NDArray[np.int64]  # (quads, 4) vertex indices, anticlockwise from outside

    @property
    def faces(self) -> NDArray[np.int64]:
        """The (faces, 4) vertex indices of the quads, without the strips of no width."""
        corners = self.nodes[self.quads]
        return self.quads.compress((corners != np.roll(corners, 1, axis=1)).all(axis=1), axis=0)

    @property
    def triangles(self) -> NDArray[np.int64]:
        """The (triangles, 3) vertex indices, with two triangles for each quad."""
        return triangles_of(self.quads)


def triangles_of(quads: NDArray[np.int64]) -> NDArray[np.int64]:
    """Split (quads, 4) vertex indices into (2 * quads, 3)."""
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def face_normals(quads: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the outward unit normals of (..., 4, 3) corners. A face with no area faces up."""
    normals = np.cross(quads[..., 2, :] - quads[..., 0, :], quads[..., 3, :] - quads[..., 1, :])
    normals[..., 2] += 1e-30
    return np.asarray(normals / np.linalg.norm(normals, axis=-1, keepdims=True))


def voxel_surface(mesh: Mesh) -> Surface:
    """Return the surface of a voxel body, with a quad for each of `mesh.faces`."""
    outside, vertices = np.unique(mesh.faces, return_inverse=True)
    return Surface(outside, vertices.reshape(-1, 4))


def lattice_surface(across: int) -> Surface:
    """Return the surface of a lattice with `across` nodes along each edge.

    The sides share no vertex, so that edges look sharp. Strips of no width join them, because PyBullet hangs
    on a mesh that is in pieces.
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


def piece_vertices(piece: Piece, across: int, surface: Surface) -> NDArray[np.float64]:
    """Return the (vertices, 3) positions that give the surface a piece's shape and pose.

    This lets boxes, spheres, cylinders and capsules share one mesh layout.
    """
    points = (np.indices((across,) * 3).reshape(3, -1).T * 2 / (across - 1) - 1)[surface.nodes]
    radius, _, half_length = halves = np.divide(piece.size, 2)
    if piece.shape == "cylinder":
        level = points[:, :2]
        level *= (np.abs(level).max(axis=1) / np.linalg.norm(level, axis=1))[:, None]
    if piece.shape in ("box", "cylinder"):
        vertices = points * halves
    else:
        vertices = radius * points / np.linalg.norm(points, axis=1, keepdims=True)
        vertices[:, 2] += np.sign(points[:, 2]) * half_length * (piece.shape == "capsule")
    return np.asarray(vertices @ piece.rotation.T + piece.centre)


def nodes_across(pieces: Iterable[Piece]) -> int:
    """Return how many nodes a lattice needs along each edge to draw these pieces."""
    return 2 if all(piece.shape == "box" for piece in pieces) else _NODES_ACROSS_A_ROUND_PIECE
