"""The ask/tell interface of every search algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

from morpho.evolution.candidate import Candidate, Individual, Outcome, rank
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem

Finder = Callable[[int], Individual]


class Algorithm(ABC):
    rescores = False  # whether a lineage's later rows overrule its earlier, luckier ones

    def __init__(self, problem: Problem[Any], plan: Plan) -> None:
        self.problem = problem
        self.plan = plan
        self.settings = plan.settings
        self.starts = range(plan.settings.episodes)

    @abstractmethod
    def ask(self, serial: int, progress: float) -> Candidate | None:
        """The candidate numbered `serial` if all untold ones before it lose, or None if it is too soon.

        Asking changes nothing. The loop asks ahead as a guess, and again when the candidate's turn comes.
        """

    @abstractmethod
    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        """Take the next outcome in serial order, and say whether its genome is kept."""

    @abstractmethod
    def best(self) -> Individual:
        """The champion, were the run to end now."""

    @abstractmethod
    def state(self) -> Any:
        """Everything that `tell` has changed, as data that JSON can hold."""

    @abstractmethod
    def restore(self, state: Any, find: Finder) -> None:
        """Go back to `state`. `find` gives any kept individual by its serial number."""

    def rank(self, individual: Individual) -> tuple[float, float]:
        return rank(self.problem, individual)

    def best_of(self, individuals: Iterable[Individual]) -> Individual:
        return min(individuals, key=self.rank)

    def first_of_line(self, serial: int, lineage: int) -> Candidate:
        """The run's founder if it has one, or else a random genome."""
        founder = None if self.plan.founder is None else Individual(None, lineage, self.plan.founder, None)
        return Candidate(serial, lineage, self.starts, founder, recipe="repeat")
