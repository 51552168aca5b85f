"""The shape of a search."""

import secrets
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from morpho.settings.section import Section

EPISODES_IN_A_HEAT, MOST_EXTRA_EPISODES = 5, 3  # of `cma-restarts`

Generations = Annotated[int, Field(ge=0, le=100_000_000)]
AlgorithmName = Literal[
    "hill-climber", "halving", "random", "afpo", "map-elites", "cma-es", "cma-restarts", "genetic"
]


class SearchSettings(Section):
    """Search"""

    seed: int = Field(
        default_factory=lambda: secrets.randbelow(1_000_000),
        ge=0,
        lt=2**63,
        description="The same seed and settings give the same run.",
    )
    algorithm: AlgorithmName = Field(
        "hill-climber", description=f"One of {', '.join(get_args(AlgorithmName))}."
    )
    population: int = Field(10, ge=1, le=100_000, description="Candidates in a generation.")
    generations: Generations = Field(500, description="Generations after the first.")
    episodes: int = Field(1, ge=1, le=10_000, description="Starts that a fitness is the mean of.")
    budget: int | None = Field(
        None, ge=1, lt=2**63, description="Physics steps for the whole run, in place of `generations`."
    )
    earlier_lengths: tuple[Generations, ...] = Field(
        (), description="The lengths that an extended run had before. `resume` records them."
    )
    snapshot_interval: int = Field(50, ge=1, description="Generations between pickles of every lineage.")
    worker_timeout: float = Field(
        20.0,
        gt=0,
        le=1e6,
        description="Seconds before a worker counts as hung. It grows if episodes are slow.",
    )
    scouting_share: float = Field(
        0.1,
        ge=0,
        le=0.9,
        description="Share of a `halving` or `map-elites` run spent on random robots first.",
    )
    halving_lineages: int = Field(
        16, ge=1, le=10_000, description="Lineages in the first round of `halving`."
    )
    reset_age_on_body_change: bool = Field(
        False, description="Whether `afpo` counts a changed body as newborn."
    )
    cma_spread: float = Field(
        0.2, gt=0, le=10, description="First step of CMA-ES, as a share of the range of a weight."
    )
    survivors: float = Field(
        0.25, gt=0, lt=1, description="Share of a `genetic` generation that lives on and breeds."
    )
    parent_selection: Literal["truncation", "weighted", "softmax"] = Field(
        "truncation",
        description="How `genetic` draws parents from the survivors: truncation, weighted or softmax.",
    )
    crossover: Literal["none", "single-point", "uniform", "own"] = Field(
        "none", description="How `genetic` mixes two parents: none, single-point or uniform."
    )

    @property
    def most_episodes(self) -> int:
        """That any one candidate gets."""
        if self.algorithm == "cma-restarts":
            return max(self.episodes + MOST_EXTRA_EPISODES, EPISODES_IN_A_HEAT)
        return self.episodes

    @model_validator(mode="after")
    def _check_population(self) -> Self:
        least, most = {
            "afpo": (2, 5000),
            "genetic": (2, 100_000),
            "cma-es": (4, 100_000),
            "cma-restarts": (4, 100_000),
        }.get(self.algorithm, (1, 100_000))
        if not least <= self.population <= most:
            raise ValueError(f"{self.algorithm} needs a population of {least} to {most}")
        return self
