"""The ask/tell interface of every search algorithm."""

from collections.abc import Callable
from typing import Any, Protocol

from morpho.evolution.candidate import Candidate, Individual, Outcome
from morpho.evolution.hill_climber import HillClimber
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem


class Algorithm(Protocol):
    def ask(self, serial: int) -> Candidate | None:
        """The candidate numbered `serial` if all untold ones before it lose, or None if it is too soon.

        Asking changes nothing, so the loop asks ahead, and asks again whenever a candidate is kept.
        """

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        """Take the next outcome in serial order, and say whether its genome is kept."""

    def state(self) -> Any:
        """Everything that `tell` has changed, as data that JSON can hold."""

    def restore(self, state: Any, find: Callable[[int], Individual]) -> None:
        """Go back to `state`. `find` gives any kept individual by its serial number."""


ALGORITHMS: dict[str, Callable[[Problem[Any], Plan], Algorithm]] = {"hill-climber": HillClimber}
