"""A robot with its settings, and its score if a search made it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from morpho.anatomy.robot import Robot
from morpho.parallel.dispatch import Share
from morpho.physics.trajectory import Trajectory, channels_of
from morpho.robots.encodings.tree.genome import AnyGenome
from morpho.robots.formats.plain_genome import genome_from_plain
from morpho.robots.problem import Locomotion
from morpho.robots.starts import Result, retest_nudges, scores, summarise
from morpho.runs.champion_file import PackedArray
from morpho.runs.evolved import Evolved
from morpho.settings.layering import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Champion(Evolved):
    genome: AnyGenome
    settings: Settings
    trajectory: Trajectory | None = None  # a run's final champion has one

    settings_model = Settings
    noun = "robot"

    def __repr__(self) -> str:
        return f"<Champion of {len(self.genome.body)} links, fitness {self.fitness}>"

    @classmethod
    def problem_for(cls, settings: Settings, code: Any = None, founder: Any = None) -> Locomotion:
        return Locomotion(settings, code, None if founder is None else genome_from_plain(founder))

    @cached_property
    def problem(self) -> Locomotion:
        return Locomotion(self.settings)

    @property
    def robot(self) -> Robot:
        return self.problem.robot(self.genome)

    def crowned(self, pool: Share) -> Self:
        """Whatever starts selection used, its own fitness is that of the episode that it replays."""
        recording = pool.submit(Locomotion.record, self.genome)
        retests = [pool.submit(Locomotion.run, self.genome, nudge) for nudge in retest_nudges(self.settings)]
        fitness = pool.submit(Locomotion.judge, recording.result(), self.robot).result().fitness
        retest = summarise([episode.result() for episode in retests], self.problem.task)
        return replace(self, fitness=fitness, starts=range(1), retest=retest, trajectory=recording.result())

    def scores(self) -> dict[str, Any]:
        assert self.trajectory and self.retest
        metres = 0.0 if self.fitness is None else self.problem.task.metres(self.trajectory)
        return scores(Result(self.fitness, metres, self.settings.steps), self.retest, self.settings)

    def _packed_trajectory(self) -> dict[str, PackedArray] | None:
        if self.trajectory is None:
            return None
        arrays = [("steps", self.trajectory.steps), *self.trajectory.channels.items()]
        return {name: PackedArray.pack(array) for name, array in arrays}

    def _with_trajectory(self, packed: dict[str, PackedArray]) -> Self:
        arrays, settings = {name: each.unpack() for name, each in packed.items()}, self.settings
        steps = arrays.pop("steps", np.empty(0))
        samples, links = steps.size, len(self.genome.body)
        link_shape = (*[settings.resolution + 1] * 3, 3) if settings.is_soft else (7,)
        expected = {"centre": (samples, 3), "touch": (samples, links), "shape": (samples, links, *link_shape)}
        expected |= {"work": (samples,)} if "work" in arrays else {}
        if props := self.robot.scenery.props:
            expected["objects"] = (samples, len(props), 7)
        if (
            steps.ndim != 1
            or not samples
            or {name: array.shape for name, array in arrays.items()} != expected
        ):
            raise ValueError("its trajectory does not fit its body")
        channels = {name: arrays[name] for name in channels_of(self.robot) if name in arrays}
        return replace(
            self,
            trajectory=Trajectory(steps, channels, self.fitness is None, False, settings.steps_per_second),
        )
