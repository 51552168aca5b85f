"""The parallel hill climber: each generation, every parent has one child, which replaces it if better."""

from collections.abc import Callable
from typing import Any

from morpho.evolution.candidate import Candidate, Individual, Outcome
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem, cost


class HillClimber:
    def __init__(self, problem: Problem[Any], plan: Plan) -> None:
        self._problem = problem
        self._plan = plan
        self._parents: dict[int, Individual] = {}

    def ask(self, serial: int) -> Candidate | None:
        generation, lineage = divmod(serial, self._plan.settings.population)
        if generation == 0:
            return Candidate(serial, generation, lineage, parent=None, progress=0.0, cost_to_beat=None)
        parent = self._parents.get(lineage)
        if parent is None:
            return None
        progress = self._plan.progress(generation)
        return Candidate(serial, generation, lineage, parent, progress, cost(self._problem, parent.fitness))

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        if outcome.genome is None:
            return False
        self._parents[candidate.lineage] = Individual(candidate.serial, outcome.genome, outcome.score.fitness)
        return True

    def state(self) -> list[int]:
        return [parent.serial for parent in self._parents.values()]

    def restore(self, state: list[int], find: Callable[[int], Individual]) -> None:
        self._parents = dict(enumerate(map(find, state)))
