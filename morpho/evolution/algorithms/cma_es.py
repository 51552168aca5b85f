"""CMA-ES on the vector of one genome, from the `cmaes` library."""

import sys
from typing import Any

from morpho.evolution.algorithm import Finder
from morpho.evolution.algorithms._cma import Climb, CmaAlgorithm, checksum
from morpho.evolution.candidate import Candidate, Individual, Outcome
from morpho.evolution.fitness import Score, cost
from morpho.evolution.problem import Problem
from morpho.support.errors import MorphoError

_MOST_DIMENSIONS = 2000


class CmaEs(CmaAlgorithm):
    """Generation 0 picks the genome to work on: the founder, or the best of some random ones."""

    def start(self) -> None:
        self._base: Individual
        self._best: Individual
        self._first = self.settings.population  # the serial of the first sample of `_base`
        self._costs: list[float] = []  # of every sample since, from which the optimiser can be rebuilt
        self._samples: list[Any] = []
        self._climb: Climb

    def check_problem(self, problem: Problem[Any], genome: Any, score: Score | None) -> None:
        super().check_problem(problem, genome, score)
        if (size := len(problem.vector(genome))) > _MOST_DIMENSIONS:
            raise MorphoError(
                f"cma-es takes {_MOST_DIMENSIONS} weights, not {size}; choose another algorithm"
            )

    def ask(self, serial: int, progress: float) -> Candidate | None:
        if serial < self.settings.population:
            return self.first_of_line(serial, lineage=0)
        batch, place = divmod(serial - self._first, self.settings.population)
        if not self._samples or batch != len(self._costs) // self.settings.population:
            return None
        return Candidate(serial, 0, self.starts, self._base, recipe=tuple(self._samples[place].tolist()))

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        child = candidate.born(outcome)
        is_best = candidate.serial == 0 or self.rank(child) < self.rank(self._best)
        if is_best:
            self._best = child
        if candidate.serial >= self.settings.population:
            self._learn(min(cost(self.problem, child.fitness), sys.float_info.max))
        else:
            self._base = self._best
            if candidate.serial == self.settings.population - 1:
                self._restart_from(self._base.genome)
        return is_best

    def _restart_from(self, genome: Any) -> None:
        settings = self.settings
        samples_so_far = self._first - settings.population + len(self._costs)
        seed = int(self.rng(samples_so_far).integers(2**32))
        self._climb = Climb(self.vector_of(genome), settings.cma_spread, settings.population, seed)
        self._samples = self._climb.draw()

    def _learn(self, sample_cost: float) -> None:
        self._costs.append(sample_cost)
        if len(self._costs) % len(self._samples) == 0:
            self._climb.learn(self._costs[-len(self._samples) :])
            if self._climb.has_converged:
                base = self.problem.copy_of(self._base.genome)
                self._restart_from(self.problem.with_vector(base, tuple(self._climb.mean.tolist())))
            else:
                self._samples = self._climb.draw()

    def best(self) -> Individual:
        return self._best

    def forget_old_scores(self, next_serial: int) -> None:
        """Restart from the best genome."""
        if self._samples:
            self._base = self._best = self.best_of([self._base, self._best])
            self._first, self._costs = next_serial, []
            self._restart_from(self._base.genome)

    def state(self) -> dict[str, Any]:
        costs = self._costs if self._samples else None
        return {
            "base": self._base.serial,
            "best": self._best.serial,
            "costs": costs,
            "first": self._first,
            "checksum": checksum(self._samples),
        }

    def restore(self, state: dict[str, Any], find: Finder) -> None:
        self._base, self._best = find(state["base"]), find(state["best"])
        self._first = state.get("first", self.settings.population)
        if state["costs"] is not None:
            self._restart_from(self._base.genome)
            for sample_cost in state["costs"]:
                self._learn(sample_cost)
        self.is_restored_exactly = state.get("checksum") in (None, checksum(self._samples))
