"""A network that controls a Gymnasium environment."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from morpho.control.networks import Network
from morpho.control.settings import ControlRun
from morpho.evolution.problem import mean_fitness
from morpho.evolution.retest import Retest
from morpho.parallel.dispatch import Share
from morpho.runs.evolved import Evolved
from morpho.support.errors import require_extra

if TYPE_CHECKING:
    from morpho.control.problem import Control

_EPISODES_IN_A_JOB = 5


@dataclass(frozen=True, eq=False, repr=False)
class Controller(Evolved):
    genome: Network
    settings: ControlRun

    settings_model = ControlRun
    noun = "network"

    @classmethod
    def problem_for(cls, settings: ControlRun, code: Any = None, founder: Any = None) -> "Control":
        require_extra("gymnasium", "control")
        from morpho.control.problem import Control

        return Control(settings)

    @cached_property
    def problem(self) -> "Control":
        return self.problem_for(self.settings)

    def policy(self) -> Callable[[Any], Any]:
        """A function from an observation to an action. Take a new one for each episode."""
        return self.problem.layout.policy(self.genome, self.problem.environment.actions)

    def crowned(self, pool: Share) -> Self:
        seeds = range(self.settings.retests)
        parts = (seeds[first : first + _EPISODES_IN_A_JOB] for first in seeds[::_EPISODES_IN_A_JOB])
        jobs = [pool.submit(type(self.problem).retest, self.genome, part) for part in parts]
        return self._retested([reward for job in jobs for reward in job.result()])

    def retested_here(self) -> Self:
        return self._retested(self.problem.retest(self.genome, range(self.settings.retests)))

    def scores(self) -> dict[str, Any]:
        assert self.retest
        return {"fitness": self.fitness, "retest": self.retest.fitness, "threshold": self.problem.goal}

    def _retested(self, rewards: list[float]) -> Self:
        """An episode with no finite reward counts as the worst other one."""
        sound = list(filter(math.isfinite, rewards))
        counted = sound + [min(sound, default=0.0)] * (len(rewards) - len(sound))
        return replace(
            self, retest=Retest(mean_fitness(counted), 0.0, len(rewards) - len(sound), tuple(counted))
        )
