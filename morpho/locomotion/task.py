"""What a robot is asked to do."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from statistics import fmean

from morpho.evolution.problem import Measure
from morpho.genome.robot import Robot
from morpho.locomotion.settings import RobotSettings
from morpho.physics.engine import Channel
from morpho.physics.trajectory import Trajectory


class Task(Measure, ABC):
    has_target = True
    channels: tuple[Channel, ...] = ("centre",)
    needs_every_frame = False  # or else only the start and the end

    def __init__(self, settings: RobotSettings) -> None:
        self.settings = settings

    @abstractmethod
    def fitness(self, trajectory: Trajectory, robot: Robot) -> float: ...

    @property
    def identity(self) -> object:
        return self.settings.task, self.settings.fitness_name, self.has_target and self.idle_fitness

    def progress(self, centre: Sequence[float]) -> float:
        """The most that a robot at `centre` can have gained. A task that cannot tell stops no episode."""
        return math.inf

    def metres(self, trajectory: Trajectory) -> float:
        """The ground gained toward the target."""
        return self.distance_left(trajectory, 0) - self.distance_left(trajectory, -1)

    def distance_left(self, trajectory: Trajectory, sample: int) -> float:
        """On the level, from the centre of mass. With several legs, it is their mean."""
        legs = zip(trajectory.legs, self.settings.goals, strict=True)
        return fmean(math.dist(leg["centre"][sample, :2], goal) for leg, goal in legs)
