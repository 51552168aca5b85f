"""The numbers behind growth and mutation."""

from functools import cached_property
from itertools import pairwise
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from morpho.anatomy.geometry import LINK_LIMIT
from morpho.robots.trees.brain_settings import BrainGenomeSettings
from morpho.settings.combined import Settings
from morpho.settings.section import Chance, Scope, Section

STIFFNESS_SPAN_LIMIT = 16

Odds = Annotated[float, Field(ge=0, le=1e6)]


class BodySettings(Section):
    """Bodies of the `tree` encoding"""

    scope: ClassVar[Scope | None] = "genome"

    min_side: float = Field(1.0, ge=0.01, description="Shortest side of a link, in m.")
    max_side: float = Field(4.0, le=100, description="Longest side of a link, in m.")
    min_initial_links: int = Field(4, ge=2, description="Fewest links in a random body.")
    max_initial_links: int = Field(9, description="Most links in a random body.")
    max_links: int = Field(64, le=LINK_LIMIT, description="Most links that mutation may give a body.")
    max_depth: int = Field(3, ge=1, description="Deepest link in a random body; the root has depth 0.")
    sensor_chance: Chance = Field(0.5, description="Chance that a new link is a touch sensor.")
    stiffness_span: float = Field(
        16.0,
        ge=1,
        le=STIFFNESS_SPAN_LIMIT,
        description="Stiffest over softest value of a soft link's stiffness gene.",
    )

    @model_validator(mode="after")
    def _check_body_ranges(self) -> Self:
        self._require_order("min_side", "max_side")
        self._require_order("min_initial_links", "max_initial_links", "max_links")
        return self


class MutationSettings(Section):
    """Mutation in the `tree` encoding"""

    scope: ClassVar[Scope | None] = "search"

    body_chance: Chance = Field(0.6, description="Chance of a body mutation at the start of the run.")
    body_chance_end: float = Field(0.8, gt=0, description="Share of the run after which that chance is 0.")
    body_chance_power: float = Field(3.0, gt=0, description="Power of the curve between those two points.")
    body_schedule: tuple[tuple[Chance, Chance], ...] = Field(
        (),
        description="Replaces that curve: [share of the run, chance] points joined by straight lines. "
        "A single number is a constant chance.",
    )
    hidden_change_chance: Chance = Field(
        0.1, description="Chance that a brain mutation also adds or removes a hidden neuron."
    )
    hidden_add_chance: Chance = Field(0.5, description="Chance that such a change adds one.")
    new_weight_scale: Chance = Field(
        1.0, description="Scales the weights of added links and sensors; 0 starts them inert."
    )
    remove_sensor_odds: Odds = Field(20, description="Odds of the body mutation `remove-sensor`.")
    add_sensor_odds: Odds = Field(20, description="Odds of the body mutation `add-sensor`.")
    add_links_odds: Odds = Field(10, description="Odds of the body mutation `add-links`.")
    remove_link_odds: Odds = Field(10, description="Odds of the body mutation `remove-link`.")
    resize_link_odds: Odds = Field(40, description="Odds of the body mutation `resize-link`.")
    change_stiffness_odds: Odds = Field(20, description="Odds of `change-stiffness`, for soft bodies only.")
    stretch_link_odds: Odds = Field(0, description="Odds of the body mutation `stretch-link`.")
    turn_axis_odds: Odds = Field(0, description="Odds of the body mutation `turn-axis`.")
    mirror_limb_odds: Odds = Field(0, description="Odds of the body mutation `mirror-limb`.")
    added_links_odds: tuple[Odds, ...] = Field(
        (60, 30, 10),
        max_length=LINK_LIMIT,
        description="Odds that `add-links` adds one link, two, and so on.",
    )

    @field_validator("body_schedule", mode="before")
    @classmethod
    def _expand_constant(cls, schedule: object) -> object:
        return ((0.0, schedule),) if isinstance(schedule, int | float | str) else schedule

    @field_validator("added_links_odds", mode="before")
    @classmethod
    def _expand_single(cls, odds: object) -> object:
        return (odds,) if isinstance(odds, int | float) else odds

    @model_validator(mode="after")
    def _check_mutations(self) -> Self:
        if any(early[0] >= late[0] for early, late in pairwise(self.body_schedule)):
            raise ValueError("list the points of body_schedule in order, each later than the last")
        if not any(self.added_links_odds):
            raise ValueError("give added_links_odds a value above 0")
        return self


class GenomeSettings(MutationSettings, BrainGenomeSettings, BodySettings, Settings):
    """Everything that growth and mutation read."""

    @cached_property
    def has_stiffness(self) -> bool:
        """Whether links have a stiffness gene, which they do in an engine that makes them soft."""
        return any(engine.is_soft for engine in self.chosen("engine"))

    def body_mutation_chance(self, progress: float) -> float:
        """Return the chance that a child's mutation is of the body, `progress` (0 to 1) through the run."""
        if self.mutate != "both":
            return float(self.mutate == "body")
        if self.body_schedule:
            shares, chances = zip(*self.body_schedule, strict=True)
            return float(np.interp(progress, shares, chances))
        elapsed = min(progress / self.body_chance_end, 1.0)
        return float(self.body_chance * (1 - elapsed**self.body_chance_power))

    def body_mutation_odds(self) -> dict[str, float]:
        """Return the odds of each body mutation, by its name."""
        return {
            "remove-sensor": self.remove_sensor_odds,
            "add-sensor": self.add_sensor_odds,
            "add-links": self.add_links_odds,
            "remove-link": self.remove_link_odds,
            "resize-link": self.resize_link_odds,
            "change-stiffness": self.change_stiffness_odds if self.has_stiffness else 0,
            "stretch-link": self.stretch_link_odds,
            "turn-axis": self.turn_axis_odds,
            "mirror-limb": self.mirror_limb_odds,
        }
