"""Where a search starts, and how long it lasts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from morpho.evolution.problem import Problem
from morpho.settings.combined import Settings

# Progress by steps moves in jumps, so that a guess made a few candidates ahead is seldom wrong about it.
_LEAST_JUMPS, _MOST_JUMPS, _EPISODES_PER_JUMP = 10, 100, 50


@dataclass(frozen=True)
class Plan:
    """The length of a run. A generation is `population` candidates, and generation 0 is the start."""

    settings: Settings
    steps_per_episode: int
    founder: Any = None  # a genome to start from, in place of random ones

    @classmethod
    def of(cls, problem: Problem[Any]) -> "Plan":
        """Return the plan of a search for this problem, under its settings."""
        is_whole = problem.founder is not None and problem.is_complete(problem.founder)
        return cls(problem.settings, problem.steps_per_episode, problem.founder if is_whole else None)

    @cached_property
    def has_budget(self) -> bool:
        """Whether it is steps that end the run, and not generations."""
        return self.settings.budget is not None or self.settings.part("algorithm").needs_budget

    @cached_property
    def budget(self) -> int:
        """The steps that the run may spend."""
        return self.settings.budget or self._candidates * self.steps_per_episode

    def progress(self, serial: int, steps_charged: int) -> float:
        """Return the share of the run that is over, by the length planned when it reached `serial`."""
        length = self._length_at(serial, steps_charged)
        if self.has_budget:
            jumps = length // self.steps_per_episode // _EPISODES_PER_JUMP
            jumps = min(max(jumps, _LEAST_JUMPS), _MOST_JUMPS)
            return steps_charged * jumps // max(length, 1) / jumps
        return min(serial // self.settings.population / max(length, 1), 1.0)

    def generations(self, serial: int, steps_charged: int) -> float:
        """Return how many generations the run will have in all, as it seemed when it reached `serial`."""
        length = self._length_at(serial, steps_charged)
        if not self.has_budget:
            return length + 1
        usual_steps = int(self.settings.episodes) * self.steps_per_episode
        steps_each = steps_charged / serial if steps_charged else usual_steps
        return length / steps_each / int(self.settings.population)

    def _length_at(self, serial: int, steps_charged: int) -> int:
        """Return the budget or the last generation that was planned when the run reached `serial`."""
        settings, has_budget = self.settings, self.has_budget
        for end in settings.earlier_lengths:
            if (
                self._affords(end, serial, steps_charged)
                if has_budget
                else serial // settings.population <= end
            ):
                return int(end)
        return self.budget if has_budget else int(settings.generations)

    def allows(self, serial: int, steps_charged: int) -> bool:
        """Return whether the candidate numbered `serial` is part of the run. The first always is."""
        if not self.has_budget:
            return serial < self._candidates
        return self._affords(self.budget, serial, steps_charged)

    def share_done(self, told: int, steps_charged: int) -> float:
        """Return the share of the run that is over, for a progress bar."""
        if not self.allows(told, steps_charged):
            return 1.0
        return steps_charged / self.budget if self.has_budget else told / self._candidates

    def _affords(self, budget: int, serial: int, steps_charged: int) -> bool:
        return not serial or steps_charged + self._dearest_candidate <= budget

    @cached_property
    def _dearest_candidate(self) -> int:
        return int(self.settings.part("algorithm").most_episodes * self.steps_per_episode)

    @property
    def _candidates(self) -> int:
        return int(self.settings.population * (self.settings.generations + 1))
