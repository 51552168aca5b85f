"""A generational genetic algorithm: the best share lives on, and breeds the rest."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from morpho.evolution.algorithm import Algorithm, Finder
from morpho.evolution.algorithms._shared import CrossoverSettings
from morpho.evolution.candidate import Candidate, Individual, Outcome
from morpho.evolution.fitness import cost

_LARGEST_SAFE_COST = 1e110  # beyond it, costs are scaled down so that their squares cannot overflow


class _Member(NamedTuple):
    individual: Individual
    total_cost: float  # over every generation in which it was scored
    scorings: int


def parent_odds(costs: NDArray[np.float64], method: str) -> NDArray[np.float64]:
    """Return each survivor's chance to be a parent, whatever the sign and the scale of the scores."""
    is_sound = np.isfinite(costs)
    if np.abs(costs[is_sound]).max(initial=0) > _LARGEST_SAFE_COST:
        costs = costs / _LARGEST_SAFE_COST**2
    if method == "truncation" or not is_sound.any() or not np.ptp(costs[is_sound]):
        weights = np.where(is_sound | ~is_sound.any(), 1.0, 0.0)
    elif method == "weighted":
        lead = costs[is_sound].max() - costs
        weights = np.where(is_sound, lead + lead.max() / len(costs), 0)  # the last has some chance too
    else:
        weights = np.exp((costs.min() - costs) / costs[is_sound].std())
    return np.asarray(weights / weights.sum())


class Genetic(Algorithm):
    """Each generation has fresh starts, and survivors are scored again on them, so that no luck lasts."""

    class Settings(CrossoverSettings):
        """The algorithm `genetic`"""

        survivors: float = Field(
            0.25, gt=0, lt=1, description="Share of a `genetic` generation that lives on and breeds."
        )
        parent_selection: Literal["truncation", "weighted", "softmax"] = Field(
            "truncation",
            description="How `genetic` draws parents from the survivors: truncation, weighted or softmax.",
        )

    population_range = (2, 100_000)
    gives_rivals = False

    def start(self) -> None:
        size = self.settings.population
        self._survivors = min(max(round(self.settings.survivors * size), 1), size - 1)
        self._generation = 0
        self._is_noisy = False  # whether a survivor has ever scored differently
        self._parents: list[_Member] = []
        self._leaders: list[_Member] = []  # of this generation so far
        self._drawn: dict[int, Candidate] = {}  # since the loop asks for each several times

    def needs(self) -> list[str]:
        return [] if self.settings.crossover == "none" else ["crossover"]

    def ask(self, serial: int, progress: float) -> Candidate | None:
        generation, place = divmod(serial, self.settings.population)
        if generation != self._generation:
            return None
        if serial not in self._drawn:
            self._drawn[serial] = self._draw(serial, generation, place)
        return replace(self._drawn[serial], progress=progress)

    def _draw(self, serial: int, generation: int, place: int) -> Candidate:
        if generation == 0:
            return self.first_of_line(serial, lineage=place)
        parents = [member.individual for member in self._parents]
        starts = range(generation * len(self.starts), (generation + 1) * len(self.starts))
        if place < len(parents):
            return Candidate(serial, parents[place].lineage, starts, parents[place], "repeat")
        odds = parent_odds(np.array([self.cost(one) for one in parents]), self.settings.parent_selection)
        first, second = (parents[slot] for slot in self.rng(serial).choice(len(odds), 2, p=odds))
        mate = None if self.settings.crossover == "none" else second
        return Candidate(serial, first.lineage, starts, first, mate=mate)

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        place, child = candidate.serial % self.settings.population, candidate.born(outcome)
        self._is_noisy |= (
            place < len(self._parents) and child.fitness != self._parents[place].individual.fitness
        )
        if outcome.genome is not None:
            _, total, scorings = self._parents[place] if place < len(self._parents) else (None, 0.0, 0)
            self._leaders.append(_Member(child, total + cost(self.problem, child.fitness), scorings + 1))
            self._leaders = sorted(self._leaders, key=lambda member: self.rank(member.individual))[
                : self._survivors
            ]
        is_kept = any(member.individual == child for member in self._leaders)
        if place == self.settings.population - 1:
            self._generation, self._parents, self._leaders = self._generation + 1, self._leaders, []
            self._drawn.clear()
        return is_kept

    def best(self) -> Individual:
        """Return the survivor with the best whole record. An imagined bad score discounts early luck."""
        if not self._is_noisy:
            return self.best_of(member.individual for member in self._parents + self._leaders)
        members = self._parents
        doubt = max((self.cost(one) for one, _, _ in members if one.fitness is not None), default=0)
        return min(members, key=lambda member: (member.total_cost + doubt) / (member.scorings + 1)).individual

    def forget_old_scores(self, next_serial: int) -> None:
        self._parents, self._leaders = (
            [_Member(one, cost(self.problem, one.fitness), 1) for one, _, _ in members]
            for members in (self._parents, self._leaders)
        )

    def state(self) -> list[Any]:
        lists = (
            [[one.serial, total, count] for one, total, count in members]
            for members in (self._parents, self._leaders)
        )
        return [self._generation, self._is_noisy, *lists]

    def restore(self, state: list[Any], find: Finder) -> None:
        self._generation, self._is_noisy, *lists = state
        self._parents, self._leaders = (
            [_Member(find(serial), *record) for serial, *record in each] for each in lists
        )
