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
    def __init__(self, settings: LifeSettings, agent: Agent | None, seed: int | None, path: Path) -> None:
        """`path` is where to save. If it is taken, a number is added."""
        self.agent, self.is_playing, self.message = agent, False, ""
        self._env, self._path = LifeEnv(**settings.plain()), path
        self._source: Path | None = None
        self._size: int | None = None
        self._env.reset(seed=seed)
        self.game = Game(self._env.board)

    @property
    def has_window(self) -> bool:
        """A game that is to be saved as a GIF is played out with no window."""
        return self._path.suffix.lower() != ".gif"

    def step(self) -> bool:
        """The agent moves only where the record ends. Returns False if that ends its episode."""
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
        """To the end of an episode, unless the game is already on record."""
        for _ in range(0 if self.game.last_generation else self._env.settings.steps):
            if not self.step():
                break

    def toggle(self) -> None:
        self.is_playing = not self.is_playing

    def rewind(self) -> None:
        self.is_playing = False
        self.game.rewind()

    def clear(self) -> None:
        self.game = Game(np.zeros(self.game.shape))

    def scatter(self) -> None:
        self.game = Game(self._env.np_random.random(self.game.shape) < self._env.settings.density)

    def save(self) -> None:
        save_game(self.game, path := unused_path(self._path))
        self._source, self.message = path, f"Saved {path}"

    def save_gif(self) -> None:
        write_gif(self.game, path := unused_path(self._path.with_suffix(".gif")))
        self.message = f"Wrote {path}"

    def load(self, path: Path | None = None, size: int | None = None) -> None:
        """By default, whatever was last saved or loaded."""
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
    """A trained agent brings the settings that it learnt under."""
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
    for name, reason in _unread(session, settings, bool(file), agent_name == "random").items():
        if name in chosen:
            raise MorphoError(f"{name} would change nothing, since {reason}; leave it out")
    return session


def _unread(
    session: Session, settings: LifeSettings, has_file: bool, agent_is_random: bool
) -> dict[str, str]:
    """Return the settings and options that this session never reads, each with the reason."""
    unread: dict[str, str] = {}
    if session.agent is None:
        unread |= dict.fromkeys(["idling", "reward"], "no --agent plays")
    if has_file:
        unread["fixed_start"] = "the file gives the board"
    if session.has_window:  # whose Random button reads the density and the seed
        return unread | {"steps": "a game in the window has no cap"}
    if has_file:
        unread["density"] = "the file gives the board"
    if (has_file or settings.fixed_start is not None) and not agent_is_random:
        unread["--seed"] = "neither the board nor the moves are drawn from it"
    if session.game.last_generation:
        unread |= dict.fromkeys(["--agent", "steps"], "the GIF shows the saved game as it was played")
    return unread
