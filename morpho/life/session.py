"""A game in progress, and what a user can do to it."""

from pathlib import Path
from typing import Any

import numpy as np

from morpho.life.agents import Agent, Player, lookahead, random_agent
from morpho.life.environment import LifeEnv, LifeSettings, life_settings
from morpho.life.game import Game
from morpho.life.pictures import write_gif
from morpho.life.storage import load_agent, load_game, save_game
from morpho.support.errors import MorphoError
from morpho.support.files import proper_name, unused_path

_SIZE_TO_DRAW_ON = 28


class Session:
    """A game with its optional agent, and the commands that the window offers.

    `path` is where the game is saved. If a file is there already, a number is added to the name.
    """

    def __init__(self, settings: LifeSettings, agent: Agent | None, seed: int | None, path: Path) -> None:
        self.agent, self.is_playing, self.message = agent, False, ""
        self._env, self._path = LifeEnv(**settings.plain()), path
        self._source: Path | None = None
        self._size: int | None = None
        self._env.reset(seed=seed)
        self.game = Game(self._env.board)

    @property
    def has_window(self) -> bool:
        """Whether the game is shown in a window. One that is to be saved as a GIF is not."""
        return self._path.suffix.lower() != ".gif"

    def step(self) -> bool:
        """Advance one generation, and return False if that ends the agent's episode.

        The agent moves only in a new generation, and not while recorded ones are replayed.
        """
        game, env = self.game, self._env
        if self.agent is None or game.generation < game.last_generation:
            game.advance()
            return True
        earlier = range(max(game.generation - 4, 0), game.generation)
        env.begin(game.board, [int(game.board_at(each, with_flips=False).sum()) for each in earlier])
        [action] = self.agent([env])
        if action < env.board.size:
            game.flip(*divmod(action, game.shape[1]))
        game.advance()
        _, reward, ended, _, _ = env.step(action)
        self.message = "The episode is over" if ended else f"Reward {reward:+g}"
        return not ended

    def play_out(self) -> None:
        """Play to the end of an episode, unless the game already has recorded generations."""
        for _ in range(0 if self.game.last_generation else self._env.settings.steps):
            if not self.step():
                break

    def toggle(self) -> None:
        """Switch between playing and paused."""
        self.is_playing = not self.is_playing

    def rewind(self) -> None:
        """Pause, and go back one generation."""
        self.is_playing = False
        self.game.rewind()

    def clear(self) -> None:
        """Start a new game on an empty board."""
        self.game = Game(np.zeros(self.game.shape))

    def scatter(self) -> None:
        """Start a new game on a random board."""
        self.game = Game(self._env.np_random.random(self.game.shape) < self._env.settings.density)

    def save(self) -> None:
        """Save the game as JSON, without replacing any file."""
        save_game(self.game, path := unused_path(self._path))
        self._source, self.message = path, f"Saved {path}"

    def save_gif(self) -> None:
        """Write the game as a GIF, without replacing any file."""
        write_gif(self.game, path := unused_path(self._path.with_suffix(".gif")))
        self.message = f"Wrote {path}"

    def load(self, path: Path | None = None, size: int | None = None) -> None:
        """Load a saved game or a pattern. By default it is the file that was last saved or loaded."""
        source, size = (path, size) if path else (self._source or self._path, self._size)
        game = load_game(source, size)
        height, width = game.shape
        if self.agent and height != width:
            raise MorphoError(
                f"{source} is {width} by {height}, and agents play only on square boards; leave out --agent"
            )
        self.game, self.is_playing = game, False
        self._source, self._size, self.message = source, size, f"Loaded {source}"


def open_session(
    file: Path | None, agent_name: str | None, seed: int | None, path: Path, given: dict[str, Any]
) -> Session:
    """Set up the session that `morpho life play` asks for, and refuse options that would have no effect.

    `agent_name` is "random", "lookahead" or the file of a trained agent. A trained agent plays with the
    settings that it was trained with, except for those in `given`.
    """
    agent: Agent | None = None
    if agent_name in ("random", "lookahead"):
        agent = random_agent(seed or 0) if agent_name == "random" else lookahead
    elif agent_name is not None:
        agent = load_agent(Path(agent_name).expanduser())
    own = agent.settings.plain() if isinstance(agent, Player) else {} if agent else {"size": _SIZE_TO_DRAW_ON}
    given = {proper_name(name): value for name, value in given.items()}
    session = Session(settings := life_settings(**own | given), agent, seed, path)
    if file:
        session.load(file, settings.size if "size" in given else None)

    defaults = life_settings(**own)
    chosen = {name for name in given if getattr(settings, name) != getattr(defaults, name)}
    chosen |= {option for option, value in (("--agent", agent), ("--seed", seed)) if value is not None}
    for name, reason in _unused_options(session, settings, bool(file), agent_name == "random").items():
        if name in chosen:
            raise MorphoError(f"{name} would change nothing, since {reason}; leave it out")
    return session


def _unused_options(
    session: Session, settings: LifeSettings, has_file: bool, agent_is_random: bool
) -> dict[str, str]:
    """Return the settings and options that this session never reads, each with the reason."""
    unread: dict[str, str] = {}
    if session.agent is None:
        unread |= dict.fromkeys(["idling", "reward"], "no --agent plays")
    if has_file:
        unread["fixed_start"] = "the file gives the board"
    if session.has_window:  # the window's Random button uses the density and the seed
        return unread | {"steps": "a game in the window has no cap"}
    if has_file:
        unread["density"] = "the file gives the board"
    if (has_file or settings.fixed_start is not None) and not agent_is_random:
        unread["--seed"] = "neither the board nor the moves are drawn from it"
    if session.game.last_generation:
        unread |= dict.fromkeys(["--agent", "steps"], "the GIF shows the saved game as it was played")
    return unread
