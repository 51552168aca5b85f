"""MAP-Elites: an archive of the best genome of each kind."""

from typing import Any

from morpho.evolution.algorithm import Algorithm, Finder
from morpho.evolution.candidate import Candidate, Individual, Outcome, choice_stream
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem
from morpho.evolution.settings import SearchSettings


class MapElites(Algorithm):
    """Random genomes seed the archive. Each later candidate is the child of an elite drawn at random."""

    def __init__(self, problem: Problem[Any], plan: Plan) -> None:
        super().__init__(problem, plan)
        self._elites: dict[tuple[int, ...], Individual] = {}

    @classmethod
    def needs(cls, settings: SearchSettings) -> list[str]:
        return ["descriptors"]

    def ask(self, serial: int, progress: float) -> Candidate | None:
        if serial == 0:
            return self.first_of_line(serial, lineage=serial)
        if progress < self.settings.scouting_share or not self._elites:
            return Candidate(serial, serial, self.starts)
        elites = list(self._elites.values())
        parent = elites[choice_stream(self.settings.seed, serial).integers(len(elites))]
        # A changed body may fall in another cell, where its parent is no rival.
        return self.child_of(parent, serial, progress, spares_new_bodies=True)

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        if outcome.genome is None:
            return False
        child, cell = candidate.born(outcome), self.problem.descriptors(outcome.genome)
        if cell in self._elites and self.rank(self._elites[cell]) < self.rank(child):
            return False
        self._elites[cell] = child
        return True

    def best(self) -> Individual:
        return self.best_of(self._elites.values())

    def state(self) -> list[int | None]:
        return [elite.serial for elite in self._elites.values()]

    def restore(self, state: list[int], find: Finder) -> None:
        self._elites = {self.problem.descriptors(elite.genome): elite for elite in map(find, state)}
