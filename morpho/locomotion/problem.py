"""Robots, as a problem that `evolution` can search."""

import math
from statistics import fmean
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from morpho.evolution.problem import Score
from morpho.formats.plain_genome import genome_from_plain, genome_to_plain
from morpho.genome.body_mutations import BODY_MUTATIONS
from morpho.genome.development import develop
from morpho.genome.genome import Genome, random_genome
from morpho.genome.mutation import mutate
from morpho.genome.robot import Robot
from morpho.genome.weights import brain_vector, with_brain_vector
from morpho.locomotion.retest import Result, selection_nudge
from morpho.locomotion.settings import RobotSettings
from morpho.locomotion.stopping import hopelessness
from morpho.locomotion.task import ReachTarget
from morpho.physics.engine import require_engine
from morpho.physics.soft.time_step import stable_substeps
from morpho.physics.trajectory import ALL_CHANNELS, Trajectory, simulate
from morpho.physics.world import NO_NUDGE, Nudge

_FRAMES_PER_SECOND = 60


class Locomotion:
    def __init__(self, settings: RobotSettings) -> None:
        self.settings = settings
        self.task = ReachTarget(settings.target)
        self.lower_is_better = self.task.lower_is_better
        self.steps_per_episode = settings.steps

    def create(self, rng: Generator) -> Genome:
        return random_genome(self.settings, rng)

    def rehearse(self) -> Genome:
        """A random genome of the largest size. Raises MorphoError if some robot could not be built."""
        require_engine(self.settings.engine)
        largest = self.settings.model_copy(update={"min_initial_links": self.settings.max_initial_links})
        if self.settings.is_soft:
            stiffest = self.settings.youngs_modulus * self.settings.stiffness_span**0.5
            smallest = np.full((1, 3), self.settings.min_side / self.settings.resolution)
            stable_substeps(smallest, np.array([stiffest]), self.settings)
        return random_genome(largest, default_rng(0))

    def vary(self, genome: Genome, rng: Generator, progress: float) -> tuple[Genome | None, str]:
        return mutate(genome, self.settings, rng, progress)

    def changes_body(self, mutation: str) -> bool:
        return mutation in BODY_MUTATIONS

    def evaluate(
        self, genome: Genome, starts: range = range(1), fitness_to_beat: float | None = None
    ) -> Score:
        """With early stopping, the mean so far must beat the rival after every episode, not just the last."""
        robot, task, settings = self.robot(genome), self.task, self.settings
        rival = (
            task.metres_of(fitness_to_beat)
            if settings.early_stopping and fitness_to_beat is not None
            else None
        )
        fitnesses: list[float] = []
        steps, needed = 0, rival or 0.0
        for start in starts:
            is_hopeless = None if rival is None else hopelessness(task, settings, rival, needed)
            nudge = selection_nudge(start, settings)
            trajectory = simulate(robot, settings, nudge, task.channels, task.interval, is_hopeless)
            steps += int(trajectory.steps[-1])
            if trajectory.diverged or trajectory.stopped:
                return Score(None, steps, trajectory.stopped)
            fitnesses.append(task.fitness(trajectory))
            if rival is not None and start != starts[-1]:
                needed -= task.metres_of(fitnesses[-1])
                if needed >= 0:
                    return Score(None, steps, stopped=True)
                needed += rival
        return Score(fmean(fitnesses), steps)

    def descriptors(self, genome: Genome) -> tuple[int, ...]:
        """The number of links, and the bin of the body's height."""
        height = max(link.centre[2] + link.size[2] / 2 for link in self.robot(genome).links)
        return len(genome.body), int(height / self.settings.height_bin)

    def vector(self, genome: Genome) -> tuple[float, ...]:
        return brain_vector(genome, self.settings)

    def with_vector(self, genome: Genome, vector: tuple[float, ...]) -> Genome:
        return with_brain_vector(genome, vector, self.settings)

    def to_plain(self, genome: Genome) -> Any:
        return genome_to_plain(genome)

    def from_plain(self, plain: Any) -> Genome:
        return genome_from_plain(plain)

    def robot(self, genome: Genome) -> Robot:
        settings = self.settings
        masses = [
            settings.density * math.prod(link.size) if settings.is_soft else settings.link_mass
            for link in genome.body
        ]
        return develop(genome, masses, settings.target)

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
