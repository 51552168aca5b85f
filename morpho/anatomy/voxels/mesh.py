"""The nodes at the corners of a body's voxels, and the faces on its surface.

Voxels that share a face share its four nodes, which is what bonds them. Where voxels meet only along an edge
or at a corner, each has a node of its own there.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]

# Corner 4i + 2j + k is at the far end of x if i is 1, of y if j is, and of z if k is.
CORNERS: Indices = np.indices((2, 2, 2)).reshape(3, -1).T
SIDES = ("-x", "+x", "-y", "+y", "-z", "+z")
# The corners of each side, anticlockwise from outside.
SIDE_CORNERS: Indices = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


class Mesh(NamedTuple):
    """Holds the filled voxels and their nodes. Both are in order of x, then of y, then of z."""

    places: Indices  # (voxels, 3) each voxel's indices in the grid
    node_places: Indices  # (nodes, 3) where voxel (0, 0, 0) spans 0 to 1
    corners: Indices  # (voxels, 8) the node at each corner
    neighbours: Indices  # (voxels, 6) the voxel beyond each of the `SIDES`, or -1
    faces: Indices  # (faces, 4) the nodes of each face on the surface, anticlockwise from outside
    face_voxels: Indices  # (faces,) the voxel that each belongs to


def build_mesh(filled: NDArray[np.bool_]) -> Mesh:
    """Return the mesh of an (x, y, z) grid in which at least one voxel is filled."""
    places = np.argwhere(filled)
    low = places.min(axis=0) - 1  # an empty border spares the checks for the grid's edge
    _, depth, height = shape = places.max(axis=0) + 2 - low
    strides = np.array([depth * height, height, 1])
    spots = (places - low) @ strides
    voxel_at = np.full(shape.prod(), -1)
    voxel_at[spots] = np.arange(len(spots))
    neighbours = voxel_at[spots[:, None] + np.outer(strides, (-1, 1)).ravel()]

    # Each point of the lattice gets a pattern, with bit c set if it is corner c of a filled voxel.
    points = spots[:, None] + CORNERS @ strides
    patterns = np.zeros(len(voxel_at), np.intp)
    for corner in range(8):
        patterns[points[:, corner]] += 1 << corner
    groups, group_counts = _bonded_groups()
    counts = group_counts[patterns]
    corners = (counts.cumsum() - counts)[points] + groups[patterns[points], np.arange(8)]
    node_points = np.unravel_index(np.repeat(np.arange(len(counts)), counts), shape)

    face_voxels, sides = np.nonzero(neighbours < 0)
    faces = corners[face_voxels[:, None], SIDE_CORNERS[sides]]
    return Mesh(places, np.transpose(node_points) + low, corners, neighbours, faces, face_voxels)


@cache
def _bonded_groups() -> tuple[Indices, Indices]:
    """Sort the voxels round a point into groups that faces join, for each of the 256 patterns.

    Return the (256, 8) group of each voxel, and the (256,) number of groups.
    """
    corners = np.arange(8)
    is_filled = np.arange(256)[:, None] >> corners & 1 == 1
    lowest = np.where(is_filled, corners, 8)
    for _ in corners:  # each voxel takes the lowest number among its neighbours, until all in a group agree
        beside = np.min([lowest, *(lowest[:, corners ^ bit] for bit in (1, 2, 4))], axis=0)
        lowest = np.where(is_filled, beside, 8)
    groups_so_far = (lowest == corners).cumsum(axis=1)
    return np.take_along_axis(groups_so_far, lowest % 8, axis=1) - 1, groups_so_far[:, -1]
