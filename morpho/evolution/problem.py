"""What a search needs to know of the thing that it improves."""

import math
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from numpy.random import Generator

Genome = TypeVar("Genome")


@dataclass(frozen=True)
class Score:
    fitness: float | None  # None if the evaluation diverged or was stopped
    steps: int
    stopped: bool = False


class Problem(Protocol[Genome]):
    """Genomes are immutable, and every method is a pure function of its arguments."""

    @property
    def lower_is_better(self) -> bool: ...

    @property
    def steps_per_episode(self) -> int:
        """The most that one episode can charge to the budget."""

    def create(self, rng: Generator) -> Genome: ...

    def vary(self, genome: Genome, rng: Generator, progress: float) -> tuple[Genome | None, str]:
        """A child, or None if the mutation was aborted, and the mutation's name."""

    def changes_body(self, mutation: str) -> bool:
        """Whether a mutation is of a kind that needs time to pay off."""

    def evaluate(self, genome: Genome, starts: range, fitness_to_beat: float | None) -> Score:
        """The mean over episodes with these numbered starts. It may stop once it has plainly lost."""

    def descriptors(self, genome: Genome) -> tuple[int, ...]:
        """The genome's cell in an archive."""

    def vector(self, genome: Genome) -> tuple[float, ...]:
        """The genome's tunable numbers, each of about -1 to 1."""

    def with_vector(self, genome: Genome, vector: tuple[float, ...]) -> Genome: ...

    def to_plain(self, genome: Genome) -> Any:
        """The genome as data that JSON can hold."""

    def from_plain(self, plain: Any) -> Genome: ...

    def sizes(self, plain: Any) -> dict[str, int]:
        """Counts of a genome's parts, for the history table."""


def cost(problem: Problem[Any], fitness: float | None) -> float:
    """A fitness turned so that lower is better, and divergence is worst."""
    if fitness is None:
        return math.inf
    return fitness if problem.lower_is_better else -fitness
