"""This module turns settings in physical units into a cell's elastic coefficients."""

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.layout import OCTANTS, Layout
from morpho.physics.engines.soft.settings import SoftWorld

Array = NDArray[np.float64]

MATERIAL_ROWS = 17
_FIRST_AXES, _SECOND_AXES = [1, 2, 0], [2, 0, 1]  # of the modes yz, zx and xy


def material_rows(cell_sides: Array, youngs: Array, world: SoftWorld, layout: Layout) -> Array:
    """Return the fields of `cell.Material` but the last, in order, as (links, MATERIAL_ROWS, OCTANTS)."""
    volume = cell_sides.prod(axis=1)
    shear = youngs * world.shear_per_youngs * volume
    # These give a cell the bending and twisting stiffness of a beam of its shape. A mode is 8 times the
    # displacement that it stands for, and the strain that it makes has a mean square of (2 / side)² / 3.
    compliance = 48 * cell_sides**2
    bending = (youngs * volume)[:, None] / compliance
    twisting = shear[:, None] / np.maximum(compliance[:, _FIRST_AXES], compliance[:, _SECOND_AXES])

    rows = np.empty((len(youngs), MATERIAL_ROWS, OCTANTS))
    rows[:, 0:3] = layout.signs / (4 * cell_sides[..., None])
    rows[:, 3] = shear[:, None]
    rows[:, 4] = (shear + youngs * world.lambda_per_youngs * volume)[:, None]
    rows[:, 5:17] = np.tile(bending, 4)[..., None]
    rows[:, 5:14:4] = twisting[..., None]  # the part of each flat mode that leaves its plane
    return rows
