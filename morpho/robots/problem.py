"""Robots, as a problem that `evolution` can search."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

from numpy.random import Generator, default_rng

from morpho.anatomy.chassis import NO_SCENERY
from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.evolution.descriptors import CellAxis
from morpho.evolution.fitness import Score
from morpho.evolution.genetics import Mutant
from morpho.evolution.problem import Problem, Trial
from morpho.robots.design import Design, build, build_all, design_to_plain, is_unviable, plain_sizes
from morpho.robots.encoding import Encoding
from morpho.robots.measurements import height_of, measure_body
from morpho.robots.scoring import Scorer
from morpho.robots.settings import RobotSettings
from morpho.robots.task import Task
from morpho.settings.plugin import Unread
from morpho.support.errors import MissingCode, MorphoError

_DRAWS_FOR_A_BODY_THAT_FITS = 1000
_OF_THE_CUTOFF = ("catch_up", "least_rival_speed")


class Robots(Problem[Any]):
    """Robots that an encoding develops, an engine simulates and a task scores."""

    Settings = RobotSettings
    settings: RobotSettings
    libraries = ("numba", "llvmlite", "scipy", "networkx")
    is_immutable = True  # the encoding makes any copies

    @cached_property
    def encoding(self) -> Encoding[Any]:
        """The encoding, which knows any founder."""
        encoding: Encoding[Any] = self.settings.part("encoding")
        return encoding.with_founder(self.founder)

    @cached_property
    def scorer(self) -> Scorer:
        """What runs and scores developed robots."""
        return Scorer(self.settings)

    @property
    def task(self) -> Task:
        return self.scorer.task

    def with_founder(self, founder: Any) -> Self:
        started = super().with_founder(founder)
        started.encoding = self.encoding.with_founder(founder)
        return started

    @cached_property
    def lower_is_better(self) -> bool:  # type: ignore[override]
        return self.task.lower_is_better

    @cached_property
    def steps_per_episode(self) -> int:  # type: ignore[override]
        return self.settings.steps * len(self.task.goals)

    @cached_property
    def batch_size(self) -> int:  # type: ignore[override]
        return self.scorer.engine.batch_size

    @cached_property
    def varies_body(self) -> bool:  # type: ignore[override]
        return self.encoding.varies_body

    @cached_property
    def cell_axes(self) -> Sequence[CellAxis]:  # type: ignore[override]
        parts, size_bin = "voxels" if self.develops_voxels() else "links", self.settings.size_bin
        size = CellAxis(parts, parts.capitalize(), size_bin if size_bin > 1 else None)
        return size, CellAxis("height", "Height (m)", self.settings.height_bin)

    def phenotype(self, genome: Any) -> Robot:
        return build(self.encoding.design(genome), self.settings)

    def develops_voxels(self, genome: Any = None) -> bool:
        """Return whether a genome, or else a random one, is a voxel robot. Without its code, it says no."""
        if not self.settings.part("engine").takes_voxels:
            return False
        with suppress(MorphoError):  # which is reported where the robot is needed
            genome = self.create(default_rng(0)) if genome is None else genome
            return isinstance(self.encoding.design(genome), VoxelRobot)
        return False

    def create(self, rng: Generator) -> Any:
        for _ in range(_DRAWS_FOR_A_BODY_THAT_FITS):
            if self._is_viable(genome := self.encoding.as_stored(self.encoding.create(rng))):
                break
        return genome

    def mutate(self, genome: Any, rng: Generator, progress: float) -> Mutant:
        """Return a child. One whose links intersect, or that outgrows the terrain's blocks, is aborted."""
        child, mutation = self.encoding.vary(genome, rng, progress)
        return Mutant(child if child is not None and self._is_viable(child) else None, mutation)

    def crossover(self, genome: Any, mate: Any, rng: Generator) -> Any:
        encoding = self.encoding
        return encoding.as_stored(encoding.crossover(encoding.copy_of(genome), encoding.copy_of(mate), rng))

    def vector(self, genome: Any) -> Sequence[float]:
        return self.encoding.vector(self.encoding.copy_of(genome))

    def with_vector(self, genome: Any, vector: Sequence[float]) -> Any:
        return self.encoding.as_stored(self.encoding.with_vector(self.encoding.copy_of(genome), vector))

    def changes_body(self, mutation: str) -> bool:
        return self.encoding.changes_body(mutation)

    def lacks(self, method: str) -> str | None:
        if method == "cell":
            return None if self.varies_body else "none were given, and no body evolves"
        return self.encoding.lacks(method)

    def is_complete(self, founder: Any) -> bool:
        return self.encoding.is_complete(founder)

    def can_develop(self, genome: Any) -> bool:
        return self._design_if_viable(genome) is not None

    def stored_phenotype(self, genome: Any) -> Any:
        design = self._design_if_viable(genome)
        if design is None:
            return {}  # it could not be built
        return None if design is genome else design_to_plain(design)

    def stored_sizes(self, plain: Any) -> dict[str, int]:
        return plain_sizes(plain) if plain else {}

    def to_plain(self, genome: Any) -> Any:
        return self.encoding.to_plain(genome)

    def from_plain(self, plain: Any) -> Any:
        return self.encoding.from_plain(plain)

    def evaluate(self, genome: Any, starts: range = range(1), fitness_to_beat: float | None = None) -> Score:
        return self.evaluate_batch([Trial(genome, starts, fitness_to_beat)])[0]

    def evaluate_batch(self, trials: Sequence[Trial]) -> list[Score]:
        designs = [self._design_if_viable(trial.genome) for trial in trials]
        robots = iter(build_all([design for design in designs if design], self.settings))
        runnable = [
            Trial(next(robots), trial.starts, trial.fitness_to_beat)
            for trial, design in zip(trials, designs, strict=True)
            if design
        ]
        scores = iter(self.scorer.scores(runnable))
        # A sampled vector can give a body that no mutation would have let through. It counts as diverged.
        return [next(scores) if design else Score(None, self.steps_per_episode) for design in designs]

    def cell(self, genome: Any) -> tuple[int, ...]:
        """Return the bins of the body's number of links or voxels, and of its height."""
        robot = self.phenotype(genome)
        return robot.part_count // self.settings.size_bin, int(height_of(robot) / self.settings.height_bin)

    def measurements(self, genome: Any) -> dict[str, float]:
        return measure_body(self.phenotype(genome))

    def rehearse(self) -> tuple[Any, Score | None]:
        encoding, rng = self.encoding, default_rng(0)
        genome = encoding.largest_first_genome(rng) if self.founder is None else self.founder
        if genome is None or not encoding.is_complete(genome):
            genome = self.create(rng)
        robot = self.phenotype(genome)
        self.scorer.engine.check_search(robot, encoding.extremes.including(robot))
        if not self.settings.own_parts():
            return genome, None
        if self.settings.part("algorithm").mutates:
            self.rehearse_mutation(genome, rng)
        return genome, self.evaluate(genome)

    def check(self) -> None:
        settings = self.settings
        first_generation = settings.population * settings.episodes * self.steps_per_episode
        if settings.budget is not None and settings.budget < first_generation:
            raise MorphoError(
                f"budget must be at least population × episodes × steps, which is {first_generation}"
            )
        if len(set(settings.inputs)) < len(settings.inputs):
            raise MorphoError("two inputs have the same name; give each its own `name`")

    def unread(self, genome: Any) -> Iterable[Unread]:
        settings, algorithm = self.settings, self.settings.part("algorithm")
        terrain, stops_midway = f"the terrain is {settings.terrain}", self.task.progress is not None
        sorts_by_height = algorithm.keeps_archive and not settings.part("descriptors")
        has_objects = bool(getattr(genome, "scenery", NO_SCENERY).props)
        return [
            Unread(not has_objects, ["world_objects"], "the robot has no world.sdf with objects in it"),
            Unread(settings.has_blocks, ["stock_ground"], terrain),
            Unread(not settings.has_blocks, ["block_side", "block_height"], terrain),
            Unread(settings.terrain != "rough", ["terrain_seed"], terrain),
            Unread(settings.terrain != "slope", ["slope_degrees"], terrain),
            Unread(
                not sorts_by_height,
                ["height_bin", "size_bin"],
                f"this {algorithm.name} search keeps no archive by height",
            ),
            Unread(not stops_midway, _OF_THE_CUTOFF, f"{settings.task} stops no episode midway"),
            Unread(
                not stops_midway and settings.episodes == 1,
                ["early_stopping"],
                "there is no later episode to skip",
            ),
            Unread(not settings.early_stopping, _OF_THE_CUTOFF, "early_stopping is off"),
            Unread(
                not algorithm.gives_rivals,
                ["early_stopping", *_OF_THE_CUTOFF],
                f"{algorithm.name} scores every child in full",
            ),
        ]

    def _is_viable(self, genome: Any) -> bool:
        if (design := self._design_if_viable(genome)) is None:
            return False
        return not self.settings.has_blocks or self.scorer.engine.fits_terrain(build(design, self.settings))

    def _design_if_viable(self, genome: Any) -> Design | None:
        try:
            return self.encoding.design(genome)
        except MissingCode:
            raise
        except MorphoError as error:
            if is_unviable(error):
                return None
            raise MorphoError(f"the encoding {self.encoding.name} went wrong: {error}") from error
