"""morpho's own engine for rigid bodies."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from morpho.anatomy.robot import Robot
from morpho.physics.engine import Engine, Extremes
from morpho.physics.engines.rigid.settings import MOST_LINKS, RigidMechanics, RigidWorld
from morpho.physics.plain_boxes import require_plain_boxes
from morpho.physics.request import Request
from morpho.physics.trajectory import Trajectory
from morpho.physics.world import Nudge
from morpho.support.errors import MorphoError

if TYPE_CHECKING:
    from morpho.physics.episode import Episode

_LINK_LIMIT = f"the rigid engine takes up to {MOST_LINKS} links"


class Rigid(Engine):
    """Trees of boxes and hinges, many robots at a time. It is the fastest rigid engine."""

    Settings = RigidMechanics
    settings: RigidWorld
    preset = MappingProxyType({"judge_engine": "pybullet"})

    @property
    def batch_size(self) -> int:  # type: ignore[override]
        """Enough episodes to refill every lane several times, unless their samples would fill the memory."""
        return 64 if self.settings.steps <= 10_000 else 16

    def build(self, robot: Robot, world: Any, nudge: Nudge) -> "Episode":
        from morpho.physics.engines.rigid.episode import RigidEpisode

        return RigidEpisode(robot, world, nudge)

    def run(self, requests: Sequence[Request]) -> list[Trajectory]:
        from morpho.physics.engines.rigid.episode import run_together

        if not requests or any(request.inputs for request in requests):
            return super().run(requests)  # the user's inputs are Python, which the kernel cannot call
        for request in requests:
            self.check_robot(request.robot)
        return run_together(requests, self.settings)

    def check_robot(self, robot: Robot) -> None:
        require_plain_boxes(robot, self.settings, self.name)
        super().check_robot(robot)
        if (links := len(robot.links)) > MOST_LINKS:
            raise MorphoError(f"{_LINK_LIMIT}, and this robot has {links}; use pybullet or mujoco")
        if self.settings.self_collision:
            raise MorphoError(
                "the rigid engine has no self_collision; use pybullet or mujoco, or turn it off"
            )

    def check_search(self, largest: Robot, extremes: Extremes) -> None:
        super().check_search(largest, extremes)
        if extremes.most_links > MOST_LINKS:
            raise MorphoError(f"{_LINK_LIMIT}; lower max_links, or use pybullet or mujoco")
