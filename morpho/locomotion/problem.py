"""Robots, as a problem that `evolution` can search."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from morpho.evolution.problem import Score
from morpho.formats.plain_genome import genome_from_plain, genome_to_plain
from morpho.genome.development import develop
from morpho.genome.genome import Genome, random_genome
from morpho.genome.mutation import mutate
from morpho.genome.robot import Robot
from morpho.locomotion.retest import Result
from morpho.locomotion.settings import RobotSettings
from morpho.locomotion.task import ReachTarget
from morpho.physics.soft.time_step import stable_substeps
from morpho.physics.trajectory import ALL_CHANNELS, Trajectory, simulate
from morpho.physics.world import NO_NUDGE, Nudge

_FRAMES_PER_SECOND = 60


class Locomotion:
    def __init__(self, settings: RobotSettings) -> None:
        self.settings = settings
        self.task = ReachTarget(settings.target)
        self.lower_is_better = self.task.lower_is_better
        self.steps_per_evaluation = settings.steps

    def create(self, rng: Generator) -> Genome:
        return random_genome(self.settings, rng)

    def rehearse(self) -> None:
        """Raise MorphoError now if the settings allow a robot that cannot be built."""
        largest = self.settings.model_copy(update={"min_initial_links": self.settings.max_initial_links})
        random_genome(largest, default_rng(0))
        if self.settings.is_soft:
            stiffest = self.settings.youngs_modulus * self.settings.stiffness_span**0.5
            smallest = np.full((1, 3), self.settings.min_side / self.settings.resolution)
            stable_substeps(smallest, np.array([stiffest]), self.settings)

    def vary(self, genome: Genome, rng: Generator, progress: float) -> tuple[Genome | None, str]:
        return mutate(genome, self.settings, rng, progress)

    def evaluate(self, genome: Genome) -> Score:
        result = self.run(genome)
        return Score(result.fitness, result.steps)

    def to_plain(self, genome: Genome) -> Any:
        return genome_to_plain(genome)

    def from_plain(self, plain: Any) -> Genome:
        return genome_from_plain(plain)

    def robot(self, genome: Genome) -> Robot:
        if self.settings.is_soft:
            return develop(genome, [self.settings.density * math.prod(link.size) for link in genome.body])
        return develop(genome, [self.settings.link_mass] * len(genome.body))

    def run(self, genome: Genome, nudge: Nudge = NO_NUDGE) -> Result:
        return self.judge(
            simulate(self.robot(genome), self.settings, nudge, self.task.channels, self.task.interval)
        )

    def record(self, genome: Genome) -> Trajectory:
        """The episode that `evaluate` scores, with all that a replay needs."""
        interval = max(self.settings.steps_per_second // _FRAMES_PER_SECOND, 1)
        return simulate(self.robot(genome), self.settings, NO_NUDGE, ALL_CHANNELS, interval)

    def judge(self, trajectory: Trajectory) -> Result:
        steps = int(trajectory.steps[-1])
        if trajectory.diverged:
            return Result(None, 0.0, steps)
        return Result(self.task.fitness(trajectory), self.task.metres(trajectory), steps)
