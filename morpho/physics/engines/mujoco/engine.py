"""The engine that runs rigid robots in MuJoCo."""

from typing import TYPE_CHECKING, Any

from morpho.anatomy.robot import Robot
from morpho.physics.engine import Engine
from morpho.physics.plain_boxes import require_plain_boxes
from morpho.physics.world import Nudge
from morpho.support.errors import require_extra

if TYPE_CHECKING:
    from morpho.physics.episode import Episode


class MuJoCo(Engine):
    """Rigid bodies in MuJoCo. It takes plain boxes that are joined by hinges."""

    name = "mujoco"
    libraries = ("mujoco",)

    def build(self, robot: Robot, world: Any, nudge: Nudge) -> "Episode":
        from morpho.physics.engines.mujoco.episode import start

        return start(robot, world, nudge)

    def check_robot(self, robot: Robot) -> None:
        require_extra(
            "mujoco", "mujoco", "where MuJoCo has no wheel, as on Intel Macs, use --engine pybullet"
        )
        require_plain_boxes(robot, self.settings, self.name)
        super().check_robot(robot)
