"""MAP-Elites: an archive of the best genome of each kind."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field, field_validator

from morpho.evolution.algorithm import Algorithm, Finder
from morpho.evolution.algorithms._shared import ScoutingSettings
from morpho.evolution.candidate import Candidate, Individual, Outcome
from morpho.evolution.descriptors import CellAxis, Descriptors
from morpho.evolution.fitness import Numbers
from morpho.evolution.problem import Problem, Trial
from morpho.settings.plugin import Unread
from morpho.support.errors import MorphoError

_CALIBRATION_GENOMES = 20
_CELLS_ACROSS_THEM = 5


class MapElites(Algorithm):
    """Random genomes seed the archive. Each later candidate is the child of an elite drawn at random."""

    class Settings(ScoutingSettings):
        """The algorithm `map-elites`"""

        descriptors: Annotated[str | None, Descriptors] = Field(
            None, description="Your own descriptors; if unset, robots are sorted by links and height."
        )
        cell_sizes: tuple[Annotated[float, Field(ge=1e-100)], ...] = Field(
            (), description="The size of a cell in each of your descriptors; if unset, random genomes decide."
        )

        @field_validator("cell_sizes", mode="before")
        @classmethod
        def _expand_single(cls, sizes: object) -> object:
            return (sizes,) if isinstance(sizes, int | float) else sizes

    draws_newcomers = keeps_archive = True

    def needs(self) -> list[str]:
        return [] if self.settings.descriptors else ["cell"]

    def unread(self, genome: Any) -> Iterable[Unread]:
        return [Unread(not self.settings.descriptors, ["cell_sizes"], "no descriptors are given")]

    def derived_settings(self, problem: Problem[Any]) -> dict[str, Any]:
        """Choose cells of which about five span the descriptors of some random genomes."""
        if not self.settings.descriptors:
            return {}
        given, rng = self.settings.cell_sizes, np.random.default_rng(0)
        trials = [
            Trial(problem.as_stored(problem.create(rng))) for _ in range(1 if given else _CALIBRATION_GENOMES)
        ]
        seen = [score.descriptors for score in problem.scores(trials) if score.descriptors]
        for descriptors in seen:
            _require_count(descriptors, len(given or seen[0]))
        if not (given or seen):
            raise MorphoError(
                "no random genome had a fitness and descriptors to size cells by; give cell_sizes"
            )
        return {"cell_sizes": given or [_round_cell_size(values) for values in zip(*seen, strict=True)]}

    @property
    def cell_axes(self) -> Sequence[CellAxis]:
        if not (descriptors := self.settings.part("descriptors")):
            return list(self.settings.part("problem").cell_axes)
        labels = dict(enumerate(descriptors.labels))
        return [
            CellAxis(f"descriptor_{index + 1}", labels.get(index, f"Descriptor {index + 1}"), size)
            for index, size in enumerate(self.settings.cell_sizes)
        ]

    def start(self) -> None:
        self._elites: dict[tuple[int, ...], Individual] = {}

    def ask(self, serial: int, progress: float) -> Candidate | None:
        if serial == 0:
            return self.first_of_line(serial, lineage=serial)
        if progress < self.settings.scouting_share or not self._elites:
            return Candidate(serial, serial, self.starts)
        elites = list(self._elites.values())
        parent = elites[self.rng(serial).integers(len(elites))]
        # A child may fall in another cell, where its parent is no rival: by a changed body, or by any change
        # at all if the descriptors are the user's.
        child = self.child_of(parent, serial, progress, spares_new_bodies=True)
        return replace(child, rival=None) if self.settings.descriptors else child

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        return outcome.genome is not None and self._offer(candidate.born(outcome))

    def _offer(self, individual: Individual) -> bool:
        """Put an individual in its cell unless a better one is there, and return whether it got in."""
        cell = self._cell_of(individual)
        if cell in self._elites and self.rank(self._elites[cell]) < self.rank(individual):
            return False
        self._elites[cell] = individual
        return True

    def _cell_of(self, individual: Individual) -> tuple[int, ...]:
        """Return an individual's cell. One that diverged has no descriptors, and its cell is empty."""
        if not self.settings.descriptors:
            return self.problem.cell(individual.genome)
        if individual.descriptors:
            _require_count(individual.descriptors, len(self.settings.cell_sizes))
        pairs = zip(individual.descriptors, self.settings.cell_sizes, strict=False)
        # Rounding first keeps 0.3 out of the cell below it, where 0.3 / 0.1 would fall.
        return tuple(math.floor(round(value / size, 9)) for value, size in pairs)

    def archive(self) -> dict[tuple[int, ...], Individual]:
        return {cell: elite for cell, elite in self._elites.items() if cell}

    def best(self) -> Individual:
        return self.best_of(self._elites.values())

    def state(self) -> list[int | None]:
        return [elite.serial for elite in self._elites.values()]

    def restore(self, state: list[int], find: Finder) -> None:
        for serial in state:
            self._offer(find(serial))


def _require_count(descriptors: Numbers, count: int) -> None:
    if len(descriptors) != count:
        raise MorphoError(
            f"the descriptors are {len(descriptors)} numbers, where {count} were expected; "
            "return as many every time, and give cell_sizes one for each"
        )


def _round_cell_size(values: Sequence[float]) -> float:
    """Return 1, 2 or 5 times a power of ten. Whole numbers get cells of at least 1."""
    are_whole = all(value.is_integer() for value in values)
    wanted = (max(values) - min(values) or abs(values[0]) * (not are_whole) or 1) / _CELLS_ACROSS_THEM
    exponent = math.floor(math.log10(wanted))
    sizes = [float(f"{first}e{exponent}") for first in (1, 2, 5)]
    size = max(each for each in sizes if each <= wanted * (1 + 1e-9))
    return max(size, 1.0) if are_whole else size
