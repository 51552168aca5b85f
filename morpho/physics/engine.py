"""What an engine provides, and where to find each."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, Protocol

from numpy.typing import NDArray

from morpho.errors import MorphoError, require_extra
from morpho.genome.robot import UPRIGHT, Robot
from morpho.physics.blocks import Blocks
from morpho.physics.world import NO_NUDGE, Nudge, World

if TYPE_CHECKING:
    from morpho.physics.neurons import Network

Channel = Literal["centre", "touch", "shape", "work"]

_MODULES = {
    "pybullet": "morpho.physics.bullet",
    "mujoco": "morpho.physics.mujoco.episode",
    "soft": "morpho.physics.soft.episode",
}


class Episode(Protocol):
    """One robot, alone in its world."""

    network: "Network"
    blocks: Blocks | None  # any that must be kept round the robot

    def advance(self, steps: int) -> None:
        """Step, sense, think and act, `steps` times."""

    def read(self, channel: Channel) -> NDArray[Any]:
        """The present value of a channel; `Trajectory` describes each. Reading never alters the motion.

        Metering work slows a step, so it begins only when that channel is first read.
        """

    def close(self) -> None: ...


def require_engine(name: str) -> None:
    if name == "mujoco":
        require_extra("mujoco", "mujoco")


def check_fit(robot: Robot, world: World) -> None:
    """Only PyBullet takes every imported body."""
    if not robot.chassis or world.engine == "pybullet":
        return
    if world.engine == "soft":
        raise MorphoError("the soft engine cannot take a URDF body; use pybullet, or write the robot as TOML")
    for link, part in zip(robot.links, robot.chassis, strict=True):
        if (link.shape, link.orientation, part.inertial) != ("box", UPRIGHT, part.collision):
            raise MorphoError(
                f"the mujoco engine takes only plain upright boxes, unlike link {link.name!r}; use pybullet"
            )
        if part.friction not in (None, world.link_friction) or (part.mount and part.mount.damping):
            raise MorphoError(
                f"the mujoco engine takes no friction or damping from link {link.name!r}; use pybullet"
            )
    for joint in robot.joints:
        if not joint.is_hinge:
            raise MorphoError(
                f"the mujoco engine takes only hinges, unlike joint {joint.name!r}; use pybullet"
            )


def start_episode(robot: Robot, world: World, nudge: Nudge = NO_NUDGE) -> Episode:
    require_engine(world.engine)
    check_fit(robot, world)
    start: Callable[[Robot, World, Nudge], Episode] = import_module(_MODULES[world.engine]).start
    if world.terrain == "flat":
        return start(robot, world, nudge)
    from morpho.physics.on_terrain import OnTerrain

    return OnTerrain(start, robot, world, nudge)
