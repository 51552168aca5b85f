"""The settings that the built-in encodings share."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from morpho.settings.section import Chance, Scope, Section

HIDDEN_LIMIT = 1000


class BrainSettings(Section):
    """Brains"""

    scope: ClassVar[Scope | None] = "genome"

    hidden_neurons: int = Field(4, ge=1, le=HIDDEN_LIMIT, description="Hidden neurons in a random brain.")
    max_weight: float = Field(1.0, gt=0, le=1e3, description="Weights are drawn uniformly within ± this.")
    clock_input: bool = Field(False, description="Whether brains have a clock, with an evolved frequency.")
    bias_input: bool = Field(False, description="Whether brains have an input that is always 1.")
    angle_inputs: bool = Field(False, description="Whether brains read each joint's angle.")
    bearing_input: bool = Field(False, description="Whether brains read the direction of the target.")
    min_clock_hz: float = Field(0.4, ge=1e-3, description="Lowest frequency of a clock.")
    max_clock_hz: float = Field(2.5, le=1e3, description="Highest frequency of a clock.")
    feedback_scale: Chance = Field(1.0, description="Scales the first weights of every input but the clock.")

    @model_validator(mode="after")
    def _check_frequencies(self) -> Self:
        self._require_order("min_clock_hz", "max_clock_hz")
        return self


class BrainMutationSettings(Section):
    """Mutation of brains"""

    scope: ClassVar[Scope | None] = "search"

    mutate: Literal["both", "brain", "body"] = Field("both", description="What evolves: both, brain or body.")
    clock_change_chance: Chance = Field(
        0.1, description="Chance that a brain with a clock has it retuned instead."
    )
    small_step_chance: Chance = Field(
        0.0, description="Chance that a brain's weights are nudged, not redrawn."
    )
    small_step: float = Field(
        0.5,
        gt=0,
        le=10,
        description="Spread of a nudge: a share of `max_weight`, of the range of sides, or of an octave.",
    )


class BrainGenomeSettings(BrainMutationSettings, BrainSettings):
    """Everything that the creation and mutation of a brain read."""
