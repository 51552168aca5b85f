"""Agents for Life. An agent is a function that takes several environments and returns an action for each."""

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

_PATCH_SIDE = 5  # the effect of a flip on the next board depends only on this square round it
_LARGEST_TO_TRAIN_ON = 128
_MOST_NEIGHBOURS = 5  # a cell with more live neighbours is treated as if it had this many
_CELL_KINDS = 2 * (_MOST_NEIGHBOURS + 1)
FEATURES = 2 * _CELL_KINDS + 3


def random_agent(seed: int) -> Agent:
    """Return an agent that chooses uniformly among all actions."""
    rng = np.random.default_rng(seed)
    return lambda envs: [int(rng.integers(env.board.size + env.settings.idling)) for env in envs]


def lookahead(envs: Sequence[LifeEnv]) -> list[int]:
    """Choose for each environment the flip with the best immediate reward.

    Among equally good flips, it takes one that leaves the most cells alive.
    """
    return list(map(_best_flip, envs))


def _best_flip(env: LifeEnv) -> int:
    # Each flip is tried on a small patch and not on the whole board, so the cost is linear in the cells.
    side = min(len(env.board), _PATCH_SIDE)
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
    """A trained agent, which takes the action that its Q-network values most.

    Its features do not depend on the board's size, so it plays on a square board of any size. It keeps the
    `settings` and the `seed` that it was trained with.
    """

    settings: LifeSettings
    seed: int
    layers: Layers

    def __post_init__(self) -> None:
        sizes = [FEATURES, *(len(biases) for _, biases in self.layers)]
        if [weights.shape for weights, _ in self.layers] != list(pairwise(sizes)) or sizes[-1] != 1:
            raise ValueError("its layers do not fit together; train the agent again")

    def __call__(self, envs: Sequence[LifeEnv]) -> list[int]:
        """Return the greedy action for each environment. The boards must all have the same size."""
        action_features = features(envs[0].settings.idling, np.array([env.observe() for env in envs]))
        return list(q_values(self.layers, action_features).argmax(axis=1).tolist())

    def before_training(self) -> "Player":
        """Return this player with the random weights that its training started from."""
        hidden = tuple(len(biases) for _, biases in self.layers[:-1])
        return replace(self, layers=untrained(FEATURES, hidden, self.seed))


def train_player(
    settings: LifeSettings, seed: int, training: Training, watch: Callable[[float], None] | None = None
) -> Player:
    """Train a Life agent with SARSA.

    Args:
        settings: The board and the reward to train on. The size may be at most 128.
        seed: Seeds the initial weights, the boards and the exploration.
        training: The length of the training and its hyperparameters.
        watch: Called after each update with the fraction of the training that is done.

    Returns:
        The trained `Player`.

    Example:
        >>> player = train_player(LifeSettings(size=8), seed=0, training=Training(steps=10_000))
    """
    if settings.size > _LARGEST_TO_TRAIN_ON:
        raise MorphoError(f"train on a size of {_LARGEST_TO_TRAIN_ON} or less; the agent then plays on any")
    make_env = partial(LifeEnv, **settings.plain())
    return Player(settings, seed, train(make_env, partial(features, settings.idling), training, seed, watch))


def features(idling: bool, boards: Array) -> Array:
    """Describe every action on every board as a vector of inputs for the Q-network.

    `boards` has the shape (boards, cells), and the result (boards, actions, FEATURES). With `idling` there is
    one more action than there are cells.

    Cells are sorted into kinds, by whether they are alive and by how many live neighbours they have. A flip
    is described by the count of each kind round it and on the whole board, by the cell's own state, and by
    the population. The network has to learn for itself what each kind of cell does next.
    """
    count, cells = boards.shape
    around = _patches(round(cells**0.5), 3)
    neighbours = boards[:, around].sum(axis=2) - boards
    kinds = np.eye(_CELL_KINDS, dtype=np.float32)[
        (2 * neighbours.clip(max=_MOST_NEIGHBOURS) + boards).astype(int)
    ]
    action_features = np.zeros((count, cells + idling, FEATURES), np.float32)
    action_features[:, :cells, :_CELL_KINDS] = (
        sum(kinds.take(neighbour, axis=1) for neighbour in around.T) / 2
    )
    action_features[..., _CELL_KINDS:-3] = 8 * kinds.mean(axis=1, keepdims=True)
    action_features[:, :cells, -3] = 2 * boards - 1
    action_features[..., -2] = 8 * boards.mean(axis=1, keepdims=True) - 2
    action_features[:, cells:, -1] = 1  # marks the action that does nothing
    return action_features


@cache
def _patches(side: int, width: int) -> NDArray[np.intp]:
    """Return the (cells, width²) flat indices of the square patch round each cell of a torus."""
    near = (np.arange(side)[:, None] + np.arange(width) - width // 2) % side
    return np.reshape(near[:, None, :, None] * side + near[None, :, None, :], (side**2, -1))
