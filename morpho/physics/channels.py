"""The names of what can be recorded of an episode. `Trajectory` describes each."""

from collections.abc import Collection, Sequence
from typing import Any, Literal, cast

from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.support.errors import MorphoError

Channel = Literal["centre", "touch", "shape", "work", "angles", "torques", "activation", "objects", "root"]


_ALWAYS_RECORDED: tuple[Channel, ...] = ("centre", "touch", "shape", "work", "angles", "torques")


def channels_of(robot: Robot) -> tuple[Channel, ...]:
    """Return every channel that a trajectory of this robot can have."""
    if isinstance(robot, VoxelRobot):
        return (*_ALWAYS_RECORDED, "activation")
    return (*_ALWAYS_RECORDED, "objects") if robot.scenery.props else _ALWAYS_RECORDED


def sample_shapes(robot: Robot, link_shape: Sequence[int]) -> dict[Channel, tuple[int, ...]]:
    """Return the shape of one sample of each channel, given the engine's `link_shape`."""
    parts, joints = robot.part_count, len(robot.joints)
    return {
        "centre": (3,),
        "touch": (parts,),
        "shape": robot.voxels.rest_nodes.shape if isinstance(robot, VoxelRobot) else (parts, *link_shape),
        "work": (),
        "angles": (joints,),
        "torques": (joints,),
        "activation": (parts,),
        "objects": (len(robot.scenery.props), 7),
    }


def checked_channel(name: Any, known: Collection[Channel]) -> Channel:
    """Return a channel's name, or raise MorphoError if it is not one of these."""
    if name not in known:
        raise NoSuchChannel(f"there is no channel {name!r}; use one of {', '.join(known)}")
    return cast(Channel, name)


class NoSuchChannel(MorphoError, KeyError):
    """Raised when a trajectory is asked for a channel that it lacks."""

    __str__ = MorphoError.__str__  # KeyError would put the message in quotes
