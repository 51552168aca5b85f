"""Saving and loading games and agents as plain JSON, and loading pattern files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import ValidationError

from morpho.life.agents import Player
from morpho.life.environment import LifeSettings
from morpho.life.file_formats import AGENT, GAME, format_of
from morpho.life.game import MAX_SIDE, Board, Game
from morpho.life.patterns import Pattern, Shape, as_plaintext, parse_pattern, parse_rows
from morpho.life.sarsa import Layers
from morpho.settings.section import Section
from morpho.support.errors import MorphoError, first_fault
from morpho.support.files import write_whole

MAX_MEGABYTES = 100
_MOST_CELL_STEPS = 10**10
_MARGIN = 8  # dead cells round a pattern, when no size is given
_ADVICE = {
    GAME: "morpho reads saved games, RLE and plaintext, all in UTF-8, so if it is a pattern, save it as RLE",
    AGENT: "give the JSON file that `morpho life train` wrote",
}


class _GameFile(Section):
    format: Literal["morpho-life-game"]
    version: Literal[1]
    start: list[str]
    flips: list[list[tuple[int, int]]]  # the flipped cells of each generation


class _AgentFile(Section):
    format: Literal["morpho-life-agent"]
    version: Literal[1]
    settings: LifeSettings
    seed: int
    layers: list[tuple[list[list[float]], list[float]]]


def save_game(game: Game, path: Path) -> None:
    """Write a game to a JSON file, as its first board and the flips of each generation.

    Any file at `path` is replaced. `load_game` reads it back.
    """
    flips = [game.flips_at(generation) for generation in range(game.last_generation + 1)]
    start = as_plaintext(game.board_at(0, with_flips=False))
    write_whole(
        path,
        _GameFile(format="morpho-life-game", version=1, start=start, flips=flips).model_dump_json().encode(),
    )


def load_game(path: Path, size: int | None = None) -> Game:
    """Load a saved game, or a pattern in RLE or plaintext.

    Args:
        path: The file to read.
        size: The side of the square board to centre a pattern on. By default the board leaves 8 dead cells
            round the pattern. A saved game, or a pattern that names its torus, has its own size.

    Returns:
        The `Game` at generation 0. Advancing a saved game replays it.

    Raises:
        MorphoError: If the file cannot be read, or does not fit `size`.

    Example:
        >>> game = load_game(Path("glider.rle"), size=40)
        >>> game.advance(4)
        >>> save_game(game, Path("glider.json"))
    """
    with _reading(Path(path), GAME) as text:
        if not text.lstrip().startswith("{"):
            return Game(_centred(parse_pattern(text), size))
        file = _GameFile.model_validate_json(text)
        game = Game(parse_rows(file.start))
        if len(file.flips) * game.board.size > _MOST_CELL_STEPS:
            raise ValueError(
                f"it has over {_MOST_CELL_STEPS:.0e} cells in all its generations; give a shorter game"
            )
        for generation, flips in enumerate(file.flips):
            game.advance(generation - game.generation)
            for row, column in flips:
                if not (0 <= row < game.shape[0] and 0 <= column < game.shape[1]):
                    raise ValueError(f"generation {generation} flips a cell off the board; restore the file")
                game.flip(row, column)
        _check_size_agrees(game.board.shape, size)
    game.rewind(game.generation)
    return game


def save_agent(player: Player, path: Path) -> None:
    """Write a trained agent to a JSON file, with its settings and its seed.

    Any file at `path` is replaced. `load_agent` reads it back.
    """
    layers: Any = [(weights.tolist(), biases.tolist()) for weights, biases in player.layers]
    file = _AgentFile(
        format="morpho-life-agent", version=1, settings=player.settings, seed=player.seed, layers=layers
    )
    write_whole(Path(path), file.model_dump_json().encode())


def load_agent(path: Path) -> Player:
    """Load the agent that `save_agent` or `morpho life train` wrote.

    Args:
        path: The agent's JSON file.

    Returns:
        A `Player`, which takes a list of environments and returns an action for each.

    Raises:
        MorphoError: If the file is missing, damaged or of another kind.

    Example:
        >>> player = load_agent(Path("life-agent.json"))
        >>> env = LifeEnv(size=20)
        >>> observation, info = env.reset(seed=0)
        >>> [action] = player([env])
    """
    with _reading(Path(path), AGENT) as text:
        if not text.lstrip().startswith("{"):
            raise ValueError(f"it is not {AGENT}; {_ADVICE[AGENT]}")
        file = _AgentFile.model_validate_json(text)
        layers: Layers = [
            (np.array(weights, np.float32), np.array(biases, np.float32)) for weights, biases in file.layers
        ]
        return Player(file.settings, file.seed, layers)


@contextmanager
def _reading(path: Path, wanted_format: str) -> Iterator[str]:
    """Yield a file's text, and turn any ValueError in the block into a MorphoError that names the file."""
    if not path.is_file():
        raise MorphoError(f"there is no file {path}; check the path")
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise MorphoError(f"{path} is over {MAX_MEGABYTES} MB; check the path")
    if (found_format := format_of(path.read_bytes())) not in (None, wanted_format):
        raise MorphoError(f"{path} is {found_format}; {_ADVICE[wanted_format]}")
    try:
        yield path.read_text(encoding="utf-8-sig", errors="replace")  # comments come in all encodings
    except ValidationError as error:
        raise MorphoError(f"{path} is damaged, or not of the kind asked for: {first_fault(error)}") from error
    except ValueError as error:
        raise MorphoError(f"{path}: {error}") from error


def _centred(pattern: Pattern, size: int | None) -> Board:
    """Put the pattern in the middle of its own torus, or else of a square board."""
    longest = max(pattern.cells.shape)
    if pattern.torus:
        _check_size_agrees(pattern.torus, size)
    side = size or min(longest + 2 * _MARGIN, MAX_SIDE)
    spare = np.subtract(pattern.torus or (side, side), pattern.cells.shape)
    if spare.min() < 0:
        raise ValueError(f"it needs a board of {longest} or more; give a larger size")
    return np.pad(pattern.cells, [(length // 2, (length + 1) // 2) for length in spare])


def _check_size_agrees(shape: Shape, size: int | None) -> None:
    if size and shape != (size, size):
        raise ValueError(f"its own board is {shape[1]} by {shape[0]}, but size is {size}; leave size out")
