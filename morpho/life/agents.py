"""Agents for Life. Each takes several environments at once, and gives an action for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from morpho.life.environment import LifeEnv, LifeSettings
from morpho.life.game import next_boards
from morpho.life.sarsa import Array, Layers, Training, q_values, train, untrained
from morpho.support.errors import MorphoError

Agent = Callable[[Sequence[LifeEnv]], list[int]]

_PATCH = 5  # a flip sways the next board only through cells this near
_LARGEST_TO_TRAIN_ON = 128
_CROWDED = 5  # this many live neighbours, or more, count alike
_KINDS = 2 * (_CROWDED + 1)
FEATURES = 2 * _KINDS + 3


def random_agent(seed: int) -> Agent:
    rng = np.random.default_rng(seed)
    return lambda envs: [int(rng.integers(env.board.size + env.settings.idling)) for env in envs]


def lookahead(envs: Sequence[LifeEnv]) -> list[int]:
    """Tries every flip, and takes one that pays most at once; of those, one that leaves most alive."""
    return list(map(_best_flip, envs))


def _best_flip(env: LifeEnv) -> int:
    # The change in population is worked out on each cell's own surroundings, so the cost is linear.
    side = min(len(env.board), _PATCH)
    patches = env.board.ravel()[_patches(len(env.board), side)].reshape(-1, side, side)
    flipped = patches.copy()
    flipped[:, side // 2, side // 2] ^= 1
    changes = (next_boards(flipped).astype(int) - next_boards(patches)).sum(axis=(1, 2)).tolist()
    unflipped = int(next_boards(env.board).sum())
    changes += [0] * env.settings.idling
    return int(
        changes.index(max(set(changes), key=lambda change: (env.judge(unflipped + change)[0], change)))
    )


@dataclass(frozen=True, eq=False)
class Player:
    """A Q-function. Its features do not depend on the board's size, so it plays on any."""

    settings: LifeSettings
    seed: int
    layers: Layers

    def __post_init__(self) -> None:
        sizes = [FEATURES, *(len(biases) for _, biases in self.layers)]
        if [weights.shape for weights, _ in self.layers] != list(pairwise(sizes)) or sizes[-1] != 1:
            raise ValueError("its layers do not fit together; train the agent again")

    def __call__(self, envs: Sequence[LifeEnv]) -> list[int]:
        options = features(envs[0].settings.idling, np.array([env.observe() for env in envs]))
        return list(q_values(self.layers, options).argmax(axis=1).tolist())

    def before_training(self) -> "Player":
        hidden = tuple(len(biases) for _, biases in self.layers[:-1])
        return replace(self, layers=untrained(FEATURES, hidden, self.seed))


def train_player(
    settings: LifeSettings, seed: int, training: Training, watch: Callable[[float], None] | None = None
) -> Player:
    if settings.size > _LARGEST_TO_TRAIN_ON:
        raise MorphoError(f"train on a size of {_LARGEST_TO_TRAIN_ON} or less; the agent then plays on any")
    make_env = partial(LifeEnv, **settings.plain())
    return Player(settings, seed, train(make_env, partial(features, settings.idling), training, seed, watch))


def features(idling: bool, boards: Array) -> Array:
    """Cells are sorted into kinds, by whether they live and by their live neighbours.

    A flip is described by the count of each kind round it and on the whole board, by the cell's own state,
    and by the population. What any kind of cell will do next is left to be learnt.
    """
    count, cells = boards.shape
    around = _patches(round(cells**0.5), 3)
    neighbours = boards[:, around].sum(axis=2) - boards
    kinds = np.eye(_KINDS, dtype=np.float32)[(2 * neighbours.clip(max=_CROWDED) + boards).astype(int)]
    options = np.zeros((count, cells + idling, FEATURES), np.float32)
    options[:, :cells, :_KINDS] = sum(kinds.take(neighbour, axis=1) for neighbour in around.T) / 2
    options[..., _KINDS:-3] = 8 * kinds.mean(axis=1, keepdims=True)
    options[:, :cells, -3] = 2 * boards - 1
    options[..., -2] = 8 * boards.mean(axis=1, keepdims=True) - 2
    options[:, cells:, -1] = 1  # doing nothing
    return options


@cache
def _patches(side: int, width: int) -> NDArray[np.intp]:
    """(cells, width²): the numbers of the cells round each."""
    near = (np.arange(side)[:, None] + np.arange(width) - width // 2) % side
    return np.reshape(near[:, None, :, None] * side + near[None, :, None, :], (side**2, -1))
