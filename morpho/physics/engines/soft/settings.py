"""The settings of the soft engine."""

from pydantic import Field

from morpho.physics.world import World
from morpho.settings.section import Section


class SoftMechanics(Section):
    """The engine `soft`"""

    resolution: int = Field(
        2, ge=2, le=12, multiple_of=2, description="Cells along each side of a link; even."
    )
    density: float = Field(1000.0, ge=1e-2, le=1e6, description="Of all flesh, in kg/m³.")
    youngs_modulus: float = Field(
        8e6, ge=1, le=1e12, description="Of a link whose stiffness gene is 1, in Pa."
    )
    poisson_ratio: float = Field(0.3, ge=0, le=0.49, description="How much flesh bulges when squeezed.")
    damping_time: float = Field(0.002, ge=0, le=1, description="Viscosity divided by shear modulus, in s.")
    least_damping: float = Field(
        0.25,
        ge=0,
        le=10,
        description="A link's least damping time, over the time that sound takes to cross its shortest side.",
    )
    muscle_strain: float = Field(
        0.25, ge=0, le=0.35, description="Most strain that a muscle aims for at its link's surface."
    )
    muscle_rate: float = Field(
        10.0, gt=0, le=1e6, description="Fastest change in a muscle's activation (-1 to 1), per second."
    )
    step_refinement: int = Field(
        1, ge=1, le=64, description="Divides each robot's own time step, to check that a result survives."
    )

    @property
    def shear_per_youngs(self) -> float:
        """Lamé's μ, for a Young's modulus of 1."""
        return 1 / (2 + 2 * self.poisson_ratio)


class SoftWorld(SoftMechanics, World):
    """Every setting that the soft engine reads."""
