"""The default task: get as near to the target as you can."""

import math
from statistics import fmean

from morpho.physics.request import Progress
from morpho.physics.trajectory import Trajectory
from morpho.robots.task import Task


class Reach(Task):
    """The level distance from the centre of mass to the target, when the episode ends."""

    measure, unit = "Distance to target (m)", "m from the target"
    lower_is_better = True
    channels, needs_every_frame = ("centre",), False

    def fitness(self, trajectory: Trajectory) -> float:
        return self.distance_left(trajectory, -1)

    @property
    def idle_fitness(self) -> float:
        return fmean([math.hypot(*goal) for goal in self.goals])

    @property
    def progress(self) -> Progress | None:
        # With several legs, no one of them tells how the whole will end.
        return Progress(self.goals[0], -1, self.idle_fitness) if len(self.goals) == 1 else None

    def terms(self) -> list[str]:
        return [f"a target {math.hypot(*self.settings.target):g} m away"]
