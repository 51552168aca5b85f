"""Age-fitness Pareto optimisation: an individual need only beat those whose line is no older."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from morpho.evolution.algorithm import Algorithm, Finder
from morpho.evolution.candidate import Candidate, Individual, Outcome
from morpho.settings.plugin import Unread
from morpho.settings.section import Section


class _Member(NamedTuple):
    individual: Individual
    line_began: int  # a generation; the later, the younger


class AgeFitnessPareto(Algorithm):
    """Each generation has one random newcomer, and otherwise children of members drawn at random."""

    class Settings(Section):
        """The algorithm `afpo`"""

        reset_age_on_body_change: bool = Field(
            False, description="Whether `afpo` counts a changed body as newborn."
        )

    name = "afpo"
    population_range = (2, 5000)
    draws_newcomers = True

    def unread(self, genome: Any) -> Iterable[Unread]:
        varies_body = self.settings.part("problem").varies_body
        return [Unread(not varies_body, ["reset_age_on_body_change"], "no body evolves here")]

    def start(self) -> None:
        self._members: list[_Member] = []

    def ask(self, serial: int, progress: float) -> Candidate | None:
        size = self.settings.population
        generation, place = divmod(serial, size)
        if generation == 0:
            return self.first_of_line(serial, lineage=place)
        if place == 0:
            return Candidate(serial, size + generation - 1, self.starts)
        if len(self._members) < size:
            return None
        parent = self._members[self.rng(serial).integers(size)].individual
        # A child is as old as its parent, so unless it is better the parent dominates it.
        return self.child_of(parent, serial, progress, self.settings.reset_age_on_body_change)

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        if outcome.genome is None:
            return False
        began = candidate.serial // self.settings.population
        if candidate.rival and not (
            candidate.spares_new_bodies and self.problem.changes_body(outcome.mutation)
        ):
            began = next(
                member.line_began for member in self._members if member.individual == candidate.parent
            )
        self._members.append(_Member(candidate.born(outcome), began))
        if len(self._members) <= self.settings.population:
            return True
        # The newcomer takes the loser's slot, so that guesses about the other slots still hold.
        loser = self._most_dominated()
        self._members[loser] = self._members[-1]
        self._members.pop()
        return loser < len(self._members)

    def _most_dominated(self) -> int:
        """Return the slot of the member that most others dominate, or of the least fit if none is."""
        order = sorted(range(len(self._members)), key=lambda slot: self.rank(self._members[slot].individual))
        began = np.array([self._members[slot].line_began for slot in order])
        dominators = np.tril(began >= began[:, None], -1).sum(axis=1)
        return order[int(np.flatnonzero(dominators == dominators.max())[-1])]

    def best(self) -> Individual:
        return self.best_of(member.individual for member in self._members)

    def state(self) -> list[tuple[int | None, int]]:
        return [(individual.serial, began) for individual, began in self._members]

    def restore(self, state: list[tuple[int, int]], find: Finder) -> None:
        self._members = [_Member(find(serial), began) for serial, began in state]
