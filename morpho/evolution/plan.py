"""How long a search lasts."""

from dataclasses import dataclass

from morpho.evolution.settings import SearchSettings


@dataclass(frozen=True)
class Plan:
    settings: SearchSettings
    steps_per_evaluation: int

    @property
    def generations(self) -> int:
        """The planned length. Aborted children are free, so a run on a budget can outlast it."""
        if self.settings.budget is None:
            return self.settings.generations
        return max(self.settings.budget // (self.settings.population * self.steps_per_evaluation) - 1, 1)

    def progress(self, generation: int) -> float:
        """The share of the run that is over, by the length planned when `generation` was first in reach."""
        length = next((end for end in self.settings.earlier_lengths if generation <= end), self.generations)
        return min(generation / max(length, 1), 1.0)

    def allows(self, serial: int, steps_charged: int) -> bool:
        """Whether the candidate numbered `serial` is part of the run."""
        if self.settings.budget is None:
            return serial < self.candidates
        return steps_charged + self.steps_per_evaluation <= self.settings.budget

    def share_done(self, told: int, steps_charged: int) -> float:
        if not self.allows(told, steps_charged):
            return 1.0
        return (
            told / self.candidates if self.settings.budget is None else steps_charged / self.settings.budget
        )

    @property
    def candidates(self) -> int:
        """Generation 0 is the random start, and each later one a child for every lineage."""
        return self.settings.population * (self.generations + 1)
