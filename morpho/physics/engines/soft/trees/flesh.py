"""This module gives the material of a soft tree's links, and the time step that they need."""

import numpy as np

from morpho.physics.engines.soft.material import Array, Flesh, crossing_time
from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.engines.soft.time_step import ALLOWANCE, stable_substeps

TIE_ALLOWANCE = 1.0  # the ties' part of `time_step.ALLOWANCE`


def flesh_of(sizes: Array, stiffness: Array, world: SoftWorld) -> Flesh:
    """Return the cells of links that have these (links, 3) sizes and these stiffness genes."""
    moduli = stiffness * world.youngs_modulus
    # Friction feeds the vibration of a sliding link, which then walks over the ground instead of rubbing it.
    # The damping that prevents this grows with the period of the vibration, and so with the link's thickness.
    least = world.least_damping * crossing_time(sizes.min(axis=1), moduli, world.density)
    damping_times = np.maximum(world.damping_time, least)
    return Flesh(sizes / world.resolution, moduli, world.poisson_ratio, world.density, damping_times)


def tree_substeps(flesh: Flesh, world: SoftWorld) -> int:
    """Return how many substeps a control step needs."""
    return stable_substeps(flesh, world.steps_per_second, ALLOWANCE - TIE_ALLOWANCE)
