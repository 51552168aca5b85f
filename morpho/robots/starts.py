"""Nudged starts, for selection and for retests. Gaits are chaotic, so a small nudge is a new draw."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from morpho.evolution.problem import mean_fitness
from morpho.evolution.retest import Retest
from morpho.physics.world import NO_NUDGE, Nudge
from morpho.robots.settings import RobotSettings, TaskSettings
from morpho.robots.task import Task

# The same for every run, so that retests can be compared. Selection never uses these starts.
_RETEST_SEED = 0x7E57
_SELECTION_SEED = 0x5E1EC7


@dataclass(frozen=True)
class Result:
    """One episode's score. If it diverged, it has no fitness and has gained nothing."""

    fitness: float | None
    metres: float
    steps: int


def retest_nudges(settings: TaskSettings) -> list[Nudge]:
    rng = np.random.default_rng(_RETEST_SEED)
    return [random_nudge(settings, rng) for _ in range(settings.retests)]


def selection_nudge(start: int, settings: TaskSettings) -> Nudge:
    """Start 0 is the plain one."""
    return random_nudge(settings, np.random.default_rng((_SELECTION_SEED, start))) if start else NO_NUDGE


def random_nudge(settings: TaskSettings, rng: np.random.Generator) -> Nudge:
    highest = (settings.max_lift, math.radians(settings.max_tilt), 2 * math.pi)
    return Nudge(*rng.uniform((settings.min_lift, 0, 0), highest).tolist())


def summarise(results: Sequence[Result], task: Task) -> Retest:
    """A diverged episode counts as the worst other one, or as doing nothing."""
    fitnesses = [result.fitness for result in results if result.fitness is not None]
    metres = [result.metres for result in results if result.fitness is not None]
    diverged = len(results) - len(fitnesses)
    fitnesses += [min([task.idle_fitness, *fitnesses], key=task.gain)] * diverged
    metres += [min([0.0, *metres])] * diverged
    return Retest(mean_fitness(fitnesses), fmean(metres), diverged, tuple(fitnesses))


def scores(result: Result, retest: Retest, settings: RobotSettings) -> dict[str, Any]:
    """A robot's figures, under the names that every command and summary uses."""
    return {
        "fitness": result.fitness,
        "metres": result.metres,
        "retest": retest.fitness,
        "retest_metres": retest.metres,
        "retests_diverged": retest.diverged,
        "settings": settings.run_with,
    }
