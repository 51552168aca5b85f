"""The colours of a voxel robot, which every view of it shares."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morpho.anatomy.voxels.body import Voxels
from morpho.anatomy.voxels.materials import Material
from morpho.views.surface import TOWARD_LIGHT

_WHITENING, _DARKENING = 0.42, 0.35  # of a muscle at its largest, and at its smallest
_AMBIENT, _SUNLIGHT = 0.82, 0.22
_EDGE_DARKENING, _PIXELS_FOR_FULL_EDGES = 0.25, 10


def voxel_colours(voxels: Voxels, activation: ArrayLike = 0.0) -> NDArray[np.float64]:
    """Return each voxel's (voxels, 3) colour, with levels from 0 to 1, given its activation from -1 to 1.

    A voxel has its material's colour. A muscle is brighter while it swells, and darker while it shrinks.
    """
    colours, level = voxels.by_voxel("colour"), np.nan_to_num(activation).clip(-1, 1)[..., None]
    return np.asarray(colours + level * np.where(level > 0, _WHITENING * (1 - colours), _DARKENING * colours))


def materials_in(voxels: Voxels) -> list[tuple[int, Material, int]]:
    """Return a key to a body: the number of each material in it, the material, and its count of voxels."""
    numbers, counts = np.unique(voxels.materials[voxels.filled], return_counts=True)
    return [
        (n, voxels.palette[n - 1], count) for n, count in zip(numbers.tolist(), counts.tolist(), strict=True)
    ]


def sunlit(colours: NDArray[np.float64], normals: NDArray[np.float64]) -> NDArray[np.float64]:
    """Shade the (faces, 3) colours of faces with these normals, so that each side of a cube differs."""
    light = _AMBIENT + _SUNLIGHT * normals @ TOWARD_LIGHT / np.linalg.norm(TOWARD_LIGHT)
    return np.asarray(np.minimum(colours * light[:, None], 1))


def edge_brightness(pixels: ArrayLike) -> NDArray[np.float64]:
    """Return the share of a face's brightness that its edges have, if it is this many pixels wide.

    The edges make voxels countable. Round a small face they fade, or they would be all that shows of it.
    """
    return np.asarray(1 - _EDGE_DARKENING * np.minimum(np.divide(pixels, _PIXELS_FOR_FULL_EDGES), 1))


def squares(colours: NDArray[np.float64], side: int) -> NDArray[np.uint8]:
    """Return an RGB picture in which each of the (rows, columns, 3) colours is an edged square of pixels."""
    square = np.ones((side, side, 1))
    square[0] = square[:, 0] = edge_brightness(side)
    return np.rint(255 * np.kron(colours, square)).astype(np.uint8)
