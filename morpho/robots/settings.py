"""The settings of the robot problem."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from morpho.physics.world import World
from morpho.robots.encodings.tree.settings import GenomeSettings
from morpho.settings.section import Section

Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]
Point = tuple[Coordinate, Coordinate]


class TaskSettings(Section):
    """Fitness and retests"""

    task: Literal["reach", "travel", "jump", "steer", "efficiency", "custom"] = Field(
        "reach", description="reach, travel, jump, steer or efficiency. `fitness=` in the API sets custom."
    )
    target: Point = Field((-100.0, -100.0), description="The point to reach, in m. Terrain climbs toward it.")
    targets: tuple[Point, ...] = Field(
        ((30.0, 0.0), (-15.0, 26.0), (-15.0, -26.0)),
        min_length=2,
        max_length=100,
        description="The points to `steer` to, each from the start, in m.",
    )
    resting_power: float = Field(
        1.0, ge=1e-3, le=1e6, description="What `efficiency` charges just for being alive, in W/kg."
    )
    fitness_name: str = Field("", description="The name of a `custom` task's function. The API records it.")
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

    @property
    def uphill(self) -> float:
        return math.atan2(self.target[1], self.target[0])

    @property
    def goals(self) -> tuple[Point, ...]:
        """An episode has a leg for each."""
        return self.targets if self.task == "steer" else (self.target,)

    @property
    def run_with(self) -> dict[str, float]:
        """Those that a ludobots project keeps in its code, and not in a robot's files."""
        return {"steps": self.steps, "motor_torque": self.motor_torque, "motor_range": self.motor_range}

    @property
    def run_with_text(self) -> str:
        """The same in words, without the torque for a soft robot, whose muscles do not read it."""
        shown = [name for name in self.run_with if not (self.is_soft and name == "motor_torque")]
        return ", ".join(f"{name}={self.run_with[name]:.10g}" for name in shown)

    @property
    def steps_per_episode(self) -> int:
        return self.steps * len(self.goals)


# Those that can change a given robot's score.
EPISODE_SETTINGS = World.model_fields.keys() | TaskSettings.model_fields.keys()
