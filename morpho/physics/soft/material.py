"""From settings in physical units to a cell's coefficients, and the time step that they allow."""

import math

import numpy as np
from numpy.typing import NDArray

from morpho.errors import MorphoError
from morpho.physics.soft.layout import OCTANTS, Layout
from morpho.physics.world import World

Array = NDArray[np.float64]

# Leapfrog is stable while (ω·dt)² + 2·damping·dt stays under 4. Cells and ties each get a part of that;
# the rest is for the stiffening of cells under large strain.
CELL_ALLOWANCE = 2.2
TIE_ALLOWANCE = 1.0
MAX_SUBSTEPS = 10_000

MATERIAL_ROWS = 17
_FIRST_AXES, _SECOND_AXES = [1, 2, 0], [2, 0, 1]  # of the modes yz, zx and xy


def shear_modulus(youngs: Array, world: World) -> Array:
    return youngs / (2 + 2 * world.poisson_ratio)


def _lame_lambda(youngs: Array, world: World) -> Array:
    return 2 * world.poisson_ratio * shear_modulus(youngs, world) / (1 - 2 * world.poisson_ratio)


def stable_substeps(cell_sides: Array, youngs: Array, world: World) -> int:
    """Substeps in a tick, from a bound on the fastest vibration of any cell. `cell_sides` is (links, 3)."""
    sharpness = 4 / (world.density * cell_sides**2)
    shearing = 2 * shear_modulus(youngs, world) * sharpness.max(axis=1)
    frequency_squared = shearing + _lame_lambda(youngs, world) * sharpness.sum(axis=1)
    damping = world.damping_time * shearing
    per_second = (damping + np.sqrt(damping**2 + CELL_ALLOWANCE * frequency_squared)) / CELL_ALLOWANCE
    substeps = math.ceil(per_second.max() / world.steps_per_second)
    if substeps > MAX_SUBSTEPS:
        raise MorphoError(
            f"this material needs {substeps} substeps a tick, and {MAX_SUBSTEPS} is the most; "
            "lower youngs_modulus, damping_time or resolution, or raise density"
        )
    return substeps


def material_rows(cell_sides: Array, youngs: Array, world: World, layout: Layout) -> Array:
    """(links, MATERIAL_ROWS, OCTANTS): the fields of `cell.Material` but the last, in order."""
    volume = cell_sides.prod(axis=1)
    shear = shear_modulus(youngs, world) * volume
    # These give a cell the bending and twisting stiffness of a beam of its shape. A mode is 8 times the
    # displacement that it stands for, and the strain that it makes has a mean square of (2 / side)² / 3.
    compliance = 48 * cell_sides**2
    bending = (youngs * volume)[:, None] / compliance
    twisting = shear[:, None] / np.maximum(compliance[:, _FIRST_AXES], compliance[:, _SECOND_AXES])

    rows = np.empty((len(youngs), MATERIAL_ROWS, OCTANTS))
    rows[:, 0:3] = layout.signs / (4 * cell_sides[..., None])
    rows[:, 3] = shear[:, None]
    rows[:, 4] = (shear + _lame_lambda(youngs, world) * volume)[:, None]
    rows[:, 5:17] = np.tile(bending, 4)[..., None]
    rows[:, 5:14:4] = twisting[..., None]  # the part of each flat mode that leaves its plane
    return rows
