"""The parallel hill climber."""

from morpho.evolution.algorithm import Algorithm, Finder
from morpho.evolution.candidate import Candidate, Individual, Outcome


class HillClimber(Algorithm):
    """Each generation, every parent has one child, which replaces it if better."""

    def start(self) -> None:
        self._parents: dict[int, Individual] = {}

    def ask(self, serial: int, progress: float) -> Candidate | None:
        generation, lineage = divmod(serial, self.settings.population)
        if generation == 0:
            return self.first_of_line(serial, lineage)
        parent = self._parents.get(lineage)
        return None if parent is None else self._challenger(serial, parent, progress)

    def _challenger(self, serial: int, parent: Individual, progress: float) -> Candidate:
        return self.child_of(parent, serial, progress)

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        if outcome.genome is None:
            return False
        self._parents[candidate.lineage] = candidate.born(outcome)
        return True

    def best(self) -> Individual:
        return self.best_of(self._parents.values())

    def state(self) -> list[int | None]:
        return [parent.serial for parent in self._parents.values()]

    def restore(self, state: list[int], find: Finder) -> None:
        self._parents = dict(enumerate(map(find, state)))
