"""This module turns a material in physical units into a cell's elastic coefficients."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_FIRST_AXES, _SECOND_AXES = [1, 2, 0], [2, 0, 1]  # of the modes yz, zx and xy


def crossing_time(length: Any, youngs_modulus: Array, density: Any) -> Array:
    """Return the seconds that sound takes to travel a length, along a rod of some material."""
    return np.asarray(length * np.sqrt(density / youngs_modulus))


class Flesh(NamedTuple):
    """Holds the shape and material of some cells. A field has a number for each, or one for all."""

    sides: Array  # (cells, 3), or (1, 3) if all are alike
    youngs_modulus: Array
    poisson_ratio: Any
    density: Any
    damping_time: Any  # viscosity over shear modulus, in s

    @property
    def shear_modulus(self) -> Array:
        """Lamé's μ."""
        return np.asarray(self.youngs_modulus / (2 + 2 * self.poisson_ratio))

    @property
    def lame_modulus(self) -> Array:
        """Lamé's λ."""
        return np.asarray(2 * self.poisson_ratio * self.shear_modulus / (1 - 2 * self.poisson_ratio))

    def coefficients(self) -> tuple[Array, Array, Array, Array]:
        """Return `cell.Material`'s shear and bulk, and the (cells, 3) stiffnesses of bending and twisting."""
        volume = self.sides.prod(axis=1)
        shear = self.shear_modulus * volume
        # These give a cell the bending and twisting stiffness of a beam of its shape. A mode is 8 times the
        # displacement that it stands for, and the strain that it makes has a mean square of (2 / side)² / 3.
        compliance = 48 * self.sides**2
        bending = (self.youngs_modulus * volume)[:, None] / compliance
        twisting = shear[:, None] / np.maximum(compliance[:, _FIRST_AXES], compliance[:, _SECOND_AXES])
        return shear, shear + self.lame_modulus * volume, bending, twisting
