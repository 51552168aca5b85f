"""Writing a voxel body's surface as a binary STL file, for a 3D printer or a mould."""

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.voxels.body import Voxels
from morpho.anatomy.voxels.mesh import build_mesh

_HEADER = b"A voxel robot from morpho, in millimetres".ljust(80)
_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
_INSET = 5e-4  # in voxels; it takes at most 0.3% of the volume


def body_stl(voxels: Voxels) -> bytes:
    """Return a body's surface as a watertight STL, in millimetres, with its box's lowest corner at 0.

    STL has no shared vertices, so readers join triangles by position. Four would then meet wherever two
    voxels touch only along an edge. To keep them apart, the surface is drawn a little inside the body.
    """
    places = voxels.mesh.places - voxels.mesh.places.min(axis=0)
    sides = places.max(axis=0) + 1
    filled = np.zeros(sides, bool)
    filled[*places.T] = True
    mesh = build_mesh(_with_seams(filled))
    planes = mesh.node_places
    is_outermost = (planes == 0) | (planes == 2 * sides - 1)  # these stay, so that the box keeps its size
    nodes = (planes + 1) // 2 + np.where(planes % 2, -_INSET, _INSET) * ~is_outermost
    corners = nodes[mesh.faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]
    triangles = np.zeros(len(corners), _TRIANGLE)
    triangles["corners"] = corners * voxels.size * 1000
    triangles["normal"] = np.sign(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return _HEADER + len(triangles).to_bytes(4, "little") + triangles.tobytes()


def _with_seams(filled: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return a grid with a thin cell between neighbouring cells, filled if all those round it are."""
    for axis, side in enumerate(filled.shape):
        cells = np.arange(2 * side - 1)
        filled = filled.take(cells // 2, axis) & filled.take((cells + 1) // 2, axis)
    return filled
