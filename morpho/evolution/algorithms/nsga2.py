"""NSGA-II (Deb and others, 2002): a search for the best trade-offs between several objectives."""

from pathlib import Path
from typing import Any

import numpy as np

from morpho.evolution.algorithm import Algorithm, Finder
from morpho.evolution.algorithms._shared import CrossoverSettings
from morpho.evolution.candidate import Candidate, Individual, Outcome
from morpho.evolution.pareto import as_costs, crowding_distances, front_numbers


class Nsga2(Algorithm):
    """Each generation's children compete with its parents: first by Pareto front, and then by crowding."""

    Settings = CrossoverSettings
    preset = Path(__file__).with_suffix(".toml")
    libraries = ("moocore",)
    population_range = (2, 100_000)
    takes_several_objectives = keeps_every_child = True
    gives_rivals = False
    note_on_keeping = "NSGA-II stores every child, so only one that became a parent counts as kept here."

    def needs(self) -> list[str]:
        return [] if self.settings.crossover == "none" else ["crossover"]

    def start(self) -> None:
        self._generation = 0
        self._parents: list[Individual] = []  # the best first
        self._children: list[Individual] = []  # of this generation so far
        self._couples: list[tuple[Individual, Individual]] = []  # for each child of this generation

    def ask(self, serial: int, progress: float) -> Candidate | None:
        generation, place = divmod(serial, self.settings.population)
        if generation != self._generation:
            return None
        if generation == 0:
            return self.first_of_line(serial, lineage=place)
        parent, mate = self._couples[place]
        if self.settings.crossover == "none":
            return Candidate(serial, parent.lineage, self.starts, parent, progress=progress)
        return Candidate(serial, parent.lineage, self.starts, parent, progress=progress, mate=mate)

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        # Whether a child survives is known only when its generation ends, so each is kept until then.
        if not outcome.aborted:
            self._children.append(candidate.born(outcome))
        if (candidate.serial + 1) % self.settings.population == 0:
            self._parents = self._in_order(self._parents + self._children)[: self.settings.population]
            self._generation, self._children = self._generation + 1, []
            self._choose_couples()
        return not outcome.aborted

    def _choose_couples(self) -> None:
        """Hold two binary tournaments for each child. The parents are in order, so the lower index wins."""
        size, parents = self.settings.population, self._parents
        winners = self.rng(self._generation * size).integers(len(parents), size=(size, 2, 2)).min(axis=2)
        self._couples = [(parents[first], parents[second]) for first, second in winners]

    def _in_order(self, individuals: list[Individual]) -> list[Individual]:
        """Sort by front, and within a front put the least crowded first. Repeats and failures come last.

        Many mutations of a robot change nothing, and their equal scores would soon fill the population.
        """
        distinct: dict[tuple[float, ...], Individual] = {}
        for one in reversed(individuals):  # of equals the youngest stays, so that neutral changes can add up
            if one.fitness is not None:
                distinct.setdefault(one.objectives or (one.fitness,), one)
        sound = list(distinct.values())
        rest = sorted(set(individuals) - set(sound), key=self.rank)
        if not sound:
            return rest
        costs = as_costs(list(distinct), self.problem.lower_is_better)
        fronts, room = front_numbers(costs), np.zeros(len(sound))
        for number in np.unique(fronts):
            room[fronts == number] = crowding_distances(costs[fronts == number])
        return [sound[index] for index in np.lexsort((*costs.T[::-1], -room, fronts))] + rest

    def best(self) -> Individual:
        """Return the best by the first objective, and of equals the best by the next."""
        sign = 1 if self.problem.lower_is_better else -1
        return min(
            self._parents + self._children,
            key=lambda one: (self.cost(one), [sign * value for value in one.objectives], one.serial),
        )

    def state(self) -> list[Any]:
        return [
            self._generation,
            *([one.serial for one in group] for group in (self._parents, self._children)),
        ]

    def restore(self, state: list[Any], find: Finder) -> None:
        self._generation, parents, children = state
        self._parents, self._children = list(map(find, parents)), list(map(find, children))
        if self._parents:
            self._choose_couples()
