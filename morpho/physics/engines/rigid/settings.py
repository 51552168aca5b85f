"""The settings of the rigid engine."""

from typing import Literal

from pydantic import Field

from morpho.physics.world import World
from morpho.settings.section import Section

MOST_LINKS = 64  # a set of links is held as the bits of one integer


class RigidMechanics(Section):
    """The engine `rigid`"""

    solver_iterations: int = Field(
        6, ge=1, le=1000, description="Passes over the motors and contacts in a step. Too few make them soft."
    )
    sliding_friction: Literal["pybullet", "coulomb"] = Field(
        "pybullet",
        description="As in pybullet, where it leans toward x or y; or coulomb, against the sliding.",
    )


class RigidWorld(RigidMechanics, World):
    """Every setting that the rigid engine reads."""
