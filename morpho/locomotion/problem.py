"""Robots, as a problem that `evolution` can search."""

import math
from collections.abc import Callable
from dataclasses import replace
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
from morpho.locomotion.tasks import FitnessFunction, task_of
from morpho.physics.blocks import blocks_for
from morpho.physics.engine import Channel, require_engine
from morpho.physics.soft.time_step import stable_substeps
from morpho.physics.trajectory import ALL_CHANNELS, Trajectory, simulate
from morpho.physics.world import NO_NUDGE, Nudge

_FRAMES_PER_SECOND = 60


class Locomotion:
    def __init__(self, settings: RobotSettings, fitness: FitnessFunction | None = None) -> None:
        self.settings = settings
        self.task = task_of(settings, fitness)
        self.lower_is_better = self.task.lower_is_better
        self.steps_per_episode = settings.steps_per_episode
        self._frame_interval = max(settings.steps_per_second // _FRAMES_PER_SECOND, 1)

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
        genome = random_genome(largest, default_rng(0))
        if not self.settings.is_soft:
            blocks_for(self.robot(genome), self.settings, lambda seat, centre: None)
        if self.settings.task == "custom":
            self.run(genome)
        return genome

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
            task.gain(fitness_to_beat) if settings.early_stopping and fitness_to_beat is not None else None
        )
        fitnesses: list[float] = []
        steps, needed = 0, rival or 0.0
        for start in starts:
            is_hopeless = None
            if rival is not None and task.progress((0, 0, 0)) < math.inf:
                is_hopeless = hopelessness(task, settings, rival, needed)
            trajectory = self._simulate(robot, selection_nudge(start, settings), is_hopeless=is_hopeless)
            result = self.judge(trajectory, robot)
            steps += result.steps
            if result.fitness is None:
                return Score(None, steps, trajectory.stopped)
            fitnesses.append(result.fitness)
            if rival is not None and start != starts[-1]:
                needed -= task.gain(result.fitness)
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

    def sizes(self, plain: Any) -> dict[str, int]:
        return {"links": len(plain["body"]), "hidden_neurons": len(plain["brain"][-1]["to_motor"])}

    def robot(self, genome: Genome) -> Robot:
        settings = self.settings
        masses = [
            settings.density * math.prod(link.size) if settings.is_soft else settings.link_mass
            for link in genome.body
        ]
        return develop(genome, masses, settings.target)

    def run(self, genome: Genome, nudge: Nudge = NO_NUDGE) -> Result:
        robot = self.robot(genome)
        return self.judge(self._simulate(robot, nudge), robot)

    def record(self, genome: Genome) -> Trajectory:
        """The episode that `evaluate` scores, with all that a replay needs."""
        return self._simulate(self.robot(genome), NO_NUDGE, ALL_CHANNELS)

    def judge(self, trajectory: Trajectory, robot: Robot) -> Result:
        steps = int(np.diff(trajectory.steps).clip(0).sum())
        fitness = (
            math.nan if trajectory.diverged or trajectory.stopped else self.task.fitness(trajectory, robot)
        )
        if not math.isfinite(fitness):
            return Result(None, 0.0, steps)
        return Result(fitness, self.task.metres(trajectory), steps)

    def _simulate(
        self,
        robot: Robot,
        nudge: Nudge,
        recorded: tuple[Channel, ...] = (),
        is_hopeless: Callable[[int, list[float]], bool] | None = None,
    ) -> Trajectory:
        interval = self._frame_interval if recorded or self.task.needs_every_frame else None
        channels, legs = recorded or self.task.channels, []
        for goal in self.settings.goals:
            legs.append(
                simulate(replace(robot, goal=goal), self.settings, nudge, channels, interval, is_hopeless)
            )
            if legs[-1].diverged:
                break
        return Trajectory.joined(legs)
