"""PyBullet, the default engine."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from morpho.anatomy.imported import Imported
from morpho.anatomy.robot import Robot
from morpho.physics.engine import Engine
from morpho.physics.world import Nudge
from morpho.settings.plugin import Unread

if TYPE_CHECKING:
    from morpho.physics.episode import Episode


class PyBullet(Engine):
    """Rigid bodies in PyBullet. It takes every kind of rigid robot."""

    name = "pybullet"
    libraries = ("pybullet",)
    has_stock_ground = takes_objects = True

    def build(self, robot: Robot, world: Any, nudge: Nudge) -> "Episode":
        from morpho.physics.engines.pybullet.episode import start

        return start(robot, world, nudge)

    def unread(self, genome: Any) -> Iterable[Unread]:
        has_own_frictions = isinstance(genome, Imported) and all(
            part.friction is not None for part in genome.body
        )
        return [Unread(has_own_frictions, ["link_friction"], "this URDF gives each link its own friction")]
