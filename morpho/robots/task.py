"""What a robot is asked to do."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from statistics import fmean
from types import MappingProxyType
from typing import Annotated, Any, cast

from pydantic import Field

from morpho.evolution.fitness import RECORDED_MEASURE, Measure
from morpho.physics.channels import Channel
from morpho.physics.request import Progress, Scene
from morpho.physics.trajectory import Trajectory
from morpho.physics.world import Point
from morpho.settings.lookup import class_named
from morpho.settings.own_plugins import mark_of
from morpho.settings.plugin import Plugin


class Task(Plugin, Measure):
    """Scores a robot's trajectory. Define `fitness`, and set `lower_is_better` if it is minimised.

    Attributes:
        channels: The channels of the trajectory that it reads. None finds that out as it runs.
        needs_every_frame: Whether it reads 60 samples a second, and not just the start and the end.
        has_target: Whether its goals matter, so that replays show them.

    Example:
        class StandTall(morpho.Task):
            measure, unit = "Mean height (m)", "m high"

            def fitness(self, trajectory):
                return trajectory["centre"][:, 2].mean()

        run = morpho.evolve(task=StandTall())
    """

    role = "task"
    home = "robots/tasks/*.py"
    scope = "episode"
    recorded = MappingProxyType(
        RECORDED_MEASURE | {"has_target": bool, "goals": Annotated[tuple[Point, ...], Field(min_length=1)]}
    )

    channels: tuple[Channel, ...] | None = None
    needs_every_frame = True
    has_target = True

    @abstractmethod
    def fitness(self, trajectory: Trajectory) -> Any:
        """Return a trajectory's fitness, or a tuple of objectives. It must depend only on the trajectory."""

    @property
    def goals(self) -> Sequence[tuple[float, float]]:
        """The points to make for. An episode has a leg for each, and every leg begins at the start."""
        return (self.settings.target,)

    def scenes(self) -> list[Scene]:
        """Return the scene of each leg."""
        return [Scene((x, y)) for x, y in self.goals]

    @property
    def progress(self) -> Progress | None:
        """How to tell midway the most that a robot can have gained. Without it, no episode is stopped."""
        return None

    @property
    def meaning(self) -> tuple[str, ...]:
        # The engine, the terrain and the physics are left out, since an experiment may ask about them.
        settings = self.settings
        return (
            f"the task {mark_of(self) or self.name}",
            f"episodes of {settings.steps / settings.steps_per_second:g} s",
            f"starts lifted by {settings.min_lift:g} to {settings.max_lift:g} m",
            f"starts tilted by up to {settings.max_tilt:g} degrees",
            *self.terms(),
        )

    def terms(self) -> list[str]:
        """Return a phrase for each setting of its own that decides what its fitness means."""
        names = [name for section in self.sections() for name in section.model_fields]
        return [f"a {name} of {getattr(self.settings, name)}" for name in sorted(set(names))]

    def metres(self, trajectory: Trajectory) -> float:
        """Return the ground that was gained toward the goals."""
        return self.distance_left(trajectory, 0) - self.distance_left(trajectory, -1)

    def distance(self, fitness: float, metres: float) -> float:
        """Return how far a robot went by the task's own standard, given its fitness and its `metres`."""
        return metres

    def distance_left(self, trajectory: Trajectory, sample: int) -> float:
        """Return the level distance from the centre of mass to the goal at a sample, averaged over legs."""
        legs = zip(trajectory.legs, self.goals, strict=True)
        return fmean([math.dist(leg["centre"][sample, :2].tolist(), goal) for leg, goal in legs])

    @classmethod
    def from_function(cls, function: Callable[..., Any]) -> Plugin:
        wrapper: Any = class_named(Task, "custom")
        return cast(Plugin, wrapper(function))
