"""This module gives the material of a soft tree's links, and the time step that they need."""

import numpy as np

from morpho.physics.engines.soft.material import Array, Flesh
from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.engines.soft.time_step import ALLOWANCE, stable_substeps

TIE_ALLOWANCE = 1.0  # the ties' part of `time_step.ALLOWANCE`


def flesh_of(sizes: Array, stiffness: Array, world: SoftWorld) -> Flesh:
    """Return the cells of links that have these (links, 3) sizes and these stiffness genes."""
    return Flesh(
        np.asarray(sizes) / world.resolution,
        np.asarray(stiffness) * world.youngs_modulus,
        world.poisson_ratio,
        world.density,
        world.damping_time,
    )


def tree_substeps(flesh: Flesh, world: SoftWorld) -> int:
    """Return how many substeps a control step needs."""
    return stable_substeps(flesh, world.steps_per_second, ALLOWANCE - TIE_ALLOWANCE)
