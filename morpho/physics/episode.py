"""One robot in its world, a step at a time."""

from collections.abc import Collection, Mapping
from typing import Any, Literal, Protocol, cast

from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.blocks import Blocks
from morpho.support.errors import MorphoError

Channel = Literal["centre", "touch", "shape", "work", "angles", "torques", "objects", "root"]

_ALWAYS_RECORDED: tuple[Channel, ...] = ("centre", "touch", "shape", "work", "angles", "torques")


def channels_of(robot: Robot) -> tuple[Channel, ...]:
    """Return every channel that a trajectory of this robot can have."""
    return (*_ALWAYS_RECORDED, "objects") if robot.scenery.props else _ALWAYS_RECORDED


class Episode(Protocol):
    """What an engine provides for one robot: stepping it, reading it, and steering it from outside."""

    blocks: Blocks | None  # any blocks of ground that must be kept round the robot

    def advance(self, steps: int) -> None:
        """Step the physics, sense, think and act, so many times."""

    def read(self, channel: Channel) -> NDArray[Any]:
        """Return the present value of a channel. Reading never alters the motion.

        `Trajectory` describes the channels, except for "root": the x and y of the root link, and then the
        level parts of its own x and y axes. Work is metered only from when that channel is first read.
        """

    def act(self, outputs: NDArray[Any]) -> None:
        """Drive the motors with a number from -1 to 1 for each joint, in the brain's place from now on."""

    def feed(self, values: Mapping[str, float]) -> None:
        """Set the input neurons of these kinds, which keep their values until they are fed again."""

    def close(self) -> None:
        """Release whatever the episode holds."""


def checked_channel(name: Any, known: Collection[Channel]) -> Channel:
    """Return a channel's name, or raise MorphoError if it is not one of these."""
    if name not in known:
        raise NoSuchChannel(f"there is no channel {name!r}; use one of {', '.join(known)}")
    return cast(Channel, name)


class NoSuchChannel(MorphoError, KeyError):
    """Raised when a trajectory is asked for a channel that it lacks."""

    __str__ = MorphoError.__str__  # KeyError would put the message in quotes
