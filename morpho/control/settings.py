"""The settings of the Gymnasium problem."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue, field_validator

from morpho.evolution.settings import SearchSettings
from morpho.settings.section import Chance, Scope, Section


class ControlSettings(Section):
    """Controllers"""

    # A colon would have Gymnasium import a module, and a file must never cause that.
    env: str = Field(pattern=r"^[^:]+$", description="The Gymnasium environment's id.")
    env_options: dict[str, JsonValue] = Field(
        default_factory=dict, description="Arguments for it, such as `{size = 4}`."
    )
    network: Literal["feed-forward", "ctrnn"] = Field("feed-forward", description="feed-forward or ctrnn.")
    hidden_layers: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = Field(
        (), max_length=32, description="The size of each hidden layer of a feed-forward network."
    )
    activation: Literal["tanh", "relu"] = Field("tanh", description="Of hidden layers: tanh or relu.")
    neurons: int = Field(10, ge=2, le=1000, description="In a CTRNN, inputs and outputs included.")
    normalise: bool = Field(
        True, description="Whether observations are scaled by their spread under random play."
    )
    mutation: Literal["gaussian", "redraw"] = Field("gaussian", description="gaussian or redraw.")
    mutation_rate: Chance = Field(
        0.1, description="Chance that each gene, or each neuron, mutates. One always does."
    )
    mutation_scale: float = Field(
        0.5, gt=0, le=100, description="Spread of a Gaussian mutation; genes start within ±1."
    )
    by_neuron: bool = Field(
        False, description="Whether mutation and crossover take each neuron's genes together."
    )
    shaping: bool = Field(
        False,
        description="On the mountain cars, whether each step also pays for the nearest approach so far.",
    )
    short_cuts: bool = Field(
        False, description="Whether selection cuts slow episodes short, and forgives the fine for a fall."
    )
    goal: float | None = Field(
        None, description="Reward at which `cma-restarts` stops; if unset, the environment's threshold."
    )

    @field_validator("hidden_layers", mode="before")
    @classmethod
    def _expand_single(cls, sizes: object) -> object:
        return (sizes,) if isinstance(sizes, int) else sizes


class ControlEpisodeSettings(Section):
    """Episodes of a controller"""

    scope: ClassVar[Scope | None] = "episode"

    steps: int | None = Field(
        None,
        ge=1,
        le=10_000_000,
        description="Most steps in an episode; if unset, the environment's own, or 1000.",
    )
    retests: int = Field(100, ge=1, le=100_000, description="Unseen episodes in a retest.")


class ControlRun(ControlEpisodeSettings, ControlSettings, SearchSettings):
    """Every setting of a controller's run."""
