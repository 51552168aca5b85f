"""The settings of the robot problem."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from morpho.genome.settings import GenomeSettings
from morpho.physics.world import World
from morpho.section import Section

Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]


class TaskSettings(Section):
    """Fitness and retests"""

    target: tuple[Coordinate, Coordinate] = Field((-100.0, -100.0), description="The point to reach, in m.")
    retests: int = Field(20, ge=1, le=10_000, description="Nudged starts in a retest.")
    min_lift: float = Field(0.001, ge=0, description="Least lift of a nudged start, in m.")
    max_lift: float = Field(0.02, le=100, description="Most lift of a nudged start, in m.")
    max_tilt: float = Field(0.5, ge=0, le=180, description="Most tilt of a nudged start, in degrees.")

    @model_validator(mode="after")
    def _check_lifts(self) -> Self:
        self._require_order("min_lift", "max_lift")
        return self


class SelectionSettings(Section):
    """Selection"""

    early_stopping: bool = Field(
        False, description="Whether to stop a child that has fallen far behind its rival."
    )
    catch_up: float = Field(
        2.0,
        ge=1,
        le=100,
        description="It is stopped once it would need this many times the rival's mean speed.",
    )
    height_bin: float = Field(
        2.0, ge=1e-3, description="Range of body heights that share a `map-elites` cell, in m."
    )


class RobotSettings(SelectionSettings, TaskSettings, World, GenomeSettings):
    """Everything that decides how a robot grows, moves and scores."""

    @property
    def is_soft(self) -> bool:
        return self.engine == "soft"


# Those that can change a given robot's score.
EPISODE_SETTINGS = World.model_fields.keys() | TaskSettings.model_fields.keys()
