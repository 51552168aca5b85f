"""What a robot is asked to do."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from statistics import fmean

from morpho.anatomy.robot import Robot
from morpho.evolution.problem import Measure
from morpho.physics.engine import Channel
from morpho.physics.trajectory import Trajectory
from morpho.robots.settings import RobotSettings


class Task(Measure, ABC):
    has_target = True
    channels: tuple[Channel, ...] | None = ("centre",)  # None for every one that the robot has
    needs_every_frame = False  # or else only the start and the end

    def __init__(self, settings: RobotSettings) -> None:
        self.settings = settings

    @abstractmethod
    def fitness(self, trajectory: Trajectory, robot: Robot) -> float: ...

    @property
    def meaning(self) -> tuple[str, ...]:
        """Leave out the engine, the terrain and the physics, whose effects an experiment may ask about."""
        settings = self.settings
        is_custom = settings.task == "custom"
        phrases = [
            f"the fitness function {settings.fitness_name}" if is_custom else f"the task {settings.task}",
            f"episodes of {settings.steps / settings.steps_per_second:g} s",
            f"starts lifted by {settings.min_lift:g} to {settings.max_lift:g} m",
            f"starts tilted by up to {settings.max_tilt:g} degrees",
        ]
        if settings.task == "steer":
            phrases.append("targets at " + " ".join(f"({x:g}, {y:g})" for x, y in sorted(settings.targets)))
        elif self.has_target and not is_custom:
            phrases.append(f"a target {math.hypot(*settings.target):g} m away")
        if settings.task == "efficiency":
            phrases.append(f"a resting_power of {settings.resting_power:g} W/kg")
        return tuple(phrases)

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
