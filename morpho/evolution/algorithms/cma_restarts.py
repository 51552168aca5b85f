"""CMA-ES for noisy scores, which starts again when it stalls and stops once the goal is safely met.

The strategy is a generator that yields batches to score and is sent their costs. Its state is how things
stood at the last restart, and the costs since: sending them again brings it back to where it was.
"""

import math
import sys
from collections.abc import Generator
from dataclasses import asdict, dataclass, replace
from statistics import fmean, stdev
from typing import Any

import numpy as np

from morpho.evolution.algorithm import Finder
from morpho.evolution.algorithms._cma import Climb, CmaAlgorithm, checksum
from morpho.evolution.candidate import Candidate, Individual, Outcome
from morpho.evolution.fitness import cost
from morpho.evolution.problem import VALIDATION_STARTS

_LEAST_SCOUTINGS, _MOST_SCOUTINGS = 2, 50
_SCOUTINGS_TIMES_GENES = 120  # with few genes, random search is hard to beat
_MOST_DOUBLINGS = 2
_MOST_FOR_FULL_COVARIANCE = 400
_GENERATIONS_BETWEEN_TRIALS = 25
_MOST_EXTRA_EPISODES = 3
_EPISODES_IN_A_BLOCK = 5  # a trial scores a vector on blocks of validation starts, in rounds
_BLOCKS_BY_ROUND = (2, 2, 4, 4, 8, 20)
_BLOCKS_TO_LEAD = 4
_STANDARD_ERRORS = 2.0
_IMAGINED_FAILURES = 2
_WORST = sys.float_info.max**0.25  # stands for a divergence, and can still be squared


_Batch = list[tuple[Any, range]]  # vectors, or None for the founder, and their starts
_Strategy = Generator[_Batch, list[float], Any]


@dataclass
class _Standing:
    episodes: int  # for each sample
    most: float  # of the costs
    least: float = math.inf
    first: int = 1  # the serial at which the batch begins
    lineage: int = 0
    next_start: int = 0
    on_trial: int = 0  # a serial
    champion: int = 0
    champion_cost: float = math.inf
    carried_over: list[float] | None = None  # the vector that this lineage goes on from, after a move


