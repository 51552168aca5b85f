"""What a search records: a row for each child, and running totals."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from morpho.evolution.fitness import Numbers

Fate = Literal["kept", "lost", "aborted", "stopped", "diverged"]


class Child(NamedTuple):
    """The record of one candidate, which is a row of the store's `children` table."""

    serial: int
    generation: int
    lineage: int
    parent: int | None  # its serial
    mutation: str
    fitness: float | None  # None if it diverged or was stopped; its parent's if it was aborted
    fate: Fate
    steps: int
    first_start: int
    episodes: int
    genome: str | None  # JSON, if it became a parent

    @property
    def starts(self) -> range:
        """The numbers of the episodes that it was scored on."""
        return range(self.first_start, self.first_start + self.episodes)


class Details(NamedTuple):
    """The rest of a child's score, in a run with several objectives or with descriptors of its own."""

    objectives: Numbers = ()
    descriptors: Numbers = ()


@dataclass
class Totals:
    """Counts over a run so far, and its best score."""

    children: int = 0
    generation: int = 0  # of the latest child
    evaluations: int = 0
    steps: int = 0
    wasted_steps: int = 0  # spent on wrong guesses; the one figure that depends on timing
    diverged: int = 0
    stopped: int = 0
    best_serial: int | None = None
    best_fitness: float | None = None
    is_solved: bool = False
