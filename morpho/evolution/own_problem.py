"""A search over genomes of the user's own, from plain functions."""

import json
import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from pydantic import Field

from morpho.evolution.problem import Measure, Problem, Score, as_fitness, mean_fitness
from morpho.evolution.settings import SearchSettings
from morpho.support.errors import MorphoError


@dataclass(frozen=True)
class OwnProblem:
    """A genome is a NumPy array, or anything that JSON can hold. `fitness` must not be random."""

    create: Callable[[Generator], Any]
    fitness: Callable[[Any], float]
    mutate: Callable[[Any, Generator], Any]
    crossover: Callable[[Any, Any, Generator], Any] | None = None
    lower_is_better: bool = False


class OwnSettings(SearchSettings):
    fitness_name: str = Field(description="The name of the fitness function. The API records it.")
    operators_name: str = Field("", description="The same for create, mutate and crossover.")
    lower_is_better: bool = False


class Adapter(Problem[Any]):
    """The functions get copies, so they may edit them. They are never stored, and may then be missing."""

    steps_per_episode = 1

    def __init__(self, settings: OwnSettings, functions: OwnProblem | None) -> None:
        self._given = functions
        self.task = Measure()
        self.task.lower_is_better, self.task.measure = (
            settings.lower_is_better,
            f"Fitness, by {settings.fitness_name}",
        )

    @property
    def _functions(self) -> OwnProblem:
        if not isinstance(self._given, OwnProblem):
            raise MorphoError("this run is of your own functions; pass them to the API again, as problem=")
        return self._given

    def create(self, rng: Generator) -> Any:
        return self._as_stored(self._functions.create(rng))

    def vary(self, genome: Any, rng: Generator, progress: float) -> tuple[Any, str]:
        return self._as_stored(self._functions.mutate(deepcopy(genome), rng)), "mutate"

    def crossover(self, genome: Any, mate: Any, rng: Generator) -> Any:
        assert self._functions.crossover
        return self._as_stored(self._functions.crossover(deepcopy(genome), deepcopy(mate), rng))

    def offers(self, method: str) -> bool:
        return method == "crossover" and self._functions.crossover is not None

    def evaluate(self, genome: Any, starts: range, fitness_to_beat: float | None) -> Score:
        fitnesses = [as_fitness(self._functions.fitness(deepcopy(genome))) for _ in starts]
        return Score(mean_fitness(fitnesses) if all(map(math.isfinite, fitnesses)) else None, len(starts))

    def to_plain(self, genome: Any) -> Any:
        if isinstance(genome, np.ndarray):
            return {"array": genome.tolist(), "dtype": genome.dtype.name}
        return {"value": genome}

    def from_plain(self, plain: Any) -> Any:
        return np.array(plain["array"], plain["dtype"]) if "array" in plain else plain["value"]

    def _as_stored(self, genome: Any) -> Any:
        """So that a resumed run sees the very same genomes: lists for tuples, say."""
        if genome is None:
            raise MorphoError("create, mutate or crossover returned nothing; return the new genome")
        try:
            return self.from_plain(
                json.loads(json.dumps(self.to_plain(genome), default=lambda part: part.tolist()))
            )
        except (AttributeError, TypeError, ValueError) as error:
            raise MorphoError(
                f"a genome cannot be stored ({error}); use numbers, text, lists, dicts or one array"
            ) from error
