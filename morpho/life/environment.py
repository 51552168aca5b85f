"""Life as a Gymnasium environment: an agent flips one cell, and the board steps."""

from typing import Any, ClassVar, Literal

import gymnasium
import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationError

from morpho.life.game import Board, next_boards
from morpho.life.pictures import picture_of
from morpho.settings.section import Chance, Section
from morpho.support.errors import MorphoError, first_fault, one_of
from morpho.support.files import proper_name

_REPEATS_TO_END, _POPULATIONS_KEPT = 4, 5


class LifeSettings(Section):
    """The size and start of the board, the length of an episode, and how it is rewarded."""

    size: int = Field(10, ge=1, le=1024, description="Cells along each side of the board.")
    density: Chance = Field(0.3, description="Chance that a cell starts alive.")
    fixed_start: int | None = Field(
        None, ge=0, description="A seed for one board that every episode starts from."
    )
    idling: bool = Field(False, description="Whether doing nothing is allowed.")
    steps: int = Field(500, ge=1, le=10_000_000, description="Most steps in an episode.")
    reward: Literal["lively", "population"] = Field("lively", description="lively or population.")


def life_settings(**given: Any) -> LifeSettings:
    """Check settings as a user typed them and return `LifeSettings`, or raise MorphoError."""
    try:
        named = {
            one_of(proper_name(name), LifeSettings.model_fields, "Life setting"): given[name]
            for name in given
        }
        return LifeSettings(**named)
    except ValidationError as error:
        raise MorphoError(f"bad setting: {first_fault(error)}") from error
    except ValueError as error:
        raise MorphoError(str(error)) from error


class LifeEnv(gymnasium.Env[NDArray[np.float32], Any]):
    """A Gymnasium environment in which an agent flips one cell before each generation of Life.

    Observation: The board row by row, as size² numbers that are 1 for a live cell and 0 for a dead one.
    Action: Action n flips cell n. With `idling`, there is one more action, which does nothing.
    Reward: `lively` pays -1 if the population is unchanged, +5 if over half the cells live, and else +1.
        `population` pays the number of live cells.
    Ending: `lively` ends with a reward of -5 when the new population occurs 4 times among the last 5.
        `population` ends when no cell is alive. Either is truncated after `steps` steps.

    Args:
        render_mode: "rgb_array" to have `render` return pictures, or None.
        **settings: Any fields of `LifeSettings`.

    Example:
        >>> env = gymnasium.make("morpho.life:morpho/Life-v0", size=8)
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(12)
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 8}  # type: ignore[misc]

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self.settings, self.render_mode = life_settings(**settings), render_mode
        cells = self.settings.size**2
        self.observation_space = gymnasium.spaces.Box(0, 1, (cells,))
        self.action_space = gymnasium.spaces.Discrete(cells + self.settings.idling)
        self.begin(np.zeros((self.settings.size,) * 2, np.uint8))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Start an episode on a random board, or on the one that `fixed_start` gives."""
        super().reset(seed=seed)
        settings = self.settings
        rng = self.np_random if settings.fixed_start is None else np.random.default_rng(settings.fixed_start)
        self.begin((rng.random((settings.size,) * 2) < settings.density).astype(np.uint8))
        return self.observe(), {}

    def begin(self, board: Board, earlier: list[int] | None = None) -> None:
        """Start an episode on this board. `earlier` lists the populations of the boards before it."""
        self.board, self._populations, self._steps = board.copy(), [*(earlier or []), int(board.sum())], 0

    def observe(self) -> NDArray[np.float32]:
        """Return the board as a flat array, row by row."""
        return self.board.ravel().astype(np.float32)

    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        """Flip the chosen cell, advance one generation, and return Gymnasium's five results."""
        if not 0 <= action < self.board.size + self.settings.idling:
            raise MorphoError(f"{action} is not an action; give one from {self.action_space}")
        if action < self.board.size:
            self.board.flat[action] ^= 1
        self.board = next_boards(self.board)
        reward, ended = self.judge(population := int(np.count_nonzero(self.board)))
        self._populations = [*self._populations[1 - _POPULATIONS_KEPT :], population]
        self._steps += 1
        return self.observe(), reward, ended, not ended and self._steps >= self.settings.steps, {}

    def judge(self, population: int) -> tuple[float, bool]:
        """Return the reward for a next board of this population, and whether it would end the episode."""
        if self.settings.reward == "population":
            return float(population), population == 0
        if self._populations[1 - _POPULATIONS_KEPT :].count(population) + 1 >= _REPEATS_TO_END:
            return -5.0, True
        if population == self._populations[-1]:
            return -1.0, False
        return (5.0 if 2 * population > self.board.size else 1.0), False

    def render(self) -> Any:
        """Return the board as a (height, width, 3) picture, or None if there is no render mode."""
        return np.array(picture_of(self.board).convert("RGB")) if self.render_mode else None
