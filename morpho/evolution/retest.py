"""Part of a best score is luck. A retest measures what is left without it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Retest:
    """Means over starts that selection never saw."""

    fitness: float
    metres: float = 0.0  # for problems that cover ground
    diverged: int = 0
    fitnesses: tuple[float, ...] = ()  # of each episode, as counted
