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
Layers = list[tuple[Array, Array]]  # weights and biases
Features = Callable[[Array], Array]  # from (states, observed) to (states, actions, features)


@dataclass(frozen=True)
class Training:
    steps: int = 500_000
    environments: int = 64  # they step together, and their steps make one update
    hidden: tuple[int, ...] = (64, 32)
    discount: float = 0.8
    learning_rate: float = 1e-3
    first_epsilon: float = 0.5
    last_epsilon: float = 0.02


def one_hot_actions(actions: int) -> Features:
    """For a problem with no features of its own: the observation, beside a flag for the action."""

    def features(observations: Array) -> Array:
        flags = np.broadcast_to(np.eye(actions, dtype=np.float32), (len(observations), actions, actions))
        return np.concatenate(
            [observations[:, None].repeat(actions, axis=1), flags], axis=2, dtype=np.float32
        )

    return features


def q_values(layers: Layers, features: Array) -> Array:
    values = features.reshape(-1, features.shape[-1])
    for depth, (weights, biases) in enumerate(layers, 1):
        values = values @ weights
        values += biases
        if depth < len(layers):
            np.maximum(values, 0, out=values)
    return values.reshape(features.shape[:-1])


def untrained(inputs: int, hidden: tuple[int, ...], seed: int) -> Layers:
    rng = np.random.default_rng(seed)
    return [
        (rng.normal(0, below**-0.5, (below, size)).astype(np.float32), np.zeros(size, np.float32))
        for below, size in pairwise([inputs, *hidden, 1])
    ]


@threadpool_limits.wrap(limits=1)  # its matrices are too small to share out
def train(
    make_env: Callable[[], gymnasium.Env[Any, Any]],
    features: Features,
    training: Training,
    seed: int,
    watch: Callable[[float], None] | None = None,
) -> Layers:
    """`watch` is told the share that is done. Environments get seeds of 2³² and over."""
    envs, rng = [make_env() for _ in range(training.environments)], np.random.default_rng((seed, 1))
    every = np.arange(len(envs))
    options = features(np.array([env.reset(seed=((seed + 1) << 32) + n)[0] for n, env in enumerate(envs)]))
    learner = _learner(options[0], training, seed)
    layers = list(zip(learner.coefs_, learner.intercepts_, strict=True))  # which Adam changes in place

    def choose(options: Array, epsilon: float) -> tuple[NDArray[np.intp], Array]:
        values, at_random = q_values(layers, options), rng.integers(options.shape[1], size=len(options))
        actions = np.where(rng.random(len(options)) < epsilon, at_random, values.argmax(axis=1))
        return actions, values[np.arange(len(options)), actions]

    actions, _ = choose(options, training.first_epsilon)
    updates, scale = max(training.steps // len(envs), 1), 0.0
    for update in range(updates):
        left = 1 - update / updates
        epsilon = max(training.first_epsilon * (2 * left - 1), training.last_epsilon)
        steps = [env.step(action)[:4] for env, action in zip(envs, actions.tolist(), strict=True)]
        seen, rewards, ended, cut = map(np.array, zip(*steps, strict=True))
        taken, options = options[every, actions], features(seen)
        actions, next_values = choose(options, epsilon)
        # Values stay near 1 whatever the rewards' size.
        scale = scale or (1 - training.discount) / (np.abs(rewards).mean() or 1)
        learner.partial_fit(
            taken, (scale * rewards + training.discount * next_values * ~ended).astype(np.float32)
        )
        if len(over := np.flatnonzero(ended | cut)):
            options[over] = features(np.array([envs[each].reset()[0] for each in over]))
            actions[over], _ = choose(options[over], epsilon)
        if watch:
            watch(1 - left)
    return [(weights.copy(), biases.copy()) for weights, biases in layers]


def _learner(examples: Array, training: Training, seed: int) -> Any:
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
    learner.partial_fit(examples[:1], np.zeros(1, np.float32))  # which makes its arrays
    for ours, theirs in zip(
        untrained(examples.shape[-1], training.hidden, seed),
        zip(learner.coefs_, learner.intercepts_, strict=True),
        strict=True,
    ):
        theirs[0][...], theirs[1][...] = ours
    return learner
