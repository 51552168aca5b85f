"""What an engine provides, and where to find each."""

from importlib import import_module
from typing import Any, Literal, Protocol

from numpy.typing import NDArray

from morpho.genome.robot import Robot
from morpho.physics.world import NO_NUDGE, Nudge, World

Channel = Literal["centre", "touch", "shape"]

_MODULES = {"pybullet": "morpho.physics.bullet", "soft": "morpho.physics.soft.episode"}


class Episode(Protocol):
    """One robot, alone in its world."""

    def advance(self, steps: int) -> None:
        """Step, sense, think and act, `steps` times."""

    def read(self, channel: Channel) -> NDArray[Any]:
        """The present value of a channel; `Trajectory` describes each. Reading never alters the episode."""

    def close(self) -> None: ...


def start_episode(robot: Robot, world: World, nudge: Nudge = NO_NUDGE) -> Episode:
    episode: Episode = import_module(_MODULES[world.engine]).start(robot, world, nudge)
    return episode
