"""The tasks. docs/tasks.md gives the loophole that each rule closes."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from statistics import fmean

import numpy as np

from morpho.anatomy.assembly import placed_ground
from morpho.anatomy.robot import Robot
from morpho.evolution.problem import as_fitness
from morpho.physics.trajectory import Trajectory
from morpho.robots.settings import RobotSettings
from morpho.robots.task import Task
from morpho.support.errors import MorphoError

FitnessFunction = Callable[[Trajectory], float]

_DEEPEST_START = 1e-3  # m


class Steer(Task):
    measure, unit = "Mean distance to the targets (m)", "m from the targets"
    lower_is_better = True

    def fitness(self, trajectory: Trajectory, robot: Robot) -> float:
        return self.distance_left(trajectory, -1)

    @property
    def idle_fitness(self) -> float:
        return fmean(math.hypot(*goal) for goal in self.settings.goals)


class Reach(Steer):
    """With one target, progress can be judged on the way."""

    measure, unit = "Distance to target (m)", "m from the target"

    def progress(self, centre: Sequence[float]) -> float:
        return self.gain(math.dist(centre[:2], self.settings.target))


class Travel(Task):
    """Scored by the link that got least far, since a tower that topples leaves its foot behind."""

    measure, unit = "Distance travelled (m)", "m travelled"
    has_target = False
    channels = ("centre", "shape")

    def fitness(self, trajectory: Trajectory, robot: Robot) -> float:
        start, end = trajectory.link_centres[[0, -1], :, :2]
        return float(np.linalg.norm(end - start, axis=1).min())

    def progress(self, centre: Sequence[float]) -> float:
        return math.hypot(*centre[:2])


class Jump(Task):
    """The most that the centre of mass rises in one flight, above its take-off and its first stance."""

    measure, unit = "Height jumped (m)", "m jumped"
    has_target = False
    channels = ("centre", "touch")
    needs_every_frame = True

    def fitness(self, trajectory: Trajectory, robot: Robot) -> float:
        heights, seconds = trajectory["centre"][:, 2], trajectory.seconds
        speeds = np.diff(heights) / np.diff(seconds)
        # A foot can push off between two samples, and then it is only the motion that tells.
        is_falling = 2 * np.diff(speeds) / (seconds[2:] - seconds[:-2]) <= -0.9 * self.settings.gravity
        is_flying = np.pad(is_falling, 1) & ~trajectory["touch"].any(axis=1)
        flights = np.flatnonzero(np.diff(is_flying)).reshape(-1, 2) + 1
        # An imported robot may start in the air, or buried. Being thrown out of the ground is no jump.
        lowest = min(link.centre[2] - link.bounds[2] / 2 for link in robot.links if link.pieces)
        ground = placed_ground(robot.scenery.ground)
        if self.settings.has_blocks or (ground and not any(piece.is_floor for piece in ground)):
            lowest = 0.0  # the ground is not at z = 0, so the robot is taken to start just clear of it
        stance = heights[0] - lowest
        rises = (
            heights[first:last].max() - max(heights[first], stance)
            for first, last in flights[int(lowest < -_DEEPEST_START) :]
        )
        return float(max([0.0, *rises]))


class Efficiency(Task):
    """The trailing link's metres toward the target, over the motors' work, upkeep and any height spent."""

    measure, unit = "Distance for the energy (m/kJ)", "m for each kJ"
    channels = ("centre", "shape", "work")

    def fitness(self, trajectory: Trajectory, robot: Robot) -> float:
        settings, heights = self.settings, trajectory["centre"][:, 2]
        start, end = np.linalg.norm(trajectory.link_centres[[0, -1], :, :2] - settings.target, axis=2)
        per_kilogram = settings.resting_power * trajectory.seconds[-1]
        per_kilogram += settings.gravity * max(heights[0] - heights[-1], 0)
        joules = trajectory["work"][-1] + per_kilogram * sum(link.mass for link in robot.links)
        return float(1000 * (start - end).min() / joules)


class Custom(Task):
    """A user's function. It is never stored, since loading a run must not run code."""

    measure, unit = "Fitness", "by its own function"
    channels = None
    needs_every_frame = True

    def __init__(self, settings: RobotSettings, function: FitnessFunction | None) -> None:
        super().__init__(settings)
        self.function = function

    def fitness(self, trajectory: Trajectory, robot: Robot) -> float:
        if self.function is None:
            raise MorphoError(
                f"this task is scored by a Python function, {self.settings.fitness_name or 'your own'}; "
                "pass it to the API as fitness=, or set another task"
            )
        return as_fitness(self.function(deepcopy(trajectory)))  # it may well edit the arrays


_TASKS: dict[str, Callable[[RobotSettings], Task]] = {
    "reach": Reach,
    "travel": Travel,
    "jump": Jump,
    "steer": Steer,
    "efficiency": Efficiency,
}


def task_of(settings: RobotSettings, function: FitnessFunction | None = None) -> Task:
    if settings.task == "custom":
        return Custom(settings, function)
    if function is not None:
        raise MorphoError(f"the task here is {settings.task}, which takes no fitness function; leave it out")
    return _TASKS[settings.task](settings)
