"""SARSA with a neural Q-function, for any small Gymnasium problem with discrete actions."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from morpho.support.errors import require_extra

Array = NDArray[np.float32]
Layers = list[tuple[Array, Array]]  # the weights and the biases of each layer
Features = Callable[[Array], Array]  # maps (states, observation size) to (states, actions, features)


@dataclass(frozen=True)
class Training:
    """The length and the hyperparameters of a SARSA training.

    `steps` is the total over all environments, and `hidden` lists the sizes of the hidden layers. The chance
    of a random action starts at `first_epsilon`, and falls linearly to reach `last_epsilon` by halfway.
    """

    steps: int = 500_000
    environments: int = 64  # one step in each of them makes the batch for one update
    hidden: tuple[int, ...] = (64, 32)
    discount: float = 0.8
    learning_rate: float = 1e-3
    first_epsilon: float = 0.5
    last_epsilon: float = 0.02


def one_hot_actions(actions: int) -> Features:
    """Return a `features` function for `train` that appends a one-hot action to the observation.

    It suits any problem with this many actions that has no features of its own.
    """

    def features(observations: Array) -> Array:
        flags = np.broadcast_to(np.eye(actions, dtype=np.float32), (len(observations), actions, actions))
        return np.concatenate(
            [observations[:, None].repeat(actions, axis=1), flags], axis=2, dtype=np.float32
        )

    return features


def q_values(layers: Layers, features: Array) -> Array:
    """Run the ReLU network on (..., features) inputs, and return their (...) values."""
    values = features.reshape(-1, features.shape[-1])
    for depth, (weights, biases) in enumerate(layers, 1):
        values = values @ weights
        values += biases
        if depth < len(layers):
            np.maximum(values, 0, out=values)
    return values.reshape(features.shape[:-1])


def untrained(inputs: int, hidden: tuple[int, ...], seed: int) -> Layers:
    """Return the random initial layers of a network with one output."""
    rng = np.random.default_rng(seed)
    return [
        (rng.normal(0, fan_in**-0.5, (fan_in, size)).astype(np.float32), np.zeros(size, np.float32))
        for fan_in, size in pairwise([inputs, *hidden, 1])
    ]


@threadpool_limits.wrap(limits=1)  # the matrices are too small to gain from more threads
def train(
    make_env: Callable[[], gymnasium.Env[Any, Any]],
    features: Features,
    training: Training,
    seed: int,
    watch: Callable[[float], None] | None = None,
) -> Layers:
    """Learn a Q-function with ε-greedy SARSA.

    Args:
        make_env: Makes one Gymnasium environment with discrete actions.
        features: Maps (states, observation size) observations to (states, actions, features) inputs.
        training: The length of the training and its hyperparameters.
        seed: Seeds the weights, the exploration and the environments. The environments get seeds of 2³² and
            over, which leaves the lower ones for testing.
        watch: Called after each update with the fraction of the training that is done.

    Returns:
        The network's layers, for `q_values`.

    Example:
        >>> features = one_hot_actions(2)
        >>> layers = train(lambda: gymnasium.make("CartPole-v1"), features, Training(steps=10_000), seed=0)
        >>> observation, _ = gymnasium.make("CartPole-v1").reset()
        >>> action = q_values(layers, features(observation[None])).argmax()
    """
    envs, rng = [make_env() for _ in range(training.environments)], np.random.default_rng((seed, 1))
    env_indices = np.arange(len(envs))
    action_features = features(
        np.array([env.reset(seed=((seed + 1) << 32) + n)[0] for n, env in enumerate(envs)])
    )
    learner = _learner(action_features[0], training, seed)
    # Adam updates these arrays in place, so `layers` always holds the current weights.
    layers = list(zip(learner.coefs_, learner.intercepts_, strict=True))

    def choose(action_features: Array, epsilon: float) -> tuple[NDArray[np.intp], Array]:
        values = q_values(layers, action_features)
        at_random = rng.integers(action_features.shape[1], size=len(action_features))
        actions = np.where(rng.random(len(action_features)) < epsilon, at_random, values.argmax(axis=1))
        return actions, values[np.arange(len(action_features)), actions]

    actions, _ = choose(action_features, training.first_epsilon)
    updates, scale = max(training.steps // len(envs), 1), 0.0
    for update in range(updates):
        left = 1 - update / updates
        epsilon = max(training.first_epsilon * (2 * left - 1), training.last_epsilon)
        steps = [env.step(action)[:4] for env, action in zip(envs, actions.tolist(), strict=True)]
        observations, rewards, terminated, truncated = map(np.array, zip(*steps, strict=True))
        taken, action_features = action_features[env_indices, actions], features(observations)
        actions, next_values = choose(action_features, epsilon)
        # Rewards are scaled, by a factor set at the first update, so that Q-values stay near 1.
        scale = scale or (1 - training.discount) / (np.abs(rewards).mean() or 1)
        learner.partial_fit(
            taken, (scale * rewards + training.discount * next_values * ~terminated).astype(np.float32)
        )
        if len(finished := np.flatnonzero(terminated | truncated)):
            action_features[finished] = features(np.array([envs[each].reset()[0] for each in finished]))
            actions[finished], _ = choose(action_features[finished], epsilon)
        if watch:
            watch(1 - left)
    return [(weights.copy(), biases.copy()) for weights, biases in layers]


def _learner(examples: Array, training: Training, seed: int) -> Any:
    """Return a scikit-learn regressor that starts from the weights that `untrained` gives."""
    require_extra("sklearn", "life")
    from sklearn.neural_network import MLPRegressor

    learner = MLPRegressor(
        hidden_layer_sizes=training.hidden,
        solver="adam",
        learning_rate_init=training.learning_rate,
        alpha=0,
        shuffle=False,
        random_state=0,
    )
    learner.partial_fit(examples[:1], np.zeros(1, np.float32))  # the first fit allocates the weights
    for initial, in_learner in zip(
        untrained(examples.shape[-1], training.hidden, seed),
        zip(learner.coefs_, learner.intercepts_, strict=True),
        strict=True,
    ):
        in_learner[0][...], in_learner[1][...] = initial
    return learner
