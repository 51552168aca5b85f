"""What a search needs to know of the thing that it improves."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from statistics import fmean, mean
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.random import Generator

from morpho.support.errors import MorphoError

Genome = TypeVar("Genome")

VALIDATION_STARTS = 2**31


@dataclass(frozen=True)
class Score:
    fitness: float | None  # None if the evaluation diverged or was stopped
    steps: int
    stopped: bool = False


class Measure:
    """What a fitness means."""

    measure = "Fitness"  # as an axis would be labelled
    unit = ""  # words to follow a fitness
    lower_is_better = False

    @property
    def idle_fitness(self) -> float:
        """Of doing nothing."""
        return 0.0

    @property
    def meaning(self) -> tuple[str, ...]:
        """Name the task, then each thing that decides what its fitness means, in phrases that follow "has".

        Fitnesses can be compared only if these are equal.
        """
        return (f"the measure “{self.fitness_label}”",)

    @property
    def fitness_label(self) -> str:
        return f"{self.measure}, {'lower' if self.lower_is_better else 'higher'} is better"

    def gain(self, fitness: float) -> float:
        """By how much a fitness is better than doing nothing."""
        return self.idle_fitness - fitness if self.lower_is_better else fitness - self.idle_fitness


class Problem(ABC, Generic[Genome]):
    """Genomes are immutable, and every method is a pure function of its arguments."""

    task: Measure
    steps_per_episode: int  # the most that one can charge to the budget
    goal: float | None = None  # a fitness that counts as solving it

    @property
    def lower_is_better(self) -> bool:
        return self.task.lower_is_better

    @abstractmethod
    def create(self, rng: Generator) -> Genome: ...

    @abstractmethod
    def vary(self, genome: Genome, rng: Generator, progress: float) -> tuple[Genome | None, str]:
        """A child, or None if the mutation was aborted, and the mutation's name."""

    @abstractmethod
    def evaluate(self, genome: Genome, starts: range, fitness_to_beat: float | None) -> Score:
        """The mean over episodes with these numbered starts. It may stop once it has plainly lost.

        From `VALIDATION_STARTS` on, episodes are scored in earnest, with no shaping and no short cuts.
        """

    @abstractmethod
    def to_plain(self, genome: Genome) -> Any:
        """The genome as data that JSON can hold."""

    @abstractmethod
    def from_plain(self, plain: Any) -> Genome: ...

    def changes_body(self, mutation: str) -> bool:
        """Whether a mutation is of a kind that needs time to pay off."""
        return False

    def sizes(self, plain: Any) -> dict[str, int]:
        """Counts of a genome's parts, for the history table."""
        return {}

    # A problem may do without the rest. An algorithm that `needs` one of them is then refused.

    def descriptors(self, genome: Genome) -> tuple[int, ...]:
        """The genome's cell in an archive."""
        raise NotImplementedError

    def vector(self, genome: Genome) -> tuple[float, ...]:
        """The genome's tunable numbers, each of about -1 to 1."""
        raise NotImplementedError

    def with_vector(self, genome: Genome, vector: tuple[float, ...]) -> Genome:
        raise NotImplementedError

    def crossover(self, genome: Genome, mate: Genome, rng: Generator) -> Genome:
        raise NotImplementedError

    def offers(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Problem, method)


def cost(problem: Problem[Any], fitness: float | None) -> float:
    """A fitness turned so that lower is better, and divergence is worst."""
    if fitness is None:
        return math.inf
    return fitness if problem.lower_is_better else -fitness


def as_fitness(value: object) -> float:
    """What a user's function returned."""
    if not isinstance(value, Real | np.bool_):
        raise MorphoError(f"the fitness function returned a {type(value).__name__}; return one number")
    try:
        return float(value)
    except OverflowError as error:
        raise MorphoError("the fitness function returned a number beyond ±1.8e308; scale it down") from error


def mean_fitness(fitnesses: Iterable[float]) -> float:
    """Return the mean of finite fitnesses, even where their sum is more than a float can hold."""
    values = list(fitnesses)
    try:
        return fmean(values)
    except OverflowError:
        return mean(values)  # which is exact, and far slower
