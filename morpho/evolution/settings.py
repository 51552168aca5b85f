"""The shape of a search."""

import secrets
from typing import Annotated, Literal

from pydantic import Field

from morpho.section import Section

Generations = Annotated[int, Field(ge=0, le=100_000_000)]


class SearchSettings(Section):
    """Search"""

    seed: int = Field(
        default_factory=lambda: secrets.randbelow(1_000_000),
        ge=0,
        lt=2**63,
        description="The same seed and settings give the same run.",
    )
    algorithm: Literal["hill-climber"] = Field("hill-climber", description="The search algorithm.")
    population: int = Field(10, ge=1, le=100_000, description="Lineages.")
    generations: Generations = Field(500, description="Children that each lineage has.")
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
