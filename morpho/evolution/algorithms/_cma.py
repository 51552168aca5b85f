"""What `cma-es` and `cma-restarts` share: their settings, and driving the `cmaes` library."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from pydantic import Field

from morpho.evolution.algorithm import Algorithm
from morpho.settings.section import Section


class CmaSettings(Section):
    """The algorithms `cma-es` and `cma-restarts`"""

    cma_spread: float = Field(
        0.2, gt=0, le=10, description="First step of CMA-ES, as a share of the range of a weight."
    )


class CmaAlgorithm(Algorithm):
    """An algorithm that tunes one genome's vector with CMA-ES."""

    Settings = CmaSettings
    preset = Path(__file__).with_suffix(".toml")
    libraries = ("cmaes",)
    population_range = (4, 100_000)
    mutates = gives_rivals = False

    def needs(self) -> list[str]:
        return ["vector"]

    def vector_of(self, genome: Any) -> Any:
        """Return a genome's tunable numbers as an array."""
        return np.array(self.problem.vector(self.problem.copy_of(genome)), float)


class Climb:
    """One run of CMA-ES, from its first mean until it converges."""

    def __init__(self, mean: Any, spread: float, size: int, seed: int, is_diagonal: bool = False) -> None:
        from cmaes import CMA, SepCMA  # slow to load, and scouting solves the easiest problems without it

        self._optimiser = (SepCMA if is_diagonal else CMA)(mean, spread, seed=seed, population_size=size)
        self.samples: list[Any] = []

    @property
    def mean(self) -> Any:
        """The centre of the distribution."""
        return self._optimiser.mean.copy()

    @property
    def has_converged(self) -> bool:
        """Whether the library advises stopping."""
        return bool(self._optimiser.should_stop())

    def draw(self) -> list[Any]:
        """Draw and return the next generation of samples."""
        self.samples = [self._optimiser.ask() for _ in range(self._optimiser.population_size)]
        return self.samples

    def learn(self, costs: Sequence[float]) -> None:
        """Move the distribution, given the cost of each sample."""
        self._optimiser.tell(list(zip(self.samples, costs, strict=True)))


def checksum(samples: Iterable[Any]) -> int:
    """Return a number by which to tell whether an optimiser that was rebuilt draws the same samples.

    Another processor may choose other eigenvectors. The stored costs then belong to samples that the
    optimiser never draws, and it loses all its progress.
    """
    return crc32(b"".join(sample.tobytes() for sample in samples if sample is not None))
