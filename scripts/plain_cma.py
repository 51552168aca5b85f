"""pycma driving a plain NumPy policy, as a careful user would write it. It imports nothing from morpho.

python scripts/plain_cma.py ENV_ID SEED WORKERS HIDDEN

It stops when 100 fresh episodes meet the threshold, which it tries whenever a sample does.
"""

import multiprocessing
import sys
from functools import cache, partial
from itertools import count

import cma
import gymnasium
import numpy as np

EPISODES = 3
make = cache(gymnasium.make)


def sizes(name: str, hidden: int) -> list[tuple[int, int]]:
    layers = [make(name).observation_space.shape[0], *[hidden] * bool(hidden), int(make(name).action_space.n)]
    return [(size, below + 1) for below, size in zip(layers, layers[1:], strict=False)]  # noqa: RUF007


def reward(name: str, hidden: int, weights: np.ndarray, seeds: range) -> float:
    shapes = sizes(name, hidden)
    parts = np.split(weights, np.cumsum([rows * columns for rows, columns in shapes]))
    *inner, (last, last_bias) = [
        (part.reshape(shape)[:, :-1].copy(), part.reshape(shape)[:, -1].copy())
        for part, shape in zip(parts, shapes, strict=False)
    ]
    env, total = make(name), 0.0
    for seed in seeds:
        (values, _), ended, cut = env.reset(seed=seed), False, False
        while not (ended or cut):
            for matrix, bias in inner:
                values = np.tanh(matrix @ values + bias)
            values, paid, ended, cut, _ = env.step(int((last @ values + last_bias).argmax()))
            total += paid
    return total / len(seeds)


if __name__ == "__main__":
    name, (seed, workers, hidden) = sys.argv[1], map(int, sys.argv[2:])
    goal, score = make(name).spec.reward_threshold, partial(reward, name, hidden)
    start = np.zeros(sum(rows * columns for rows, columns in sizes(name, hidden)))
    strategy = cma.CMAEvolutionStrategy(start, 0.5, {"seed": seed, "verbose": -9})
    with multiprocessing.Pool(workers) as pool:
        for first in count(seed * 10**6, 1000):
            samples = strategy.ask()
            rewards = pool.starmap(score, [(sample, range(first, first + EPISODES)) for sample in samples])
            strategy.tell(samples, [-each for each in rewards])
            if max(rewards) >= goal:
                best = samples[int(np.argmax(rewards))]
                trial = [(best, range(each, each + 10)) for each in range(first + 100, first + 200, 10)]
                if np.mean(pool.starmap(score, trial)) >= goal:
                    break
