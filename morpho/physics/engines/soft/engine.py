"""morpho's own engine for soft bodies."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from morpho.anatomy.geometry import Vector
from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.physics.engine import Engine, Extremes
from morpho.physics.engines.soft.settings import SoftMechanics, SoftWorld
from morpho.physics.engines.soft.trees.flesh import flesh_of, tree_substeps
from morpho.physics.world import Nudge
from morpho.settings.plugin import Unread
from morpho.support.errors import MorphoError

if TYPE_CHECKING:
    from morpho.physics.episode import Episode

_FOR_TREES = {*SoftMechanics.model_fields, "link_friction", "motor_range"} - {
    "muscle_rate",
    "step_refinement",
}


class Soft(Engine):
    """Voxel robots, and trees of elastic links that muscles bend and twist."""

    Settings = SoftMechanics
    settings: SoftWorld
    is_soft = takes_voxels = True

    def build(self, robot: Robot, world: Any, nudge: Nudge) -> "Episode":
        if isinstance(robot, VoxelRobot):
            from morpho.physics.engines.soft.voxels.episode import VoxelEpisode

            return VoxelEpisode(robot, world, nudge)
        from morpho.physics.engines.soft.trees.episode import TreeEpisode

        return TreeEpisode(robot, world, nudge)

    def check_robot(self, robot: Robot) -> None:
        if robot.chassis:
            raise MorphoError(
                "the soft engine cannot take a URDF body; use pybullet, or write the robot as TOML"
            )
        for joint in robot.joints:
            if sum(map(abs, robot.outward(joint))) != 1 or sorted(map(abs, joint.axis)) != [0, 0, 1]:
                raise MorphoError(
                    f"the soft engine joins links face to face about x, y or z, unlike joint {joint.name!r}; "
                    "use a rigid engine"
                )
        super().check_robot(robot)

    def check_search(self, largest: Robot, extremes: Extremes) -> None:
        super().check_search(largest, extremes)
        if isinstance(largest, VoxelRobot):
            self.start(largest).close()  # which refuses a palette that is too stiff
        else:
            world, (least_side, most_stiffness, _) = self.settings, extremes
            tree_substeps(flesh_of(np.full((1, 3), least_side), np.array([most_stiffness]), world), world)

    def fits_terrain(self, robot: Robot) -> bool:
        return True  # each node finds the block beneath it

    def link_mass(self, size: Vector) -> float:
        return self.settings.density * math.prod(size)

    @property
    def link_shape(self) -> Sequence[int]:
        return (*[self.settings.resolution + 1] * 3, 3)

    def unread(self, genome: Any) -> Iterable[Unread]:
        return [
            *super().unread(genome),
            Unread(True, ["motor_torque"], "a soft robot has muscles, whose strength is muscle_strain"),
            Unread(True, ["link_mass"], "a soft robot's mass comes from its density"),
            Unread(
                self.settings.part("problem").develops_voxels(genome),  # type: ignore[attr-defined]
                _FOR_TREES,
                "it is for trees of links; a voxel robot's materials are in its palette",
            ),
        ]
