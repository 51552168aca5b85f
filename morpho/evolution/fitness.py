"""Scores, and what they mean."""

import math
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Integral, Real
from statistics import fmean, mean
from typing import Any

import numpy as np
from pydantic import FiniteFloat

from morpho.support.errors import MorphoError

Numbers = tuple[float, ...]

MOST_NUMBERS = 32  # of objectives, or of descriptors


@dataclass(frozen=True)
class Score:
    """The result of evaluating one genome."""

    fitness: float | None  # None if it diverged or was stopped; of several objectives, the first
    steps: int = 1  # what it is charged to the budget
    stopped: bool = False
    objectives: Numbers = ()  # empty unless there are several
    descriptors: Numbers = ()  # empty unless the run has its own
    genome: Any = None  # one to take the candidate's place, if evaluating it has trained it

    @property
    def all_objectives(self) -> Numbers:
        """Its objectives, even if it has only one."""
        return self.objectives or (() if self.fitness is None else (self.fitness,))

    @classmethod
    def mean_of(cls, episodes: Sequence[Numbers], steps: int, descriptors: Numbers = ()) -> "Score":
        """Return the mean of each episode's objectives, or no fitness if any number is not finite."""
        if not all(map(math.isfinite, chain(*episodes, descriptors))):
            return cls(None, steps)
        for numbers in episodes:
            require_as_many_objectives(len(episodes[0]), len(numbers))
        means = tuple(map(mean_fitness, zip(*episodes, strict=True)))
        return cls(means[0], steps, objectives=means if len(means) > 1 else (), descriptors=descriptors)


def checked_score(result: Any, steps: int) -> Score:
    """Return what a problem's `evaluate` gave as a sound score. A bare fitness is charged so many steps."""
    if not isinstance(score := result, Score):
        return Score.mean_of([as_numbers_returned(result)], steps)
    is_single = not (len(score.objectives) or len(score.descriptors))
    if (
        is_single
        and type(score.fitness) is float
        and math.isfinite(score.fitness)
        and type(score.steps) is int
        and score.steps >= 0
    ):
        return score  # the usual case, which must cost next to nothing
    if not isinstance(score.steps, Integral) or score.steps < 0:
        raise MorphoError(f"a score has {score.steps!r} steps; give a whole number, of 0 or more")
    if score.fitness is None:
        return Score(None, int(score.steps), bool(score.stopped), genome=score.genome)
    objectives = as_numbers_returned(score.objectives if len(score.objectives) else score.fitness)
    descriptors = as_numbers_returned(score.descriptors, "the descriptors") if len(score.descriptors) else ()
    sound = Score.mean_of([objectives], int(score.steps), descriptors)
    return sound if score.genome is None else replace(sound, genome=score.genome)


def require_as_many_objectives(before: int, now: int) -> None:
    """Raise MorphoError unless two fitnesses have the same number of objectives."""
    if now != before:
        raise MorphoError(
            f"the fitness was {before} numbers, and is now {now}; return as many every time, "
            "and NaN for a failure"
        )


class Measure:
    """What a fitness means.

    Attributes:
        lower_is_better: Whether it is minimised. This holds for every objective.
        measure: What is measured, as an axis would be labelled.
        unit: The words that follow a fitness in a summary.
        objective_names: What each objective measures, if there are several.
    """

    lower_is_better = False
    measure = "Fitness"
    unit = ""
    objective_names: Sequence[str] = ()

    @property
    def idle_fitness(self) -> float:
        """The fitness of doing nothing."""
        return 0.0

    @property
    def meaning(self) -> tuple[str, ...]:
        """The task, then each thing that decides what its fitness means, in phrases that follow "has".

        Fitnesses can be compared only if these are equal.
        """
        return (f"the measure “{self.fitness_label}”",)

    @property
    def fitness_label(self) -> str:
        """The label for an axis of fitness."""
        measure = self.objective_names[0] if self.objective_names else self.measure
        return f"{measure}, {'lower' if self.lower_is_better else 'higher'} is better"

    def objective_labels(self, count: int) -> list[str]:
        """Return a name for each of so many objectives."""
        return [
            *self.objective_names,
            *(f"Objective {n + 1}" for n in range(len(self.objective_names), count)),
        ][:count]

    def gain(self, fitness: float) -> float:
        """Return by how much a fitness is better than doing nothing."""
        return self.idle_fitness - fitness if self.lower_is_better else fitness - self.idle_fitness


RECORDED_MEASURE = {
    "lower_is_better": bool,
    "measure": str,
    "unit": str,
    "objective_names": tuple[str, ...],
    "idle_fitness": FiniteFloat,
}


def cost(measure: Measure, fitness: float | None) -> float:
    """Return a fitness turned so that lower is better, and divergence is worst."""
    if fitness is None:
        return math.inf
    return fitness if measure.lower_is_better else -fitness


def as_numbers_returned(value: Any, source: str = "the fitness function") -> Numbers:
    """Return what a user's function gave as floats, whether it was one number or a row of them."""
    if type(value) is float:
        return (value,)  # the usual case, for which the checks below are slow
    value = value.tolist() if isinstance(value, np.ndarray) else value
    row = value if isinstance(value, list | tuple) else [value]
    if not 1 <= len(row) <= MOST_NUMBERS or not all(isinstance(each, Real | np.bool_) for each in row):
        raise MorphoError(
            f"{source} returned a {type(value).__name__} ({reprlib.repr(value)}); "
            f"return one number, or a tuple of up to {MOST_NUMBERS}"
        )
    try:
        return tuple(map(float, row))
    except OverflowError as error:
        raise MorphoError(f"{source} returned a number beyond ±1.8e308; scale it down") from error


def mean_fitness(fitnesses: Iterable[float]) -> float:
    """Return the mean of finite fitnesses, even where their sum is more than a float can hold."""
    values = list(fitnesses)
    try:
        return fmean(values)
    except OverflowError:
        return mean(values)  # which is exact, and far slower


def is_close(one: float | None, other: float | None) -> bool:
    """Return whether two scores differ by no more than rounding explains."""
    if one is None or other is None:
        return one is other
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-9)
