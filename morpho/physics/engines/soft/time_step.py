"""This module finds the longest time step at which a soft robot's lattice stays stable."""

import math

import numpy as np

from morpho.physics.engines.soft.material import Flesh
from morpho.support.errors import MorphoError

# Leapfrog is stable while (ω·dt)² + 2·damping·dt stays under 4. Cells and any ties share this much of that;
# the rest is for the stiffening of cells under large strain.
ALLOWANCE = 3.2
MAX_SUBSTEPS = 10_000


def stable_substeps(flesh: Flesh, steps_per_second: int, allowance: float = ALLOWANCE) -> int:
    """Return how many substeps a control step needs, from a bound on the fastest vibration of any cell."""
    frequency_factors = 4 / flesh.sides**2
    shearing = 2 * flesh.shear_modulus / flesh.density * frequency_factors.max(axis=1)
    frequency_squared = shearing + flesh.lame_modulus / flesh.density * frequency_factors.sum(axis=1)
    damping = flesh.damping_time * shearing
    per_second = (damping + np.sqrt(damping**2 + allowance * frequency_squared)) / allowance
    substeps = math.ceil(float(per_second.max()) / steps_per_second)
    if substeps > MAX_SUBSTEPS:
        raise MorphoError(
            f"this material needs {substeps} substeps a tick, and {MAX_SUBSTEPS} is the most; "
            "lower youngs_modulus, the damping or resolution, or raise density"
        )
    return substeps
