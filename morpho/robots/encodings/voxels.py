"""Voxel robots whose genome is the grid itself."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from pydantic import Field

from morpho.anatomy.voxels.body import Array, Voxels
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.anatomy.voxels.stored import voxel_robot_from_plain, voxel_robot_to_plain
from morpho.robots.design import Design
from morpho.robots.encodings._voxels import VoxelEncoding
from morpho.settings.section import Section
from morpho.support.errors import MorphoError

_FIRST_FILLED_SHARE = 0.5
_PHASE_CHANGE_CHANCE = 0.4


class DirectEncoding(VoxelEncoding):
    """The direct encoding: a material and a phase for each voxel. Loose voxels stay in the genome, unused."""

    class Settings(Section):
        """The encoding `voxels`"""

        scope = "search"

        voxel_change_share: float = Field(
            0.01, gt=0, le=1, description="Mean share of the grid that one mutation of `voxels` redraws."
        )

    name = "voxels"
    design_types = (VoxelRobot,)

    def develop(self, genome: VoxelRobot) -> VoxelRobot:
        return genome

    def random_body(self, rng: Generator) -> VoxelRobot:
        settings = self.settings
        materials = self._random_materials(settings.grid, rng)
        materials.flat[0] |= not materials.any()
        phases = self.muscle_phases(materials, rng.normal(0, settings.phase_spread, settings.grid))
        stiffness = np.ones(settings.grid)
        return VoxelRobot(
            voxels=Voxels(materials, phases, stiffness, settings.materials, settings.voxel_size)
        )

    def mutate_voxels(self, genome: VoxelRobot, rng: Generator) -> tuple[VoxelRobot, str]:
        """Redraw the materials at some places, or else move the phases there."""
        voxels, settings = genome.voxels, self.settings
        shape, size = voxels.materials.shape, voxels.materials.size
        is_chosen = np.zeros(shape, bool)
        is_chosen.flat[
            rng.integers(size, size=rng.geometric(min(1 / (settings.voxel_change_share * size), 1)))
        ] = 1
        can_shift = settings.phase_spread and settings.mutate != "body"
        if not self.varies_body or (can_shift and rng.random() < _PHASE_CHANGE_CHANCE):
            moved = self.muscle_phases(voxels.materials, rng.normal(voxels.phases, settings.phase_spread))
            is_chosen[voxels.filled] &= voxels.is_muscle
            return replace(
                genome, voxels=replace(voxels, phases=np.where(is_chosen, moved, voxels.phases))
            ), "phases"
        materials = np.where(is_chosen, self._random_materials(shape, rng), voxels.materials)
        if not materials.any():
            return genome, "voxel-materials"
        # What an empty place held is not stored, so it must not come back when the place is filled again.
        phases, stiffness = np.where(materials, voxels.phases, 0), np.where(materials, voxels.stiffness, 1)
        changed = replace(voxels, materials=materials, phases=phases, stiffness=stiffness)
        return replace(genome, voxels=changed), "voxel-materials"

    def voxel_vector(self, genome: VoxelRobot) -> Sequence[float]:
        """Return the phase of each muscle, in half cycles from -1 to 1."""
        phases = genome.voxels.phases[_muscles(genome.voxels)]
        return list(((2 * phases + 1) % 2 - 1).tolist())

    def with_voxel_vector(self, genome: VoxelRobot, vector: Array) -> VoxelRobot:
        phases = genome.voxels.phases.copy()
        phases[_muscles(genome.voxels)] = vector / 2 % 1
        return replace(genome, voxels=replace(genome.voxels, phases=phases))

    def genome_from(self, design: Design) -> VoxelRobot:
        if not isinstance(design, VoxelRobot):
            raise MorphoError("this robot is not made of voxels; leave out the encoding and the preset")
        return design

    def derived_settings(self, genome: VoxelRobot) -> dict[str, Any]:
        voxels = genome.voxels
        own = {"grid": voxels.materials.shape, "voxel_size": voxels.size, "palette": voxels.palette}
        return super().derived_settings(genome) | own

    def as_founder(self, genome: VoxelRobot) -> Any:
        """Give a founder the palette and the voxel size of the settings, and stand it in their grid."""
        voxels, settings = genome.voxels, self.settings
        room = np.subtract(settings.grid, voxels.materials.shape)
        if room.min() < 0 or voxels.materials.max() > len(settings.materials):
            raise MorphoError(
                "this robot does not fit that grid and palette; give larger ones, or leave them out"
            )
        margins = [
            (room[0] // 2, room[0] - room[0] // 2),
            (room[1] // 2, room[1] - room[1] // 2),
            (0, room[2]),
        ]
        grids = np.pad(voxels.materials, margins), np.pad(voxels.phases, margins)
        stiffness = np.pad(voxels.stiffness, margins, constant_values=1)
        placed = Voxels(*grids, stiffness, settings.materials, settings.voxel_size)
        return super().as_founder(replace(genome, voxels=placed))

    def to_plain(self, genome: VoxelRobot) -> Any:
        return voxel_robot_to_plain(genome)

    def from_plain(self, plain: Any) -> VoxelRobot:
        return voxel_robot_from_plain(plain)

    def _random_materials(self, shape: tuple[int, ...], rng: Generator) -> Any:
        materials = rng.integers(1, len(self.settings.materials) + 1, shape, np.uint8)
        return materials * (rng.random(shape) < _FIRST_FILLED_SHARE)


def _muscles(voxels: Voxels) -> Any:
    """Return the indices of the muscles in the grid."""
    return tuple(np.argwhere(voxels.filled)[voxels.is_muscle].T)