class CmaRestarts(CmaAlgorithm):
    """Each restart is a lineage. The champion is the one that did best in a trial on validation starts."""

    stops_at_goal = True

    @property
    def most_episodes(self) -> int:
        return max(super().most_episodes + _MOST_EXTRA_EPISODES, _EPISODES_IN_A_BLOCK)

    def start(self) -> None:
        goal = self.problem.goal
        self._goal = -math.inf if goal is None else cost(self.problem, goal)
        self._kept: dict[int, Individual] = {}
        self._now = _Standing(episodes=len(self.starts), most=max(self._goal, -_WORST))
        self._at_restart, self._costs = replace(self._now), list[float]()
        self._batch: _Batch = []
        self._strategy: _Strategy

    def ask(self, serial: int, progress: float) -> Candidate | None:
        if serial == 0:
            return self.first_of_line(serial, lineage=0)
        if serial - self._now.first >= len(self._batch):
            return None
        vector, starts = self._batch[serial - self._now.first]
        return Candidate(
            serial,
            self._now.lineage,
            starts,
            self._kept[0],
            "repeat" if vector is None else tuple(vector.tolist()),
        )

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        serial = candidate.serial
        self._kept[serial] = candidate.born(outcome)
        if serial == 0:
            self._now.least = cost(self.problem, outcome.score.fitness)
            self._begin()
            return True
        is_kept = self._learn(min(cost(self.problem, outcome.score.fitness), _WORST))
        self._kept = {
            each: self._kept[each]
            for each in (0, self._now.champion, self._now.on_trial)
            if each in self._kept
        }
        return is_kept

    def best(self) -> Individual:
        return self._kept[self._now.champion]

    def forget_old_scores(self, next_serial: int) -> None:
        """Put the champion on trial again, and climb on from it."""
        champion, self.is_solved = self.best(), False
        self._now = replace(
            self._now,
            first=next_serial,
            least=cost(self.problem, champion.fitness),
            champion_cost=math.inf,
            carried_over=self.vector_of(champion.genome).tolist(),
        )
        self._begin()

    def state(self) -> dict[str, Any]:
        return {
            "at_restart": asdict(self._at_restart),
            "costs": list(self._costs),
            "kept": sorted(self._kept),
            "champion": self._now.champion,
            "checksum": self._checksum(),
        }

    def restore(self, state: dict[str, Any], find: Finder) -> None:
        self._kept = {serial: find(serial) for serial in state["kept"]}
        self._now = _Standing(**state["at_restart"])
        self._begin()
        for each in state["costs"]:
            self._learn(each)
        self.is_restored_exactly = state.get("checksum") in (None, self._checksum())
        self._now.champion = state.get("champion", self._now.champion)

    def _checksum(self) -> int:
        return checksum(vector for vector, _ in self._batch)

    def _begin(self) -> None:
        self._strategy = self._restart_until_solved(self.vector_of(self._kept[0].genome))
        self._batch = next(self._strategy)

    def _learn(self, latest: float) -> bool:
        """Take the latest candidate's cost, and return whether that candidate is worth keeping."""
        self._costs.append(latest)
        serial = self._at_restart.first + len(self._costs) - 1
        is_record = latest < self._now.least
        self._now.least, self._now.most = (
            min(self._now.least, latest),
            max(self._now.most, latest if latest < _WORST else -math.inf),
        )
        if is_record and self._now.champion_cost == math.inf:
            self._now.champion = serial
        is_kept = is_record or serial == self._now.on_trial
        if serial + 1 - self._now.first == len(self._batch):
            costs, self._now.first = self._costs[-len(self._batch) :], serial + 1
            self._batch = self._strategy.send(costs)
        return is_kept

    def _restart_until_solved(self, first: Any) -> _Strategy:
        while True:
            self._at_restart, self._costs = replace(self._now), []
            rng = self.rng(self._now.lineage)
            size = self.settings.population << min(self._now.lineage, _MOST_DOUBLINGS)
            if self._now.carried_over is not None:
                mean, self._now.carried_over = np.array(self._now.carried_over), None
                yield from self._try(mean)
            elif self._now.lineage == 0 and self.plan.founder is not None:
                mean = first
                yield from self._try(None)  # so that only a better one can be champion
            else:
                mean = yield from self._scout(rng, (size, len(first)))
            yield from self._climb(mean, size, int(rng.integers(2**32)))
            self._now.lineage += 1

    def _scout(self, rng: np.random.Generator, shape: tuple[int, int]) -> _Strategy:
        """Return the best of some random vectors. It goes on while all score alike."""
        seen: list[tuple[float, Any]] = []
        least = min(max(_SCOUTINGS_TIMES_GENES // shape[1], _LEAST_SCOUTINGS), 6)
        for scouting in range(1, _MOST_SCOUTINGS + 1):
            vectors = list(rng.normal(0, self.settings.cma_spread, shape))
            seen += zip((yield from self._score(vectors)), vectors, strict=True)
            if scouting >= least and len({each for each, _ in seen}) > 1:
                break
        return min(seen, key=lambda pair: pair[0])[1]

    def _climb(self, mean: Any, size: int, seed: int) -> _Strategy:
        """Run CMA-ES until it converges or its median cost stalls."""
        climb = Climb(mean, self.settings.cma_spread, size, seed, len(mean) > _MOST_FOR_FULL_COVARIANCE)
        patience, medians = 10 + len(mean) // 2, list[float]()
        while not climb.has_converged:
            costs = yield from self._score([*climb.draw(), climb.mean])
            climb.learn(costs[:-1])
            medians.append(float(np.median(costs)))
            if len(medians) % _GENERATIONS_BETWEEN_TRIALS == 0:
                yield from self._try(climb.mean)
            recent, earlier = medians[-patience:], medians[-2 * patience : -patience]
            if len(earlier) == patience and fmean(recent) >= fmean(earlier):
                break

    def _score(self, vectors: list[Any]) -> _Strategy:
        """Return the costs of vectors on the same fresh starts, and validate one if it meets the goal."""
        starts = range(self._now.next_start, self._now.next_start + self._now.episodes)
        self._now.next_start = starts.stop
        costs = yield [(vector, starts) for vector in vectors]
        if min(costs) <= (bar := self._bar):
            last_passes = costs[-1] <= bar
            validated = yield from self._try(vectors[-1 if last_passes else costs.index(min(costs))])
            if last_passes and validated > self._goal:  # so the scores are too noisy to go by
                self._now.episodes = min(self._now.episodes + 1, len(self.starts) + _MOST_EXTRA_EPISODES)
        return costs

    @property
    def _bar(self) -> float:
        """The mean cost that would just pass the longest trial."""
        if self._goal == -math.inf:
            return self._goal
        longest = sum(_BLOCKS_BY_ROUND) * _EPISODES_IN_A_BLOCK
        return self._goal - (self._now.most - self._goal) * _IMAGINED_FAILURES / longest

    def _try(self, vector: Any) -> _Strategy:
        """Validate a vector on more and more starts until it plainly passes or fails. Return its mean."""
        self._now.on_trial, blocks = self._now.first, list[float]()
        for more in _BLOCKS_BY_ROUND:
            first = VALIDATION_STARTS + self._now.next_start
            self._now.next_start += more * _EPISODES_IN_A_BLOCK
            firsts = range(first, first + more * _EPISODES_IN_A_BLOCK, _EPISODES_IN_A_BLOCK)
            blocks += yield [(vector, range(each, each + _EPISODES_IN_A_BLOCK)) for each in firsts]
            episodes, mean = len(blocks) * _EPISODES_IN_A_BLOCK, fmean(blocks)
            # A rare failure may not have shown yet, so the record must be able to bear a few.
            cautious = (mean * episodes + self._now.most * _IMAGINED_FAILURES) / (
                episodes + _IMAGINED_FAILURES
            )
            error = stdev(blocks) * math.sqrt(1 / len(blocks) + _EPISODES_IN_A_BLOCK / 100)
            self.is_solved = len(blocks) > 4 and max(cautious, mean + _STANDARD_ERRORS * error) <= self._goal
            could_lead = mean < self._now.champion_cost and len(blocks) < _BLOCKS_TO_LEAD
            if self.is_solved or (mean > self._bar and not could_lead):
                break
        if self.is_solved or cautious < self._now.champion_cost:
            self._now.champion, self._now.champion_cost = self._now.on_trial, cautious
        while self.is_solved:
            yield []
        return mean
