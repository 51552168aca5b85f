"""Robots, as a problem that `evolution` can search."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from morpho.anatomy.assembly import assemble
from morpho.anatomy.chassis import Scenery
from morpho.anatomy.imported import Imported
from morpho.anatomy.robot import Robot
from morpho.evolution.problem import Problem, Score, mean_fitness
from morpho.physics.blocks import blocks_for, needs_too_many_blocks
from morpho.physics.engine import Channel, check_fit, require_engine
from morpho.physics.engines.soft.time_step import stable_substeps
from morpho.physics.trajectory import Trajectory, channels_of, simulate
from morpho.physics.world import NO_NUDGE, Nudge
from morpho.robots.encodings.tree.body_mutations import BODY_MUTATIONS
from morpho.robots.encodings.tree.development import develop
from morpho.robots.encodings.tree.genome import AnyGenome, random_genome, with_random_brain
from morpho.robots.encodings.tree.mutation import mutate
from morpho.robots.encodings.weights import brain_vector, is_blank, with_brain_vector
from morpho.robots.formats.plain_genome import genome_from_plain, genome_to_plain
from morpho.robots.settings import RobotSettings
from morpho.robots.starts import Result, selection_nudge
from morpho.robots.stopping import hopelessness
from morpho.robots.task import Task
from morpho.robots.tasks.all import FitnessFunction, task_of

_FRAMES_PER_SECOND = 60
_DRAWS_FOR_A_BODY_THAT_FITS = 1000


class Locomotion(Problem[AnyGenome]):
    task: Task

    def __init__(
        self,
        settings: RobotSettings,
        fitness: FitnessFunction | None = None,
        founder: AnyGenome | None = None,
    ) -> None:
        self.settings = settings
        self.founder = founder
        self.task = task_of(settings, fitness)
        self.steps_per_episode = settings.steps_per_episode
        self._frame_interval = max(settings.steps_per_second // _FRAMES_PER_SECOND, 1)

    def create(self, rng: Generator) -> AnyGenome:
        """What the search leaves alone of a founder, every newcomer shares."""
        founder, settings = self.founder, self.settings
        if founder and (settings.mutate == "brain" or is_blank(founder)):
            return with_random_brain(founder, settings, rng)
        if founder and settings.mutate == "body":
            return founder
        for _ in range(_DRAWS_FOR_A_BODY_THAT_FITS):
            if self._fits_terrain(genome := random_genome(settings, rng)):
                break
        return genome

    def rehearse(self) -> AnyGenome:
        """A first genome of the largest size. Raises MorphoError if some robot could not be built."""
        settings, rng = self.settings, default_rng(0)
        require_engine(settings.engine)
        largest = settings.model_copy(update={"min_initial_links": settings.max_initial_links})
        genome = self.create(rng) if self.founder and is_blank(self.founder) else self.founder
        genome = genome or random_genome(largest, rng)
        robot = self.robot(genome)
        check_fit(robot, settings)
        if settings.is_soft:
            stiffest = max(settings.stiffness_span**0.5, *(link.stiffness for link in robot.links))
            side = min(settings.min_side, *(min(link.size) for link in robot.links)) / settings.resolution
            stable_substeps(np.full((1, 3), side), np.array([settings.youngs_modulus * stiffest]), settings)
        else:
            blocks_for(robot, settings, lambda seat, centre: None)
        if self.settings.task == "custom":
            self.run(genome)
        return genome

    def vary(self, genome: AnyGenome, rng: Generator, progress: float) -> tuple[AnyGenome | None, str]:
        """A body that outgrows the terrain's blocks is aborted, like one that breaks any other rule."""
        child, mutation = mutate(genome, self.settings, rng, progress)
        if child and self.changes_body(mutation) and not self._fits_terrain(child):
            return None, mutation
        return child, mutation

    def changes_body(self, mutation: str) -> bool:
        return mutation in BODY_MUTATIONS

    def evaluate(
        self, genome: AnyGenome, starts: range = range(1), fitness_to_beat: float | None = None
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
        return Score(mean_fitness(fitnesses), steps)

    def descriptors(self, genome: AnyGenome) -> tuple[int, ...]:
        """The number of links, and the bin of the body's height."""
        height = max(link.centre[2] + link.bounds[2] / 2 for link in self.robot(genome).links)
        return len(genome.body), int(height / self.settings.height_bin)

    def vector(self, genome: AnyGenome) -> tuple[float, ...]:
        return brain_vector(genome, self.settings)

    def with_vector(self, genome: AnyGenome, vector: tuple[float, ...]) -> AnyGenome:
        return with_brain_vector(genome, vector, self.settings)

    def to_plain(self, genome: AnyGenome) -> Any:
        return genome_to_plain(genome)

    def from_plain(self, plain: Any) -> AnyGenome:
        return genome_from_plain(plain)

    def sizes(self, plain: Any) -> dict[str, int]:
        if "neurons" in plain:
            hidden = sum(neuron["kind"] == "hidden" for neuron in plain["neurons"])
        else:
            hidden = len(plain["brain"][-1]["to_motor"])
        return {"links": len(plain["body"]), "hidden_neurons": hidden}

    def robot(self, genome: AnyGenome) -> Robot:
        settings = self.settings
        if isinstance(genome, Imported):
            keeps_ground = settings.terrain == "flat" and not settings.stock_ground
            ground, props = genome.scenery.ground, genome.scenery.props
            scenery = Scenery(ground if keeps_ground else (), props if settings.world_objects else ())
            return assemble(replace(genome, scenery=scenery), settings.target)
        masses = [
            settings.density * math.prod(link.size) if settings.is_soft else settings.link_mass
            for link in genome.body
        ]
        return develop(genome, masses, settings.target)

    def run(self, genome: AnyGenome, nudge: Nudge = NO_NUDGE) -> Result:
        robot = self.robot(genome)
        return self.judge(self._simulate(robot, nudge), robot)

    def record(self, genome: AnyGenome) -> Trajectory:
        """The episode that `evaluate` scores, with all that a replay needs."""
        robot = self.robot(genome)
        return self._simulate(robot, NO_NUDGE, channels_of(robot))

    def judge(self, trajectory: Trajectory, robot: Robot) -> Result:
        steps = int(np.diff(trajectory.steps).clip(0).sum())
        fitness = (
            math.nan if trajectory.diverged or trajectory.stopped else self.task.fitness(trajectory, robot)
        )
        if not math.isfinite(fitness):
            return Result(None, 0.0, steps)
        return Result(fitness, self.task.metres(trajectory), steps)

    def _fits_terrain(self, genome: AnyGenome) -> bool:
        holds_blocks = self.settings.has_blocks and not self.settings.is_soft
        return not (holds_blocks and needs_too_many_blocks(self.robot(genome), self.settings))

    def _simulate(
        self,
        robot: Robot,
        nudge: Nudge,
        recorded: tuple[Channel, ...] = (),
        is_hopeless: Callable[[int, list[float]], bool] | None = None,
    ) -> Trajectory:
        interval = self._frame_interval if recorded or self.task.needs_every_frame else None
        channels, legs = recorded or self.task.channels or channels_of(robot), []
        for goal in self.settings.goals:
            legs.append(
                simulate(replace(robot, goal=goal), self.settings, nudge, channels, interval, is_hopeless)
            )
            if legs[-1].diverged:
                break
        return Trajectory.joined(legs)
