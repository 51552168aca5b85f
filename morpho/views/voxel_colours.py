"""The colours of a voxel robot, which every view of it shares."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morpho.anatomy.voxels.body import Voxels

_WHITENING, _DARKENING = 0.42, 0.35  # of a muscle at its largest, and at its smallest


def voxel_colours(voxels: Voxels, activation: ArrayLike = 0.0) -> NDArray[np.float64]:
    """Return each voxel's (voxels, 3) colour, with levels from 0 to 1, given its activation from -1 to 1.

    A voxel has its material's colour. A muscle is brighter while it swells, and darker while it shrinks.
    """
    colours, level = voxels.by_voxel("colour"), np.nan_to_num(activation).clip(-1, 1)[..., None]
    return np.asarray(colours + level * np.where(level > 0, _WHITENING * (1 - colours), _DARKENING * colours))
