"""What an engine is asked to run. Apart from any inputs of the user's, a request is plain data."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from morpho.anatomy.robot import Robot
from morpho.physics.channels import Channel
from morpho.physics.inputs import BrainInput
from morpho.physics.world import NO_NUDGE, Nudge


@dataclass(frozen=True)
class Scene:
    """What a task puts round a robot for one episode. The ground comes from the terrain settings."""

    goal: tuple[float, float]  # the point whose bearing the brain can read

    def holding(self, robot: Robot) -> Robot:
        """Return the robot as it is placed in this scene."""
        return robot if robot.goal == self.goal else replace(robot, goal=self.goal)


class Progress(NamedTuple):
    """The most that a robot can have gained: `offset`, plus `sign` times its level distance from `point`."""

    point: tuple[float, float]
    sign: int
    offset: float = 0.0


class Cutoff(NamedTuple):
    """A score to beat. An episode is stopped once even a steady `pace` would not reach it."""

    progress: Progress
    needed: float  # in m
    pace: float  # in m a step


@dataclass(frozen=True)
class Request:
    """One episode to run, and what to record of it."""

    robot: Robot
    scene: Scene
    nudge: Nudge = NO_NUDGE
    channels: tuple[Channel, ...] = ("centre",)
    interval: int | None = None  # the steps between samples; None samples only the start and the end
    cutoff: Cutoff | None = None
    inputs: tuple[BrainInput, ...] = ()
