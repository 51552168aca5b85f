"""A problem that is given as plain functions."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field

from morpho.evolution.problem import Problem
from morpho.settings.plugin import Plugin
from morpho.settings.section import Section
from morpho.support.errors import MissingCode


class OwnProblem(Problem[Any]):
    """A problem made of plain functions, for `evolve(problem=...)`. Subclass `Problem` for more control.

    A genome is one NumPy array, or data that JSON can hold. The functions are given copies.

    Args:
        create: Takes a NumPy random generator, and returns a genome.
        fitness: Takes a genome, and returns a number or a tuple of objectives. It must not be random.
        mutate: Takes a genome and a generator, and returns a child.
        crossover: Takes two genomes and a generator, and returns a child.
        lower_is_better: Whether the fitness is minimised.
    """

    class Settings(Section):
        """Your own functions"""

        fitness_name: str = Field(description="The name of the fitness function. The API records it.")
        operators_name: str = Field("", description="The same for create, mutate and crossover.")
        lower_is_better: bool = Field(False, description="Whether the fitness is minimised.")

    name = "own"
    preset = Path(__file__).with_suffix(".toml")

    def __init__(
        self,
        create: Callable[[Generator], Any] | None = None,
        fitness: Callable[[Any], Any] | None = None,
        mutate: Callable[[Any, Generator], Any] | None = None,
        crossover: Callable[[Any, Any, Generator], Any] | None = None,
        lower_is_better: bool = False,
    ) -> None:
        self._functions = {"create": create, "fitness": fitness, "mutate": mutate, "crossover": crossover}
        self.lower_is_better = lower_is_better

    def bound_to(self, settings: Any) -> Self:
        bound = super().bound_to(settings)
        bound.lower_is_better, bound.measure = (
            settings.lower_is_better,
            f"Fitness, by {settings.fitness_name}",
        )
        return bound

    def defaults_beside(self, others: Iterable[Plugin]) -> dict[str, Any]:
        crossover = "none" if self.lacks("crossover") else "own"
        return super().defaults_beside(others) | {
            "crossover": crossover,
            "lower_is_better": self.lower_is_better,
        }

    @property
    def is_absent(self) -> bool:
        return self._functions["fitness"] is None

    def named_functions(self) -> Mapping[str, object]:
        operators = tuple(self._functions[name] for name in ("create", "mutate", "crossover"))
        return {
            "fitness_name": self._functions["fitness"],
            "operators_name": None if self.is_absent else operators,
        }

    def create(self, rng: Generator) -> Any:
        return self._call("create", rng)

    def mutate(self, genome: Any, rng: Generator, progress: float) -> Any:
        return self.as_stored(self._call("mutate", genome, rng))  # which refuses a forgotten `return`

    def crossover(self, genome: Any, mate: Any, rng: Generator) -> Any:
        return self._call("crossover", genome, mate, rng)

    def fitness(self, genome: Any) -> Any:
        return self._call("fitness", genome)

    def to_plain(self, genome: Any) -> Any:
        """Return one array with its type, and anything else as JSON has it: arrays within it become lists."""
        if isinstance(genome, np.ndarray):
            return {"array": genome.tolist(), "dtype": genome.dtype.name}
        return {"value": json.loads(json.dumps(genome, default=lambda part: part.tolist()))}

    def from_plain(self, plain: Any) -> Any:
        return np.array(plain["array"], plain["dtype"]) if "array" in plain else plain["value"]

    def lacks(self, method: str) -> str | None:
        if method == "crossover" and self._functions["crossover"] is None:
            return "this problem has none"
        return super().lacks(method)

    def refuse(self, *arguments: object, **options: object) -> NoReturn:
        raise MissingCode(
            "this run is of your own functions; pass create, fitness and mutate to the API, in problem="
        )

    def _call(self, name: str, *arguments: Any) -> Any:
        function: Any = self._functions[name]
        return (function or self.refuse)(*arguments)
