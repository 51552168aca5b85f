"""The settings of the robot problem, apart from those of its plug-ins."""

from typing import Annotated, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from morpho.evolution.settings import SearchSettings
from morpho.physics.engine import Engine
from morpho.physics.inputs import BrainInput
from morpho.physics.world import World
from morpho.robots.encoding import Encoding
from morpho.robots.task import Task
from morpho.settings.section import Scope, Section
from morpho.settings.unread import unread_settings
from morpho.support.files import hyphenated


class EpisodeParts(Section):
    """What a robot does"""

    scope: ClassVar[Scope | None] = "episode"

    engine: Annotated[str, Engine] = Field("pybullet", description="The physics engine.")
    task: Annotated[str, Task] = Field(
        "reach", description="What is scored. `fitness=` in the API sets custom."
    )
    inputs: Annotated[tuple[str, ...], BrainInput] = Field((), description="Your own inputs to the brain.")


class EncodingPart(Section):
    """What a robot is"""

    scope: ClassVar[Scope | None] = "genome"

    encoding: Annotated[str, Encoding] = Field("tree", description="How a genome describes a robot.")


class RetestSettings(Section):
    """Retests"""

    scope: ClassVar[Scope | None] = "episode"

    retests: int = Field(20, ge=1, le=10_000, description="Nudged starts in a retest.")
    min_lift: float = Field(0.001, ge=0, description="Least lift of a nudged start, in m.")
    max_lift: float = Field(0.02, le=100, description="Most lift of a nudged start, in m.")
    max_tilt: float = Field(0.5, ge=0, le=180, description="Most tilt of a nudged start, in degrees.")

    @model_validator(mode="after")
    def _check_lifts(self) -> Self:
        self._require_order("min_lift", "max_lift")
        return self


class JudgeSettings(Section):
    """A second engine"""

    # It is only a name, and chooses no plug-in, so that the judge's own preset cannot change the search.
    judge_engine: str | None = Field(
        None, description="An engine in which a search's champion is retested as well, or none."
    )

    @field_validator("judge_engine")
    @classmethod
    def _spell_judge(cls, typed: str | None) -> str | None:
        name = hyphenated(typed or "none")
        return None if name == "none" else name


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
    least_rival_speed: float = Field(
        0.25,
        ge=0,
        description="A rival counts as at least this fast, lest it stop any child that rocks back; in m/s.",
    )
    height_bin: float = Field(
        2.0, ge=1e-3, description="Range of body heights that share a `map-elites` cell, in m."
    )
    size_bin: int = Field(1, ge=1, description="Range of numbers of links or voxels that share such a cell.")


class RobotSettings(
    SelectionSettings, JudgeSettings, RetestSettings, World, EpisodeParts, EncodingPart, SearchSettings
):
    """The settings that every robot has, whatever its encoding, engine and task."""

    @property
    def has_judge(self) -> bool:
        """Whether a search's champion is retested in a second engine."""
        return self.judge_engine not in (None, self.engine)

    @property
    def run_with(self) -> dict[str, float]:
        """The settings that a ludobots project keeps in its code, and not in a robot's files."""
        return {"steps": self.steps, "motor_torque": self.motor_torque, "motor_range": self.motor_range}

    @property
    def run_with_text(self) -> str:
        """The same settings in words, without any that nothing reads."""
        unread = unread_settings(self)
        return ", ".join(
            f"{name}={value:.10g}" for name, value in self.run_with.items() if name not in unread
        )
