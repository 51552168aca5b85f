"""This module finds the longest time step at which a soft robot's lattice stays stable."""

import math

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.settings import SoftWorld
from morpho.support.errors import MorphoError

# Leapfrog is stable while (ω·dt)² + 2·damping·dt stays under 4. Cells and ties each get a part of that;
# the rest is for the stiffening of cells under large strain.
CELL_ALLOWANCE = 2.2
TIE_ALLOWANCE = 1.0
MAX_SUBSTEPS = 10_000


def stable_substeps(cell_sides: NDArray[np.float64], youngs: NDArray[np.float64], world: SoftWorld) -> int:
    """Return how many substeps a control step needs, from a bound on the fastest vibration of any cell.

    `cell_sides` is (links, 3), and `youngs` holds each link's Young's modulus.
    """
    frequency_factors = 4 / (world.density * cell_sides**2)
    shearing = 2 * youngs * world.shear_per_youngs * frequency_factors.max(axis=1)
    frequency_squared = shearing + youngs * world.lambda_per_youngs * frequency_factors.sum(axis=1)
    damping = world.damping_time * shearing
    per_second = (damping + np.sqrt(damping**2 + CELL_ALLOWANCE * frequency_squared)) / CELL_ALLOWANCE
    substeps = math.ceil(float(per_second.max()) / world.steps_per_second)
    if substeps > MAX_SUBSTEPS:
        raise MorphoError(
            f"this material needs {substeps} substeps a tick, and {MAX_SUBSTEPS} is the most; "
            "lower youngs_modulus, damping_time or resolution, or raise density"
        )
    return substeps
