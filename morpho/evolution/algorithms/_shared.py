"""The settings that several algorithms read."""

from typing import Literal

from pydantic import Field

from morpho.settings.section import Section


class ScoutingSettings(Section):
    """Scouting, in `halving`, `islands` and `map-elites`"""

    scouting_share: float = Field(
        0.1,
        ge=0,
        le=0.9,
        description="Share of the run that is spent on random robots first.",
    )


class CrossoverSettings(Section):
    """Crossover, in `genetic` and `nsga2`"""

    crossover: Literal["none", "single-point", "uniform", "own"] = Field(
        "none",
        description="How two parents are mixed: none, single-point or uniform; or own, by your method.",
    )
