"""This module finds the longest time step at which a soft robot's lattice stays stable."""

import math
from typing import Any

import numpy as np

from morpho.physics.engines.soft.material import Array, Flesh
from morpho.support.errors import MorphoError

# Leapfrog is stable while (ω·dt)² + 2·damping·dt stays under 4. Cells and any ties share this much of that;
# the rest is for the stiffening of cells under large strain.
ALLOWANCE = 3.2
MAX_SUBSTEPS = 10_000


def stable_substeps(
    flesh: Flesh, steps_per_second: int, allowance: float = ALLOWANCE, lags: Any = 0.0
) -> int:
    """Return how many substeps a control step needs, from a bound on the fastest vibration of any cell.

    `lags` are the most that each cell's may be; see `least_lags`.
    """
    frequency_squared, damping = _fastest_vibration(flesh)
    damping = damping * (1 - lags) / (1 + lags)
    per_second = (damping + np.sqrt(damping**2 + allowance * frequency_squared)) / allowance
    substeps = math.ceil(float(per_second.max()) / steps_per_second)
    if substeps > MAX_SUBSTEPS:
        raise MorphoError(
            f"this material needs {substeps} substeps a tick, and {MAX_SUBSTEPS} is the most; "
            "lower youngs_modulus, the damping or resolution, or raise density"
        )
    return substeps


def least_lags(flesh: Flesh, seconds: float) -> Array:
    """Return the least lag with which each cell is stable at a time step, or 0 if it needs none.

    Viscosity compares a cell's strain with the last. With a lag, it compares it with a running mean instead,
    which keeps that share of itself at each substep. Slow motion is damped just as much, and the fastest
    vibration, which limits the step, only (1 - lag) / (1 + lag) times as much.
    """
    frequency_squared, damping = _fastest_vibration(flesh)
    room, needed = ALLOWANCE - frequency_squared * seconds**2, 2 * damping * seconds
    return np.asarray(np.maximum(needed - room, 0) / (needed + room + 1e-30))


def _fastest_vibration(flesh: Flesh) -> tuple[Array, Array]:
    """Return bounds on the square of each cell's angular frequency, and on its rate of damping."""
    frequency_factors = 4 / flesh.sides**2
    shearing = 2 * flesh.shear_modulus / flesh.density * frequency_factors.max(axis=1)
    swelling = flesh.lame_modulus / flesh.density * frequency_factors.sum(axis=1)
    return shearing + swelling, flesh.damping_time * shearing
