"""Part of a best score is luck. A retest measures what is left without it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from morpho.evolution.fitness import Measure, mean_fitness


@dataclass(frozen=True)
class Retest:
    """A champion's mean score over starts that selection never saw."""

    fitness: float
    metres: float = 0.0  # for problems that cover ground
    diverged: int = 0
    fitnesses: tuple[float, ...] = ()  # of each episode, as counted

    @classmethod
    def of(
        cls,
        measure: Measure,
        fitnesses: Sequence[float | None],
        metres: Sequence[float] = (0.0,),
        idle: float | None = None,
    ) -> "Retest":
        """Sum up episodes. One that diverged counts as the worst other one, or as `idle` if that is worse.

        `metres` are those of the episodes that did not diverge.
        """
        sound = [fitness for fitness in fitnesses if fitness is not None]
        diverged = len(fitnesses) - len(sound)
        worst = min(sound if idle is None else [idle, *sound], key=measure.gain, default=0.0)
        counted = (*sound, *[worst] * diverged)
        return cls(
            mean_fitness(counted), fmean([*metres, *[min([0.0, *metres])] * diverged]), diverged, counted
        )
