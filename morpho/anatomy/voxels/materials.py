"""What voxels are made of."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from morpho.anatomy.chassis import MOST_FRICTION
from morpho.anatomy.geometry import check_name

# Text draws a voxel as the character at the number of its material. 0 is empty.
SYMBOLS = ".123456789abcdefghijklmnopqrstuvwxyz"
PALETTE_LIMIT = len(SYMBOLS) - 1
AMPLITUDE_LIMIT = 0.5

_Level = Annotated[float, Field(ge=0, le=1)]


class Material(BaseModel):
    """One entry of a palette. The defaults are those of soft tissue.

    Attributes:
        youngs_modulus: In Pa.
        density: In kg/m³.
        friction: The coefficient while it slides. A contact's friction is this times the ground's.
        static_friction: The coefficient while it sticks. It is twice `friction` unless it is given.
        amplitude: The share by which its sides grow and shrink. A material with an amplitude is a muscle.
        phase: How far it runs ahead of the clock, in cycles.
        damping: Its viscosity over its shear modulus, in units of the time that sound takes to cross a voxel.
        drag: The share of its speed that it loses in a second, besides what the air takes.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str = "tissue"
    youngs_modulus: float = Field(1e4, ge=1, le=1e12)
    poisson_ratio: float = Field(0.0, ge=0, le=0.49)
    density: float = Field(1000.0, ge=1e-2, le=1e9)
    friction: float = Field(0.5, ge=0, le=MOST_FRICTION)
    static_friction: float | None = Field(None, ge=0, le=2 * MOST_FRICTION)
    amplitude: float = Field(0.0, ge=0, le=AMPLITUDE_LIMIT)
    phase: float = Field(0.0, ge=-1e3, le=1e3)
    damping: float = Field(1.0, ge=0, le=100)
    drag: float = Field(0.0, ge=0, le=1e6)
    colour: tuple[_Level, _Level, _Level] = (0.55, 0.82, 0.92)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_name(self.name)
        if self.grip < self.friction:
            raise ValueError("its static_friction is below its friction; raise it")
        return self

    @property
    def grip(self) -> float:
        """The coefficient of friction while it sticks."""
        return 2 * self.friction if self.static_friction is None else self.static_friction


Palette = Annotated[tuple[Material, ...], Field(min_length=1, max_length=PALETTE_LIMIT)]

# Cheney et al. 2013, "Unshackling evolution", has a thousand times these moduli and this density,
# which moves in the same way. Its simulator, Voxelyze, has no Poisson effect, whatever ratio is stated.
DEFAULT_PALETTE: Palette = (
    Material(),
    Material(name="bone", youngs_modulus=5e4, colour=(0.2, 0.3, 0.75)),
    Material(name="muscle", amplitude=0.14, colour=(0.85, 0.16, 0.14)),
    Material(name="opposite muscle", amplitude=0.14, phase=0.5, colour=(0.16, 0.66, 0.24)),
)
