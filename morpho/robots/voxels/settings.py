"""The settings that the voxel encodings share."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from morpho.anatomy.voxels.body import GRID_LIMIT, LARGEST_VOXEL, SMALLEST_VOXEL, VOXEL_SIZE
from morpho.anatomy.voxels.materials import DEFAULT_PALETTE, Palette
from morpho.robots.trees.brain_settings import BrainGenomeSettings
from morpho.settings.section import Chance

_Side = Annotated[int, Field(ge=1, le=GRID_LIMIT)]


def _as_three_sides(given: Any) -> Any:
    return [given] * 3 if isinstance(given, int) else given


class VoxelSettings(BrainGenomeSettings):
    """The encodings `cppn` and `voxels`"""

    scope = "genome"

    grid: Annotated[tuple[_Side, _Side, _Side], BeforeValidator(_as_three_sides)] = Field(
        (10, 10, 10), description="Voxels along x, y and z, or one number for a cube."
    )
    voxel_size: float = Field(
        VOXEL_SIZE, ge=SMALLEST_VOXEL, le=LARGEST_VOXEL, description="Side of a voxel, in m."
    )
    palette: Palette | None = Field(
        None, description="A table for each material; by default tissue, bone and two muscles in antiphase."
    )
    phase_spread: float = Field(
        0.25, ge=0, le=10, description="How far a muscle's phase strays from its material's, in cycles."
    )
    muscle_drive: Literal["auto", "clock", "network"] = Field(
        "auto", description="clock or network; auto is network if there is a bearing or an input to read."
    )
    network_change_chance: Chance = Field(
        0.4, description="Chance that a robot with a network has that mutated, and not its body."
    )

    @property
    def materials(self) -> Palette:
        """The palette in use."""
        return self.palette or DEFAULT_PALETTE
