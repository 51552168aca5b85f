"""Random search, the control that other algorithms are measured against."""

from morpho.evolution.algorithms.hill_climber import HillClimber
from morpho.evolution.candidate import Candidate, Individual


class RandomSearch(HillClimber):
    """A hill climber in which each challenger is a random genome that inherits nothing."""

    name = "random"
    mutates = inherits = False
    draws_newcomers = True

    def _challenger(self, serial: int, parent: Individual, progress: float) -> Candidate:
        return Candidate(serial, parent.lineage, self.starts, rival=parent)
