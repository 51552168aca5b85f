"""What a robot is asked to do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from morpho.physics.engine import Channel
from morpho.physics.trajectory import Trajectory


@dataclass(frozen=True)
class ReachTarget:
    """Fitness is the level distance from the centre of mass to the target when the episode ends."""

    target: tuple[float, float]

    lower_is_better = True
    fitness_label = "Distance to target (m), lower is better"
    channels: tuple[Channel, ...] = ("centre",)
    interval: int | None = None  # the start and the end are enough

    def fitness(self, trajectory: Trajectory) -> float:
        return math.dist(trajectory["centre"][-1, :2], self.target)

    def metres(self, trajectory: Trajectory) -> float:
        """The ground gained toward the target."""
        return math.dist(trajectory["centre"][0, :2], self.target) - self.fitness(trajectory)

    def progress(self, centre: Sequence[float]) -> float:
        """The metres gained so far. Every episode starts above the origin."""
        return self.metres_of(math.dist(centre[:2], self.target))

    def metres_of(self, fitness: float) -> float:
        return math.hypot(*self.target) - fitness
