"""What an engine provides, and where to find each."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, Protocol

from numpy.typing import NDArray

from morpho.anatomy.assembly import placed_ground
from morpho.anatomy.chassis import Part
from morpho.anatomy.imported import check_coordinates
from morpho.anatomy.robot import Robot
from morpho.physics.blocks import Blocks
from morpho.physics.world import NO_NUDGE, Nudge, World
from morpho.support.errors import MorphoError, require_extra

if TYPE_CHECKING:
    from morpho.physics.neurons import ControlledEpisode, Network

Channel = Literal["centre", "touch", "shape", "work", "objects"]

_MODULES = {
    "pybullet": "morpho.physics.engines.pybullet.episode",
    "mujoco": "morpho.physics.engines.mujoco.episode",
    "soft": "morpho.physics.engines.soft.episode",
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
        require_extra(
            "mujoco", "mujoco", "where MuJoCo has no wheel, as on Intel Macs, use --engine pybullet"
        )


def check_fit(robot: Robot, world: World) -> None:
    """Raise MorphoError, naming the cause, if the engine or the terrain cannot take an imported robot."""
    if not robot.chassis:
        return
    if world.engine == "soft":
        raise MorphoError("the soft engine cannot take a URDF body; use pybullet, or write the robot as TOML")
    if world.engine == "mujoco":
        _check_fit_in_mujoco(robot, world)
    if robot.scenery.props and (world.engine, world.terrain) != ("pybullet", "flat"):
        raise MorphoError(
            "the objects of a world.sdf need pybullet and flat terrain; "
            "set world_objects=false to run without them"
        )
    try:
        check_coordinates(robot.chassis)
    except ValueError as error:  # a stored robot, since a file like this is refused as it is read
        raise MorphoError(str(error)) from error


def _check_fit_in_mujoco(robot: Robot, world: World) -> None:
    def refusal(takes: str) -> MorphoError:
        return MorphoError(f"the mujoco engine takes {takes}; use pybullet")

    for link, part in zip(robot.links, robot.chassis, strict=True):
        if not link.is_plain_box:
            raise refusal(f"only plain upright boxes that have a size and a mass, unlike link {link.name!r}")
        if part.friction not in (None, world.link_friction) or (part.mount and part.mount.damping):
            raise refusal(f"no friction or damping from link {link.name!r}")
        if not _is_plain_surface(part):
            raise refusal(f"no <contact> tags or collision filter from link {link.name!r}")
    for joint in robot.joints:
        if not joint.is_hinge:
            raise refusal(f"only hinges, unlike joint {joint.name!r}")
    ground = robot.scenery.ground
    is_plain_ground = all(part.friction is None and _is_plain_surface(part) for part in ground)
    if not (is_plain_ground and all(piece.is_floor for piece in placed_ground(ground))):
        raise refusal("only a ground.urdf that is one plain, level slab")


def _is_plain_surface(part: Part) -> bool:
    return not part.contact and all((each.group, each.mask) == (None, None) for each in part.colliders)


def start_episode(robot: Robot, world: World, nudge: Nudge = NO_NUDGE) -> Episode:
    require_engine(world.engine)
    check_fit(robot, world)
    if robot.is_fixed:
        nudge = NO_NUDGE
    start: Callable[[Robot, World, Nudge], ControlledEpisode] = import_module(_MODULES[world.engine]).start
    if world.terrain == "flat":
        return start(robot, world, nudge)
    from morpho.physics.on_terrain import OnTerrain

    return OnTerrain(start, robot, world, nudge)
